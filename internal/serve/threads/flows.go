package threads

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"
	"testing/fstest"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/store"
)

const (
	defaultPrompt  = "You are a helpful assistant."
	maxCachedFlows = 256
)

// assistant returns the flow of a thread without an agent. Whatever the prompt,
// it has the same one node, so a session fits them all.
func assistant(prompt string) (*flow.Flow, error) {
	source, err := json.Marshal(map[string]string{"general_prompt": prompt, "start_speaker": "user"})
	if err != nil {
		return nil, err
	}
	return flow.Parse("systemPrompt.json", source)
}

var defaultAssistant = sync.OnceValues(func() (*flow.Flow, error) { return assistant(defaultPrompt) })

// flows keeps every version that a thread has started on.
type flows struct {
	store *store.Store

	mu sync.Mutex
	// compiled holds only versions that are in the store.
	compiled map[string]*flow.Flow
}

type storedFlow struct {
	Version int               `json:"version"`
	Main    string            `json:"main"`
	Files   map[string][]byte `json:"files"`
}

func (all *flows) cached(version string) *flow.Flow {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.compiled[version]
}

func (all *flows) remember(version string, f *flow.Flow) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.compiled == nil || len(all.compiled) >= maxCachedFlows {
		all.compiled = map[string]*flow.Flow{}
	}
	all.compiled[version] = f
}

// pin stores an agent's flow as it is now.
func (all *flows) pin(ctx context.Context, agent *agents.Agent) error {
	if all.cached(agent.Version) != nil {
		return nil
	}
	g := graph.Of(agent.Flow)
	data, err := json.Marshal(storedFlow{Version: 1, Main: filepath.Base(g.File), Files: g.Files})
	if err == nil {
		err = all.store.SaveFlow(ctx, agent.Version, data)
	}
	if err == nil {
		all.remember(agent.Version, agent.Flow)
	}
	return err
}

// load returns a pinned version, or for "" the plain assistant.
func (all *flows) load(ctx context.Context, version string) (*flow.Flow, error) {
	if version == "" {
		return defaultAssistant()
	}
	if f := all.cached(version); f != nil {
		return f, nil
	}
	data, err := all.store.Flow(ctx, version)
	if err != nil { // not wrapped: it must not pass for a thread that is gone
		return nil, fmt.Errorf("flow version %s: %s", version, err.Error())
	}
	var stored storedFlow
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	for name, content := range stored.Files {
		files[name] = &fstest.MapFile{Data: content}
	}
	f, err := flow.LoadFS(files, stored.Main)
	if err == nil {
		all.remember(version, f)
	}
	return f, err
}
