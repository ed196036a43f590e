package studio

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	folder := os.DirFS(filepath.Dir(agent.Path))
	if !agent.Broken && agent.Flow != nil && holdsAll(folder, graph.Of(agent.Flow).Files) {
		return served(agent), nil
	}
	data, err := document.ReadFile(folder.Open, filepath.Base(agent.Path))
	if err != nil {
		return nil, err
	}
	return snapshotWith(agent, data)
}

// lastGood returns the version that the catalog serves, or the same snapshot if there has been none.
func lastGood(now *snapshot) *snapshot {
	if now.agent.Flow == nil {
		return now
	}
	return served(now.agent)
}

func served(agent *agents.Agent) *snapshot {
	return &snapshot{agent: agent, version: agent.Version, files: graph.Of(agent.Flow).Files, main: filepath.Base(agent.Path), flow: agent.Flow}
}

func holdsAll(folder fs.FS, files map[string][]byte) bool {
	for name, want := range files {
		if data, err := document.ReadFile(folder.Open, name); err != nil || !bytes.Equal(data, want) {
			return false
		}
	}
	return true
}

// snapshotWith returns the agent as it would be with this in its own file.
func snapshotWith(agent *agents.Agent, data []byte) (*snapshot, error) {
	now := &snapshot{agent: agent, main: filepath.Base(agent.Path)}
	var err error
	now.flow, err = flow.LoadFS(overlay{agent.Path, data}, agent.Path)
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

// An overlay is the disk, with other data at one path.
type overlay struct {
	path string
	data []byte
}

func (o overlay) Open(name string) (fs.File, error) {
	if name != filepath.ToSlash(o.path) {
		return os.Open(name)
	}
	base := filepath.Base(name)
	return fstest.MapFS{base: {Data: o.data}}.Open(base)
}

// load compiles a flow from files in memory.
func load[Data ~[]byte](main string, files map[string]Data) (*flow.Flow, error) {
	folder := fstest.MapFS{}
	for name, data := range files {
		folder[name] = &fstest.MapFile{Data: data}
	}
	return flow.LoadFS(folder, main)
}

// A findingCache keeps each agent's latest checks, since proving rules takes time.
type findingCache struct {
	mu      sync.Mutex
	byAgent map[string][]findings
}

// keptChecks allows for the file as it is, and as a few people are about to save it.
const keptChecks = 4

type findings struct {
	version string
	report  analysis.Report
}

func (c *findingCache) of(ctx context.Context, now *snapshot) (analysis.Report, error) {
	if now.flow == nil {
		return analysis.Report{Problems: now.faults}, nil
	}
	if kept, found := c.find(now); found {
		c.keep(now, kept)
		return kept, nil
	}
	report, err := analysis.Run(ctx, now.flow, analysis.Options{})
	if err == nil {
		c.keep(now, report)
	}
	return report, err
}

func (c *findingCache) find(now *snapshot) (report analysis.Report, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, kept := range c.byAgent[now.agent.ID] {
		if kept.version == now.version {
			return kept.report, true
		}
	}
	return report, false
}

// keep puts a report first, and lets go of the one that was used least lately.
func (c *findingCache) keep(now *snapshot, report analysis.Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byAgent == nil {
		c.byAgent = map[string][]findings{}
	}
	others := slices.DeleteFunc(c.byAgent[now.agent.ID], func(kept findings) bool { return kept.version == now.version })
	c.byAgent[now.agent.ID] = append([]findings{{now.version, report}}, others[:min(len(others), keptChecks-1)]...)
}
