package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing/fstest"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/store"
)

const maxCachedVersions = 1024

// Versions keeps every version of a flow that a thread or a call has started on.
type Versions struct {
	store *store.Store
	// stored holds only versions that are in the store.
	stored *lru.Cache[string, *flow.Flow]
}

type storedFlow struct {
	Version int               `json:"version"`
	Main    string            `json:"main"`
	Files   map[string][]byte `json:"files"`
}

// NewVersions returns the versions in a store.
func NewVersions(db *store.Store) *Versions {
	stored, _ := lru.New[string, *flow.Flow](maxCachedVersions) // the size is valid
	return &Versions{db, stored}
}

// Unstored returns an agent's flow as the store keeps it, or nil if it is known to be there.
func (all *Versions) Unstored(agent *Agent) []byte {
	if all.stored.Contains(agent.Version) {
		return nil
	}
	g := graph.Of(agent.Flow)
	data, _ := json.Marshal(storedFlow{Version: 1, Main: filepath.Base(g.File), Files: g.Files}) // text and bytes always encode
	return data
}

// NoteStored says that what Unstored gave has been committed.
func (all *Versions) NoteStored(agent *Agent) { all.stored.Add(agent.Version, agent.Flow) }

// Pin stores an agent's flow as it is now.
func (all *Versions) Pin(ctx context.Context, agent *Agent) error {
	if data := all.Unstored(agent); data != nil {
		if err := all.store.SaveFlow(ctx, agent.Version, data); err != nil {
			return err
		}
	}
	all.NoteStored(agent)
	return nil
}

// Load returns a stored version.
func (all *Versions) Load(ctx context.Context, version string) (*flow.Flow, error) {
	if f, cached := all.stored.Get(version); cached {
		return f, nil
	}
	data, err := all.store.Flow(ctx, version)
	if err != nil { // not wrapped: it must not pass for a thread or a call that is gone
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
		all.stored.Add(version, f)
	}
	return f, err
}
