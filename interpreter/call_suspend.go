package interpreter

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/nodes"
)

const unknownAfterResume = "the call was resumed before the result came, so the outcome is unknown"

// A Checkpoint is a live call at one moment.
type Checkpoint struct {
	// Saved is for [Resume], and is also a saved session. It holds real secrets.
	Saved []byte
	// Recorded is how many bytes of the record lead up to it. Drop any later ones before the record goes on.
	Recorded int
}

// liveState is what a checkpoint has beside its session.
type liveState struct {
	// Unstarted are the tool calls that have not begun, and Given the actions that the host has read.
	Unstarted []int `json:"unstarted,omitempty"`
	Given     []int `json:"given,omitempty"`
	Holding   bool  `json:"holding,omitempty"`
	// A saved session lacks these, since it cannot tell which calls have begun.
	Launched []int  `json:"launched,omitempty"`
	Marks    []mark `json:"marks,omitempty"`
	Undo     []undo `json:"undo,omitempty"`

	Recorder *recorderState `json:"recorder,omitempty"`
}

// Checkpoint returns the call as it is now, and lets it go on. A tool that had not
// begun by then will run after [Resume]. So a host that resumes after a crash must
// store a new checkpoint from within its Tools, before each of them acts.
func (c *Call) Checkpoint() (checkpoint Checkpoint, err error) {
	c.read(func() { checkpoint, err = c.checkpoint() })
	return checkpoint, err
}

// Suspend stops the call without hanging up, and returns it for [Resume]. It starts no
// more tools, and waits for those under way until ctx ends. Updates is then closed.
func (c *Call) Suspend(ctx context.Context) (checkpoint Checkpoint, err error) {
	c.do(func() { c.suspending = true })
	select {
	case <-c.done:
	case <-ctx.Done():
		c.cancel()
		<-c.done
	}
	return c.Checkpoint()
}

func (c *Call) checkpoint() (Checkpoint, error) {
	session := *c.session // only to be read
	session.state.Unsaid = c.unsaid()
	live := &liveState{Holding: c.holding, Launched: session.state.Launched, Recorder: c.recorder.state()}
	if len(live.Launched) > 0 {
		live.Marks, live.Undo = session.state.Marks, session.state.Undo
	}
	live.Unstarted = slices.AppendSeq(c.unstarted(Input{Kind: InputInterrupted}), maps.Keys(c.tools.waiting))
	for _, running := range session.state.Running {
		_, started := c.tools.started[running.ID]
		if running.Call.Kind.OnLine() && !started && !slices.Contains(live.Unstarted, running.ID) {
			live.Given = append(live.Given, running.ID)
		}
	}
	saved, err := session.save(live)
	checkpoint := Checkpoint{Saved: saved}
	if live.Recorder != nil {
		checkpoint.Recorded = live.Recorder.Written
	}
	return checkpoint, err
}

// Resume goes on with a call from a [Checkpoint], or from [Session.Save]. Lines that
// the host had not read come out first, and an open model request is made again. A tool
// that was running is not: it gets an Error: result which says that its outcome is unknown.
//
// After a checkpoint, an action that the host had read still waits for its result, and a
// call that was recorded goes on with that record in the host's Record.
func Resume(ctx context.Context, f *flow.Flow, saved []byte, host Host) (*Call, error) {
	session, err := Restore(f, saved)
	if err != nil {
		return nil, err
	}
	var beside struct{ Live *liveState }
	if err := json.Unmarshal(saved, &beside); err != nil {
		return nil, err
	}
	c := newCall(ctx, session, host)
	c.sayUnsaid()
	live := &liveState{}
	if beside.Live != nil {
		live = beside.Live
		c.revive(live)
	}
	c.goOn(live)
	go c.run()
	return c, nil
}

// revive makes the call what it was, so that its record replays as if it had never stopped.
func (c *Call) revive(live *liveState) {
	s := c.session
	c.holding = live.Holding
	s.state.Unsaid = nil
	if len(live.Launched) > 0 && !slices.ContainsFunc(live.Marks, func(m mark) bool { return s.checkPlace(&m.Place) != nil }) {
		s.state.Launched = live.Launched
		s.state.Marks, s.state.Undo = live.Marks, live.Undo
	}
	if live.Recorder != nil && c.host.Record != nil {
		c.recorder = live.Recorder.resume(c.host.Record, s.flow)
	}
}

func (c *Call) goOn(live *liveState) {
	var lost []int
	for _, effect := range c.session.Pending() {
		switch {
		case effect.Kind != EffectCallTool || effect.Call.ReadsOnly():
			c.carryOut(effect)
		case slices.Contains(live.Unstarted, effect.ID):
			c.announceAgain(effect)
			c.carryOut(effect)
		case !slices.Contains(live.Given, effect.ID):
			lost = append(lost, effect.ID)
		}
	}
	for _, id := range lost {
		c.answer(Input{Kind: InputTool, ID: id, Result: nodes.ToolResult{Failure: unknownAfterResume}})
	}
	if c.session.state.Place.Phase == phaseNew {
		c.answer(Input{Kind: InputStart})
	}
}

// announceAgain repeats the event whose reading starts a line tool of the host's.
func (c *Call) announceAgain(effect Effect) {
	if !effect.Call.Kind.OnLine() || !nodes.Accepts(c.tools.Tools, effect.Call) {
		return
	}
	event := Event{Kind: EventToolCall, ID: effect.ID, Node: effect.Call.Node, Name: effect.Call.Name, Text: c.session.Redact(string(effect.Call.Arguments))}
	c.queue = append(c.queue, Update{Kind: UpdateEvent, Event: event})
}
