package interpreter

import (
	"time"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
)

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
		return s.keypad().Timeout, true
	case s.state.Stalled:
		return 0, false
	case s.state.Held && p.Phase != phaseListen:
		return noiseAfter, true
	case p.Visit.Deferred:
		return s.flow.BeginAfter, s.flow.BeginAfter > 0
	default:
		return s.node.Speech.ReminderAfter, s.mayRemind() || s.node.OnSilence != nil || s.waitsUntilHeard()
	}
}

func (s *Session) mayRemind() bool {
	return s.state.Quiet.Reminders < s.node.Speech.ReminderCount && !s.node.Is(catalog.Listens)
}

// waitsUntilHeard is false in a written conversation, whose lines take no time.
func (s *Session) waitsUntilHeard() bool { return s.node.WaitUntilHeard && !s.state.Chat }

func (s *Session) wait(silence time.Duration) {
	if silence >= burst {
		s.state.Spill.Secret = false
	}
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
		s.giveUpOnCaller()
	case s.state.Held && p.Phase != phaseListen && s.state.Keys == "":
		s.commit()
	case !due || quiet.SinceSound < after:
	case s.state.Keys != "":
		s.enterKeys("")
	case p.Visit.Deferred:
		s.commit()
		p.Phase, p.Visit.Deferred = phaseEnter, false
	case s.waitsUntilHeard() && !p.Visit.Spoke: // a noise cut the line off, so it is said again
		s.commit()
		p.Phase, p.Visit.Heard = phaseDecide, false
	case s.waitsUntilHeard():
		s.leaveInSilence(s.node.Next)
	case !s.mayRemind():
		s.leaveInSilence(s.node.OnSilence)
	default:
		s.commit()
		quiet.Reminders, quiet.SinceSound = quiet.Reminders+1, 0
		s.ask(question{Purpose: nodes.PurposeRemind})
	}
}

// giveUpOnCaller ends the call, but lets on_silence have the last word once.
func (s *Session) giveUpOnCaller() {
	quiet := &s.state.Quiet
	waits := s.state.Place.Phase == phaseListen || s.state.Stalled
	if s.node.OnSilence == nil || !waits || quiet.Overdue {
		s.commit()
		s.end(nodes.EndedByInactivity, true)
		return
	}
	quiet.SinceCaller, quiet.Overdue = 0, true
	s.leaveInSilence(s.node.OnSilence)
}

// leaveInSilence takes an edge after waiting for the caller, so it is no part of a loop.
func (s *Session) leaveInSilence(edge *graph.Edge) {
	s.state.Stalled = false
	s.state.Quiet.Reminders, s.state.Quiet.SinceSound = 0, 0
	s.state.Place.Returns, s.state.Place.Trail = nil, nil
	s.commit()
	// A caller who speaks before hearing what follows is still answering this node.
	s.state.Marks = append(s.state.Marks, mark{s.state.LastID + 1, s.state.Place, s.state.ToolError})
	s.state.MarkDue = false
	s.take(edge)
}
