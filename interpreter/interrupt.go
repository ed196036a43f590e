package interpreter

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/align"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
)

// An interruption takes back what the caller did not hear. The session leaves a
// mark at the start of a turn, after each line and after each tool result, and
// a tool that starts bars the marks before it. So rolling back to the first
// mark after the last heard word can never repeat a tool or unsay a sentence.

func (s *Session) interrupt(in Input) {
	heard := validText(in.Text)
	at, rest := position{in.ID, in.Offset}, ""
	if in.ID == 0 {
		at, rest = s.locate(heard)
	} else {
		if s.state.Asking != nil && s.state.Asking.ID == in.ID && align.HasWords(heard) {
			rest = strings.TrimSpace(heard)
		}
		heard = strings.TrimSpace(s.heardUpTo(at) + " " + rest)
	}
	s.emit(Event{Kind: EventInterrupted, Text: s.state.Vars.Redact(heard)})
	cut, unheard := s.cutSpeech(at)
	switch asking := s.state.Asking; {
	case asking != nil && asking.Purpose.Speaks() && rest != "":
		s.cancelQuestion()
		s.recordSpeech(asking.ID, rest)
		s.afterCutOff(asking)
		cut = true
	case s.busy() || unheard || s.mayWithdraw(in.Unstarted):
		s.supersede(in.Unstarted...)
	}
	if cut && s.waitsUntilHeard() {
		s.state.Place.Visit.Spoke = false
	}
	s.state.SpeechFrom = s.state.LastID
	s.state.Held = true
	s.state.Unsaid = nil
	s.state.Quiet.SinceSound = 0
}

// dropsUnsaid reports whether an input comes in place of lines that a saved call never gave out.
func (s *Session) dropsUnsaid(in Input) bool {
	return s.state.Unsaid != nil && (in.Kind == InputUser || in.Kind == InputKeypad || in.Kind == InputSilence)
}

// takeBack undoes what an input shows not to have happened, before the input itself is taken.
func (s *Session) takeBack(in Input) {
	switch {
	case s.dropsUnsaid(in):
		s.interrupt(Input{ID: s.state.Unsaid.Line, Offset: s.state.Unsaid.Offset, Unstarted: in.Unstarted})
	case (in.Kind == InputUser || in.Kind == InputKeypad) && s.mayWithdraw(in.Unstarted):
		s.supersede(in.Unstarted...)
	}
}

// mayWithdraw reports whether a call that the host has not started is the last thing that happened.
func (s *Session) mayWithdraw(unstarted []int) bool {
	return len(unstarted) > 0 && s.lastLaunch(nil) > max(s.lastCommitment(), s.lastLaunch(unstarted))
}

// lastLaunch returns the ID of the turn's last call but for those that were never started, or 0.
func (s *Session) lastLaunch(unstarted []int) int {
	for _, id := range slices.Backward(s.state.Launched) {
		if !slices.Contains(unstarted, id) || s.runIndex(id) < 0 {
			return id
		}
	}
	return 0
}

// noteStart puts all that has happened beyond a rollback, unless the host says that it never started this call.
func (s *Session) noteStart(id int, tool *graph.Tool) {
	s.state.Launched = append(slices.Clip(s.state.Launched), id)
	s.state.MarkDue = true
	if !tool.InBackground() {
		return
	}
	for _, name := range s.action(tool).Outputs() { // which its start clears
		if was, had := s.state.Vars.Collected[name]; had {
			s.state.Undo = append(s.state.Undo, undo{ID: id, Name: name, Was: &was})
		}
	}
}

// withdraw closes the calls from an ID on.
func (s *Session) withdraw(from int) {
	first, _ := slices.BinarySearch(s.state.Launched, from)
	for _, id := range s.state.Launched[first:] {
		index := s.runIndex(id)
		call := s.state.Running[index].Call
		s.state.Running = slices.Delete(s.state.Running, index, index+1)
		s.emit(Event{Kind: EventToolError, ID: id, Node: call.Node, Name: call.Name, Text: behaviour.Withdrawn})
	}
	s.state.Launched = s.state.Launched[:first]
}

// afterCutOff goes on from a reply of which the caller heard only the start.
func (s *Session) afterCutOff(asked *question) {
	switch asked.Purpose {
	case nodes.PurposeReply:
		s.finishSpeaking()
	case nodes.PurposeAnnounce: // a goodbye or a transfer completes
		s.afterAnnouncement(asked)
	default:
	}
}

// supersede drops the model request under way, and rolls back to the first mark
// after the agent's last line, which counts as heard, and its last started call.
func (s *Session) supersede(unstarted ...int) {
	s.cancelQuestion()
	final := max(s.lastCommitment(), s.lastLaunch(unstarted))
	index := slices.IndexFunc(s.state.Marks, func(m mark) bool { return m.ID > final })
	if index < 0 {
		return
	}
	back := s.state.Marks[index]
	asides := s.asidesFrom(back.ID)
	s.withdraw(back.ID)
	s.state.Marks = s.state.Marks[:index]
	s.state.Place = back.Place
	s.moveTo(s.flow.ByID[back.Place.Node])
	s.state.ToolError = back.ToolError
	s.state.Ended = ""
	s.state.Stalled = false
	s.state.MarkDue = true
	s.state.History = slices.DeleteFunc(s.state.History, func(m message) bool { return m.ID >= back.ID })
	s.emit(Event{Kind: EventRolledBack, ID: back.ID})

	var restored []string
	for n := len(s.state.Undo); n > 0 && s.state.Undo[n-1].ID >= back.ID; n-- {
		last := s.state.Undo[n-1]
		if _, has := s.state.Vars.Collected[last.Name]; has || last.Was != nil {
			s.state.Vars.Collect(last.Name, last.Was)
			restored = append(restored, last.Name)
		}
		s.state.Undo = s.state.Undo[:n-1]
	}
	slices.Sort(restored)
	s.report(slices.Compact(restored))
	s.restoreAsides(asides)
}

// dropMarks puts all that has happened beyond a rollback.
func (s *Session) dropMarks() {
	s.state.Marks = s.state.Marks[:0]
	s.state.Undo = nil
	s.state.Launched = nil
	s.state.MarkDue = true
}

// keepForUndo notes a variable's value before a change that a rollback must take back.
func (s *Session) keepForUndo(name string) {
	change := undo{ID: s.nextID(), Name: name}
	if was, had := s.state.Vars.Collected[name]; had {
		change.Was = &was
	}
	s.state.Undo = append(s.state.Undo, change)
}

func (s *Session) cancelQuestion() {
	if s.state.Asking != nil {
		s.require(Effect{Kind: EffectCancelModel, ID: s.state.Asking.ID})
		s.state.Asking = nil
	}
}

// lastLine returns the ID of the agent's last line, or 0.
func (s *Session) lastLine() int {
	for _, m := range slices.Backward(s.state.History) {
		if m.Agent != "" {
			return m.ID
		}
	}
	return 0
}
