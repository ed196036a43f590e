package interpreter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
)

// Save returns the session as versioned JSON, at any point between two steps.
// It holds the real values of secrets, which the call needs in order to go on.
func (s *Session) Save() ([]byte, error) { return s.save(nil) }

func (s *Session) save(live *liveState) ([]byte, error) {
	var saved bytes.Buffer
	encoder := json.NewEncoder(&saved)
	encoder.SetEscapeHTML(false) // raw arguments must come back byte for byte
	kept := struct {
		state
		Live *liveState `json:"live,omitempty"`
	}{s.state, live}
	if last := s.lastLaunch(nil); last > 0 {
		kept.Marks = slices.DeleteFunc(slices.Clone(kept.Marks), func(m mark) bool { return m.ID <= last })
		kept.Undo = slices.DeleteFunc(slices.Clone(kept.Undo), func(u undo) bool { return u.ID <= last })
	}
	err := encoder.Encode(&kept)
	return saved.Bytes(), err
}

// Restore returns a saved session. The flow may have changed since, as long as
// it has the nodes that the session refers to.
func Restore(f *flow.Flow, saved []byte) (*Session, error) {
	s := &Session{}
	s.state.History = make([]message, 0, usualHistory)
	err := json.Unmarshal(saved, &s.state)
	switch {
	case s.state.Version > formatVersion:
		return nil, fmt.Errorf("the session was saved in format %d by a newer callflow; this one reads up to %d", s.state.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("not a saved session: %w", err)
	case s.state.Version < 1:
		return nil, errors.New("not a saved session: it has no version")
	}
	s.bind(graph.Of(f))
	if err := s.checkRestored(); err != nil {
		return nil, fmt.Errorf("the saved session does not fit the flow: %w", err)
	}
	s.readdress()
	return s, nil
}

// readdress gives the calls that still wait the fixed variables of today, such
// as a token that has been rotated.
func (s *Session) readdress() {
	if len(s.flow.Declared.Fixed) == 0 {
		return
	}
	for _, running := range s.state.Running {
		tool := s.flow.ByID[running.Call.Node].Tool(running.Call.Name)
		s.action(tool).Readdress(running.Call)
	}
}

func (s *Session) checkRestored() error {
	if err := errors.Join(s.checkPlace(&s.state.Place), checkOffer(s.state.Offered)); err != nil {
		return err
	}
	if slices.ContainsFunc(s.state.Marks, func(m mark) bool { return s.checkPlace(&m.Place) != nil }) {
		s.dropMarks() // the call can go on, only not back
	}
	for _, running := range s.state.Running {
		if running.Call == nil || s.flow.ByID[running.Call.Node] == nil {
			return errors.New("a running tool's node is gone")
		}
		if s.flow.ByID[running.Call.Node].Tool(running.Call.Name).Name != running.Call.Name {
			return fmt.Errorf("node %q no longer has the running tool %q", running.Call.Node, running.Call.Name)
		}
	}
	if asking := s.state.Asking; asking != nil {
		onAction := asking.Purpose == nodes.PurposeExtract || asking.Purpose == nodes.PurposeArguments
		if onAction && s.node.Action == nil || asking.Purpose == nodes.PurposeAnnounce && s.instructionFor(asking) == nil {
			return fmt.Errorf("node %q no longer has the tool that the model was asked about", s.node.ID)
		}
	}
	return nil
}

func (s *Session) checkPlace(p *place) error {
	switch p.Phase {
	case phaseNew, phaseEnter, phaseTurn, phaseDecide, phaseListen:
	default:
		return fmt.Errorf("unknown phase %q", p.Phase)
	}
	if s.flow.ByID[p.Node] == nil {
		return fmt.Errorf("node %q is gone", p.Node)
	}
	for _, from := range p.Origins {
		if s.flow.ByID[from.From] == nil {
			return fmt.Errorf("node %q is gone", from.From)
		}
	}
	return nil
}

// Clone returns a session that goes on from the same point on its own.
func (s *Session) Clone() *Session {
	clone := &Session{state: s.state}
	c := &clone.state
	c.Vars.Collected = maps.Clone(c.Vars.Collected)
	c.Vars.Overrides = maps.Clone(c.Vars.Overrides)
	c.Listed = maps.Clone(c.Listed)
	c.History = slices.Clone(c.History)
	c.Running = slices.Clone(c.Running)
	c.Marks = slices.Clone(c.Marks)
	c.Undo = slices.Clone(c.Undo)
	clone.bind(s.flow)
	return clone
}
