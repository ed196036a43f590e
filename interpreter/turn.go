package interpreter

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/callflow/callflow/internal/core/catalog"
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

func (s *Session) press(keys string, complete bool) {
	options := s.flow.Keypad
	if options.Off {
		return
	}
	for _, key := range keys {
		if string(key) == options.Terminator {
			s.enterKeys()
		} else if !unicode.IsSpace(key) {
			s.state.Keys += string(key)
			if len(s.state.Keys) == options.DigitLimit || len(s.state.Keys) >= maxKeys {
				s.enterKeys()
			}
		}
	}
	s.state.Quiet.SinceSound = 0
	if complete || options.Timeout == 0 {
		s.enterKeys()
	}
}

const maxKeys = 256

func (s *Session) enterKeys() {
	if keys := s.state.Keys; keys != "" && s.state.Ended == "" {
		s.state.Keys = ""
		s.hear(roleKeypad, keys, false)
	}
}

// Patience returns how long a silence may last before the session has something
// to do about it: the time to wait before sending [InputSilence]. It is zero
// once the session has ended, and while it waits for a tool, or for the model
// with no holding line to say.
func (s *Session) Patience() time.Duration {
	if s.mayHold() {
		return max(s.flow.HoldAfter-s.state.Quiet.SinceSound, time.Millisecond)
	}
	if s.state.Ended != "" || s.state.Place.Phase == phaseNew || s.busy() {
		return 0
	}
	patience, due := s.nextPrompt()
	patience -= s.state.Quiet.SinceSound
	if !s.state.Chat {
		limit := min(s.flow.MaxSilence-s.state.Quiet.SinceCaller, s.flow.MaxDuration-s.elapsed())
		if !due || limit < patience {
			patience, due = limit, true
		}
	}
	if !due {
		return 0
	}
	return max(patience, time.Millisecond)
}

// noiseAfter is the silence that shows an interruption to have been only noise.
const noiseAfter = 2 * time.Second

// nextPrompt returns the silence after which the session goes on without the caller.
func (s *Session) nextPrompt() (after time.Duration, due bool) {
	switch p := &s.state.Place; {
	case s.state.Keys != "":
		return s.flow.Keypad.Timeout, true
	case s.state.Stalled:
		return 0, false
	case s.state.Held && p.Phase != phaseListen:
		return noiseAfter, true
	case p.Visit.Deferred:
		return s.flow.BeginAfter, s.flow.BeginAfter > 0
	default:
		speech := s.node.Speech
		return speech.ReminderAfter, s.state.Quiet.Reminders < speech.ReminderCount && !s.node.Is(catalog.Listens)
	}
}

func (s *Session) wait(silence time.Duration) {
	silence = min(max(silence, 0), 1000*time.Hour)
	s.emit(Event{Kind: EventSilence, Text: silence.String()})
	if s.overTime() {
		return
	}
	s.state.SpeechFrom = s.lastLine() // all of it has been heard
	if s.busy() {                     // the silence is the agent's, not the caller's
		s.hold(silence)
		s.state.Held = false
		return
	}
	quiet, p := &s.state.Quiet, &s.state.Place
	quiet.SinceCaller += silence
	quiet.SinceSound += silence
	switch after, due := s.nextPrompt(); {
	case !s.state.Chat && quiet.SinceCaller >= s.flow.MaxSilence:
		s.commit()
		s.end(nodes.EndedByInactivity, true)
	case s.state.Held && p.Phase != phaseListen && s.state.Keys == "":
		s.commit()
	case !due || quiet.SinceSound < after:
	case s.state.Keys != "":
		s.enterKeys()
	case p.Visit.Deferred:
		s.commit()
		p.Phase, p.Visit.Deferred = phaseEnter, false
	default:
		s.commit()
		quiet.Reminders, quiet.SinceSound = quiet.Reminders+1, 0
		s.ask(question{Purpose: nodes.PurposeRemind})
	}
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
