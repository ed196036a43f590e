package calls

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
)

// intentWait is how long a tool waits for the database before it fails.
const intentWait = 5 * time.Second

// The reasons for which a tool must not act.
var (
	ErrUnstored = errors.New("not started, since the database cannot be reached")
	ErrMoved    = errors.New("not started, since the call has gone on at another server")
)

// An Opening describes a new call.
type Opening struct {
	Tenant, ID string
	// Name is what the call is found by. Agent is the first to hold it.
	Name  string
	Agent *agents.Agent
	// Variables are the client's, with secrets masked.
	Variables map[string]string
	Metadata  json.RawMessage
	// Before are the events of the pre-session tools.
	Before []interpreter.Event
}

// A Snapshot is a running call at one moment.
type Snapshot struct {
	interpreter.Checkpoint
	// Conversation is the protocol's own state, as JSON.
	Conversation []byte
	// Point finds a call that has no id.
	Point string
	// Active is when the client was last heard of. If the server goes, and the
	// client is not back within Grace, the call ended then, for the reason in Leaving.
	Active  time.Time
	Grace   time.Duration
	Leaving string
}

// A Journal stores one call as it goes. It is safe for concurrent use, and no method but Await waits for the database.
type Journal struct {
	keeper *Keeper
	row    store.Call
	// lost is closed when another process has taken the call.
	lost chan struct{}

	mu      sync.Mutex
	dossier *dossier
	tapes   []*tape
	live    store.LiveCall
	// stored is the latest version that is known to be committed, and progress is closed when that grows.
	stored   int64
	progress chan struct{}
	// unstored is what the next write has beside live and the tapes.
	unstored unstored
	// changed says that the dossier is ahead of row, which is as of the version rowSince.
	changed  bool
	rowSince int64
	queued   bool
	// branches says that the record stays in memory too, for [Journal.Branch].
	branches bool
}

// unstored is what waits for a commit.
type unstored struct {
	agents   []*agents.Agent
	webhooks []store.Webhook
	jobs     []store.CallJob
}

// Begin returns the journal of a new call, or nil if nothing of it is to be stored.
func (k *Keeper) Begin(opening Opening) *Journal {
	if k == nil || !k.Durable() && !k.hasWorkAfter(opening.Agent) {
		return nil
	}
	g := graph.Of(opening.Agent.Flow)
	d := &dossier{Version: formatVersion, Before: sessionEntries(opening.Agent.Flow, opening.Before), Call: call{
		ID: opening.ID, Type: "web_call", AccessToken: new(""), Status: statusOngoing, Started: time.Now().UnixMilli(), Storage: graph.StoreEverything,
		AgentID: g.AgentID(), AgentName: cmp.Or(g.Agent.Get("agent_name").String(), g.AgentID()), AgentVersion: g.AgentVersion(), Metadata: opening.Metadata,
	}}
	d.Call.give(opening.Variables)
	for _, event := range opening.Before {
		d.Call.collect(event)
	}
	key := uuid.Must(uuid.NewV7()).String() // its randomness cannot fail
	if !k.Durable() {
		opening.Name = key
	}
	j := k.newJournal(store.Call{Key: key, Tenant: opening.Tenant, Listed: k.Durable()}, d, store.LiveCall{Name: k.env.Store.Hash(opening.Name), Key: key})
	j.Join(opening.Agent, nil)
	if k.sends(g, graph.CallStarted) {
		j.unstored.webhooks, j.unstored.jobs = letters(&j.row, graph.CallStarted, &wholeCall{call: d.Call, Before: d.Before}, d, []int{0})
	}
	return j
}

func (k *Keeper) newJournal(row store.Call, d *dossier, live store.LiveCall) *Journal {
	live.Lease = rand.Text()
	return &Journal{keeper: k, row: row, dossier: d, live: live, stored: live.Version, lost: make(chan struct{})}
}

// hasWorkAfter reports whether the end of an agent's call may have to be told to anyone.
func (k *Keeper) hasWorkAfter(agent *agents.Agent) bool {
	reports := func(agent *agents.Agent) bool {
		return agent.Flow != nil && (k.Webhooks && graph.Of(agent.Flow).Report.WebhookURL != nil || len(graph.Of(agent.Flow).Report.After) > 0)
	}
	return reports(agent) || len(graph.Of(agent.Flow).SwapTargets()) > 0 && slices.ContainsFunc(k.env.Agents.List(), reports)
}

// Join starts the leg of the next agent. swap holds the settings of the swap that leads to it.
func (j *Journal) Join(agent *agents.Agent, swap json.RawMessage) {
	j.mu.Lock()
	defer j.mu.Unlock()
	settings, _ := document.ParseJSON(swap) // nil has no keys
	j.dossier.join(agent, settings)
	j.tapes = append(j.tapes, &tape{journal: j, leg: len(j.dossier.Legs) - 1})
	j.changed = true
	j.unstored.agents = append(j.unstored.agents, agent)
}

// Record returns where the current leg's record goes.
func (j *Journal) Record() io.Writer {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.current()
}

func (j *Journal) current() *tape { return j.tapes[len(j.tapes)-1] }

// Lost is closed once another server has taken the call. For nil it never is.
func (j *Journal) Lost() <-chan struct{} {
	if j == nil {
		return nil
	}
	return j.lost
}

// Durable reports whether the call can go on elsewhere. It is false for nil.
func (j *Journal) Durable() bool { return j != nil && j.keeper.Durable() }

// Save has the snapshot written behind, and returns its version. Of a call
// that is not durable, only how it would end is written, when that changes.
func (j *Journal) Save(now Snapshot) (version int64) {
	state := liveState{Version: formatVersion, Active: now.Active, Leaving: now.Leaving}
	if j.Durable() {
		state.Recorded = now.Recorded
		state.Session, state.Conversation = now.Saved, now.Conversation
	} else {
		now.Point, now.Recorded = "", 0
	}
	encoded, point := state.encodeRunning(), j.keeper.env.Store.Hash(now.Point)
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.isLost() && (j.Durable() || now.Grace != j.live.Grace) {
		j.live.State, j.live.Point = encoded, point
		j.live.Grace = now.Grace
		j.releaseTapes(now.Recorded)
		j.advance()
	}
	return j.live.Version
}

// releaseTapes lets the records be written as far as the state that goes with them.
func (j *Journal) releaseTapes(recorded int) {
	for _, t := range j.tapes {
		t.due = t.end()
	}
	j.current().due = min(recorded, j.current().end())
}

func (j *Journal) advance() {
	j.live.Version++
	if j.changed {
		j.dossier.fill(&j.row)
		j.rowSince, j.changed = j.live.Version, false
	}
	if !j.queued {
		j.queued = true
		j.keeper.writer.add(j)
	}
}

// Await returns nil once a version is on disk, so that a tool may act.
func (j *Journal) Await(ctx context.Context, version int64) error {
	ctx, cancel := context.WithTimeout(ctx, intentWait)
	defer cancel()
	for {
		j.mu.Lock()
		stored := j.stored
		if j.progress == nil {
			j.progress = make(chan struct{})
		}
		progress := j.progress
		j.mu.Unlock()
		switch {
		case stored >= version:
			return nil
		case !j.keeper.env.Store.Reachable():
			return ErrUnstored
		}
		select {
		case <-progress:
		case <-j.lost:
			return ErrMoved
		case <-ctx.Done():
			return ErrUnstored
		}
	}
}

// An Ending is how a call ended.
type Ending struct {
	At     time.Time
	Reason string
	// Session is for the post-session tools, and may be nil.
	Session *interpreter.Session
	// Conversation and Point let a late request get its answer.
	Conversation []byte
	Point        string
}

// End closes the call. The rest is done by a job, which is stored with it.
func (j *Journal) End(end Ending) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.dossier.Call.end(end.At, end.Reason)
	j.row.Stage = store.StageEnded
	if end.Session != nil {
		j.row.Pending, _ = end.Session.Save() // without it, only the post-session tools are lost
	}
	state := liveState{Version: formatVersion, Active: end.At}
	if j.Durable() && j.dossier.keepsAll() {
		state.Conversation = end.Conversation
	}
	j.live.State, j.live.Point = encode(state), j.keeper.env.Store.Hash(end.Point)
	j.live.Closed = time.Now()
	j.changed = true
	j.unstored.jobs = append(j.unstored.jobs, store.CallJob{Call: j.row.Key, Tenant: j.row.Tenant, Task: taskFinish})
	j.releaseTapes(math.MaxInt)
	j.advance()
}

// leaseWait is how long a request waits to learn whether its call has moved.
const leaseWait = 200 * time.Millisecond

// Held reports false if another server is known to have taken the call. It is true for nil.
func (j *Journal) Held(ctx context.Context) bool {
	if !j.Durable() || !j.keeper.env.Store.Reachable() {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, leaseWait)
	defer cancel()
	lease, err := j.keeper.env.Store.Lease(ctx, j.live.Name)
	if err != nil || lease == j.live.Lease {
		return true
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lose()
	return false
}

func (j *Journal) lose() {
	if !j.isLost() {
		close(j.lost)
	}
}

func (j *Journal) isLost() bool {
	select {
	case <-j.lost:
		return true
	default:
		return false
	}
}
