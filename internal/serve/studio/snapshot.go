package studio

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing/fstest"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/analysis"
)

// A snapshot is an agent's files as they are on disk now. The catalog may be a
// moment behind, and for a broken file it has only the last good flow.
type snapshot struct {
	agent   *agents.Agent
	version string
	// files are by base name, and main is the agent's own.
	files map[string][]byte
	main  string
	// flow is nil if the files do not load, and faults then says why.
	flow   *flow.Flow
	faults flow.Problems
}

func readSnapshot(agent *agents.Agent) (*snapshot, error) {
	now := &snapshot{agent: agent, main: filepath.Base(agent.Path)}
	// Read first: should the file change meanwhile, a save then finds these bytes stale.
	data, err := document.ReadFile(os.DirFS(filepath.Dir(agent.Path)).Open, now.main)
	if err != nil {
		return nil, err
	}
	now.flow, err = flow.Load(agent.Path)
	if err == nil {
		now.files = graph.Of(now.flow).Files
		now.version = agents.VersionOf(now.flow)
		return now, nil
	}
	if !errors.As(err, &now.faults) {
		return nil, err
	}
	now.files = map[string][]byte{now.main: data}
	now.version = fmt.Sprintf("%x", sha256.Sum256(data))
	return now, nil
}

// load compiles a flow from files in memory.
func load[Data ~[]byte](main string, files map[string]Data) (*flow.Flow, error) {
	folder := fstest.MapFS{}
	for name, data := range files {
		folder[name] = &fstest.MapFile{Data: data}
	}
	return flow.LoadFS(folder, main)
}

// A findingCache keeps the check of each agent's latest version, since proving rules takes time.
type findingCache struct{ byAgent sync.Map }

type findings struct {
	version string
	report  analysis.Report
}

func (c *findingCache) of(ctx context.Context, now *snapshot) (analysis.Report, error) {
	if now.flow == nil {
		return analysis.Report{Problems: now.faults}, nil
	}
	if kept, ok := c.byAgent.Load(now.agent.ID); ok && kept.(findings).version == now.version {
		return kept.(findings).report, nil
	}
	report, err := analysis.Run(ctx, now.flow, analysis.Options{})
	if err == nil {
		c.byAgent.Store(now.agent.ID, findings{now.version, report})
	}
	return report, err
}
