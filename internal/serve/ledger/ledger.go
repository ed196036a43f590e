// Package ledger searches and counts an agent's calls, wherever they are: in the database, in
// the folder of --record, or in logs from Retell that were handed in.
//
// The database is encrypted, and a folder has no index. So each call is read once into a
// [Digest], which stays in memory, and questions are answered from those.
package ledger

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/retell"
	"github.com/callflow/callflow/interpreter"
)

// maxIndexes is how many agents' digests stay in memory.
const maxIndexes = 8

// ErrNoCall is the error for a call that is not the agent's, not the tenant's, or gone.
var ErrNoCall = errors.New("there is no such call")

// A Ledger is the calls of one server. It is safe for concurrent use.
type Ledger struct {
	agents    *agents.Catalog
	store     *store.Store
	recordDir string
	parser    *record.Parser

	mutex   sync.Mutex
	indexes *simplelru.LRU[owner, *Index]
	// logs outlast an index, since they cannot be read again.
	logs map[owner]*logSource
}

type owner struct{ tenant, agent string }

// New takes a nil store, and no directory, for a server that lacks them.
func New(catalog *agents.Catalog, db *store.Store, recordDir string) *Ledger {
	indexes, _ := simplelru.NewLRU[owner, *Index](maxIndexes, nil) // the size is valid
	return &Ledger{agents: catalog, store: db, recordDir: recordDir, parser: record.NewParser(), indexes: indexes, logs: map[owner]*logSource{}}
}

// Of returns the index of a tenant's calls to an agent.
func (l *Ledger) Of(tenant, agent string) *Index {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	key := owner{tenant, agent}
	if index, found := l.indexes.Get(key); found {
		return index
	}
	if l.logs[key] == nil {
		l.logs[key] = &logSource{agents: l.agents, agent: agent}
	}
	index := &Index{logs: l.logs[key]}
	if l.store != nil {
		index.add(FromStore, storeSource{l.agents, calls.Archive{Store: l.store, Parser: l.parser, Tenant: tenant, Agent: agent}})
	}
	if l.recordDir != "" {
		index.folder = &folderSource{agents: l.agents, parser: l.parser, agent: agent, folder: calls.RecordFolder(l.recordDir, tenant)}
		index.add(FromFolder, index.folder)
	}
	index.add(FromRetell, index.logs)
	l.indexes.Add(key, index)
	return index
}

// An Origin says where a call is kept.
type Origin string

// The origins.
const (
	FromStore  Origin = "database"
	FromFolder Origin = "record"
	FromRetell Origin = "retell"
)

// A source is one place where calls are kept.
type source interface {
	// list returns the calls, newest first. It may leave out those from before since, unless that is zero.
	list(ctx context.Context, since time.Time) ([]listed, error)
	// read leaves out the calls that are gone, or for good another agent's.
	read(ctx context.Context, keys []string) ([]*Call, error)
}

type listed struct {
	key string
	// label holds the call's id, as a file's name would.
	label string
}

// A Call is one call in full.
type Call struct {
	calls.Kept
	// Log is set for a call from Retell. Its Record then has the steps of a replay on the agent's flow, as one.
	Log *retell.Log
	// Note says why Record does not show all of the call.
	Note string
}

func (c *Call) events() []interpreter.Event {
	if c.Record == nil {
		return nil
	}
	return c.Record.Events()
}
