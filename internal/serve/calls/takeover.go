package calls

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/periodic"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
)

const (
	// findWait is how long a request waits to learn whether its call is stored.
	findWait      = time.Second
	lookAgain     = 10 * time.Millisecond
	sweepInterval = time.Second
)

// ErrUnknown says that the database cannot tell whether a call is stored.
var ErrUnknown = errors.New("the call is not held here, and the database cannot be reached")

// A Search looks for a call that another process has stored.
type Search struct {
	// Name finds a call with an id. Without one, the first of Points that a call stands at does.
	Name   string
	Points []string
	// FirstWriteWait is how long another server may take to store a call that is not found.
	FirstWriteWait time.Duration
	// Patience says how long a live holder may be waited for, to store a later state than this one.
	Patience func(conversation []byte) time.Duration
	// WithRecord asks for the record so far.
	WithRecord bool
}

// A Taken is a stored call, which is now this process's unless it is over.
type Taken struct {
	// Journal is nil for a call that has ended, for this Reason.
	Journal *Journal
	Reason  string
	ID      string
	// Agent is the one that holds the call, in the version that it began with.
	Agent               *agents.Agent
	Saved, Conversation []byte
	Active              time.Time
	Record              []byte
}

// Take finds a call and takes its lease. It returns nil if there is none.
func (k *Keeper) Take(ctx context.Context, search Search) (*Taken, error) {
	for began := time.Now(); ; time.Sleep(lookAgain) {
		live, err := k.find(ctx, search)
		switch {
		case errors.Is(err, store.ErrNotFound) && k.env.Store.Shared() && time.Since(began) < search.FirstWriteWait:
			continue
		case errors.Is(err, store.ErrNotFound):
			return nil, nil
		case err != nil:
			return nil, ErrUnknown
		}
		state, err := decode[liveState](live.State)
		if err != nil {
			return nil, err
		}
		if live.HeldElsewhere && time.Since(began) < search.Patience(state.Conversation) {
			continue
		}
		if taken, err := k.take(ctx, live, state, search); !errors.Is(err, store.ErrConflict) {
			return taken, err
		}
	}
}

func (k *Keeper) find(ctx context.Context, search Search) (live *store.LiveCall, err error) {
	db := k.env.Store
	if !db.Reachable() || ctx.Err() != nil {
		return nil, ErrUnknown
	}
	ctx, cancel := context.WithTimeout(ctx, findWait)
	defer cancel()
	if search.Name != "" {
		return db.LiveNamed(ctx, db.Hash(search.Name))
	}
	return db.LiveAt(ctx, search.Points)
}

// take returns store.ErrConflict if the call has changed meanwhile.
func (k *Keeper) take(ctx context.Context, live *store.LiveCall, state *liveState, search Search) (*Taken, error) {
	ctx, cancel := context.WithTimeout(ctx, intentWait)
	defer cancel()
	row, d, err := k.load(ctx, live.Key)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil // it has just been deleted
	} else if err != nil {
		return nil, err
	}
	last := len(d.Legs) - 1
	agent, err := k.agentOf(ctx, d.Legs[last])
	if err != nil {
		return nil, err
	}
	taken := &Taken{ID: d.Call.ID, Reason: d.Call.Reason, Agent: agent, Saved: state.Session, Conversation: state.Conversation, Active: state.Active}
	if !live.Closed.IsZero() {
		return taken, nil
	}
	j := k.newJournal(store.Call{Key: row.Key, Tenant: row.Tenant, Listed: row.Listed}, d, *live)
	j.tapes = []*tape{{journal: j, leg: last, start: state.Recorded}}
	j.live.State, j.branches = nil, len(search.Points) > 0
	if search.WithRecord || j.branches {
		taken.Record, err = j.rewind(ctx)
		if err != nil {
			return nil, err
		}
	}
	taken.Journal = j
	return taken, k.env.Store.Take(ctx, live, j.live.Lease)
}

// rewind reads the current leg's record from the store.
func (j *Journal) rewind(ctx context.Context) ([]byte, error) {
	parts, err := j.keeper.env.Store.Record(ctx, j.row.Key)
	branch := partsOf(parts, j.current().leg)
	if err != nil || branch.header == nil {
		return nil, err
	}
	if j.branches {
		j.current().whole = branch
	}
	return recordOf(ctx, j.keeper.env.Store, branch)
}

func (k *Keeper) load(ctx context.Context, key string) (*store.Call, *dossier, error) {
	row, err := k.env.Store.Call(ctx, key)
	if err != nil {
		return nil, nil, err
	}
	d, err := decode[dossier](row.Summary)
	return row, d, err
}

func (k *Keeper) agentOf(ctx context.Context, l leg) (*agents.Agent, error) {
	f, err := k.env.Versions.Load(ctx, l.FlowVersion)
	path := k.env.Agents.PathOf(l.Agent)
	if err == nil {
		f = placedAt(f, path)
	}
	return &agents.Agent{ID: l.Agent, Path: path, Flow: f, Version: l.FlowVersion}, err
}

// placedAt gives a stored flow its folder back, after which NAME/flow.yaml is named.
func placedAt(f *flow.Flow, path string) *flow.Flow {
	if graph.Of(f).File == path {
		return f
	}
	g := *graph.Of(f)
	g.File = filepath.Join(filepath.Dir(path), filepath.Base(g.File))
	placed := new(flow.Flow)
	graph.Set(placed, &g)
	return placed
}

// sweep ends the calls that lost their server, and then their caller.
func (k *Keeper) sweep(ctx context.Context) {
	periodic.Run(ctx, sweepInterval, func() {
		orphans, _ := k.env.Store.Orphans(ctx) // the store reports an outage itself
		for _, live := range orphans {
			if err := k.endOrphan(ctx, live); err != nil && !errors.Is(err, store.ErrConflict) && ctx.Err() == nil {
				k.env.Log.Warn("a call that lost its server cannot be ended yet", "error", err)
			}
		}
	})
}

func (k *Keeper) endOrphan(ctx context.Context, live *store.LiveCall) error {
	state, err := decode[liveState](live.State)
	if err != nil {
		return err
	}
	taken, err := k.take(ctx, live, state, Search{})
	if err != nil || taken == nil {
		return err
	}
	end := Ending{At: state.Active, Reason: state.Leaving}
	if session, err := interpreter.Restore(taken.Agent.Flow, taken.Saved); err == nil { // a call in memory only has none
		_, _ = session.Step(interpreter.Input{Kind: interpreter.InputHangUp, Text: end.Reason}) // it is never refused
		end.Session, end.Reason = session, session.Ended()
	}
	taken.Journal.End(end)
	k.env.Log.Info("call ended", "agent", taken.Agent.ID, "call", taken.ID, "reason", end.Reason)
	return nil
}
