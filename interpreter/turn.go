package interpreter

import (
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
)

const (
	maxTurnBytes = 256 << 10
	// maxHistory is how many of the latest messages a session keeps for the model.
	maxHistory = 200
	// maxHistoryBytes is twice what a model is shown. maxHistory messages of
	// largeMessage bytes stay below it, so only a larger one makes a session count.
	maxHistoryBytes = 256 << 10
	largeMessage    = 1 << 10
	// usualHistory is the room that a history starts with.
	usualHistory = 24
)

// hear takes in the caller's words. They start a turn if the session is
// listening; otherwise they belong to the turn that it is still working on.
func (s *Session) hear(role, text string, replace bool) {
	if s.overTime() {
		return
	}
	if s.busy() {
		s.supersede()
	}
	p, keypad := &s.state.Place, role == roleKeypad
	if p.Phase == phaseListen {
		s.state.AwaitsSecret = s.node.CollectsSecret()
	}
	if open := s.openTurn(); p.Phase != phaseListen && open.canTake(text, keypad) {
		if !replace {
			text = strings.TrimSpace(open.User + " " + text)
		}
		open.User = text
		s.emit(Event{Kind: EventAmended, ID: open.ID, Text: text})
	} else {
		id, kind := s.nextID(), EventUser
		if keypad {
			kind = EventKeypad
		}
		s.remember(message{ID: id, User: text, Keypad: keypad})
		s.emit(Event{Kind: kind, ID: id, Text: text})
	}
	if p.Phase == phaseListen {
		p.Phase = phaseTurn
	}
	p.Returns = nil
	p.Trail = nil
	p.Visit.Mute = false
	s.state.LastUser = text
	s.state.Stalled = false
	s.state.Quiet = quiet{}
	s.commit()
}

// hearWords keeps the digits of a secret out, also when they come as words.
func (s *Session) hearWords(text string, replace bool) {
	if s.hidesKeys() {
		text = graph.WithoutDigits(text)
	}
	s.recorded = text
	s.hear(roleUser, text, replace)
}

// openTurn returns the caller's last message if the agent has said nothing since.
func (s *Session) openTurn() *message {
	for i := len(s.state.History) - 1; i >= 0 && s.state.History[i].Agent == ""; i-- {
		if s.state.History[i].Tool == nil {
			return &s.state.History[i]
		}
	}
	return nil
}

// canTake reports whether more words, or more keys, may join the caller's message.
func (m *message) canTake(text string, keypad bool) bool {
	return m != nil && m.Keypad == keypad && len(m.User)+len(text) < maxTurnBytes
}

// commit makes all that has happened final, and lets the session move again.
func (s *Session) commit() {
	s.dropMarks()
	s.state.SpeechFrom, s.state.Held = s.state.LastID, false
}

func (s *Session) remember(m message) {
	if s.state.History == nil {
		s.state.History = make([]message, 0, usualHistory)
	} else if len(s.state.History) >= maxHistory {
		s.forgetOldest()
	}
	s.state.History = append(s.state.History, m)
	s.makeRoomFor(m)
}

// makeRoomFor forgets the oldest messages of earlier turns, once the history has grown past its size.
func (s *Session) makeRoomFor(added message) {
	if added.size() <= largeMessage {
		return
	}
	size := 0
	for _, m := range s.state.History {
		size += m.size()
	}
	for size > maxHistoryBytes && len(s.state.History) > 1 && s.state.History[0].ID < s.state.SpeechFrom {
		size -= s.state.History[0].size()
		s.forgetOldest()
	}
}

func (s *Session) forgetOldest() {
	s.state.History[0] = message{}
	s.state.History = s.state.History[1:]
}

func (m *message) size() int {
	if m.Tool != nil {
		return len(m.Tool.Arguments) + len(m.Tool.Result)
	}
	return len(m.User) + len(m.Agent)
}

func (s *Session) elapsed() time.Duration {
	return time.Duration(s.state.Now-s.state.Started) * time.Millisecond
}

// overTime ends a call that has lasted too long.
func (s *Session) overTime() bool {
	if !s.state.Chat && s.elapsed() >= s.flow.MaxDuration {
		s.commit()
		s.end(nodes.EndedByMaxDuration, true)
	}
	return s.state.Ended != ""
}

func (s *Session) hangUp(reason string) {
	s.commit()
	if s.state.Ended == "" {
		s.end(reason, false)
	}
}

func (s *Session) override(variables map[string]string) {
	names := make([]string, 0, len(variables))
	for name, value := range variables {
		s.state.Vars.Override(name, validText(value))
		names = append(names, name)
	}
	slices.Sort(names)
	s.report(names)
}

// report emits the values that variables have now.
func (s *Session) report(names []string) {
	for _, name := range names {
		if value, set := s.state.Vars.Shown(name); set {
			s.emit(Event{Kind: EventSet, Name: name, Text: value})
		} else {
			s.emit(Event{Kind: EventUnset, Name: name})
		}
	}
}
