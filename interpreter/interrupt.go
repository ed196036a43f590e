package interpreter

import (
	"slices"
	"strings"
	"unicode"

	"github.com/callflow/callflow/nodes"
)

// An interruption takes back what the caller did not hear. The session leaves a
// mark at the start of a turn, after each line and after each tool result, and
// a tool that starts wipes the marks before it. So rolling back to the first
// mark after the last heard word can never repeat a tool or unsay a sentence.

func (s *Session) interrupt(heard string) {
	s.emit(Event{Kind: EventInterrupted, Text: s.state.Vars.Redact(heard)})
	unheard, rest := s.cutSpeech(heard)
	switch asking := s.state.Asking; {
	case asking != nil && asking.Purpose.Speaks() && rest != "":
		s.cancelQuestion()
		s.recordSpeech(asking.ID, rest)
		s.afterCutOff(asking)
	case s.busy() || unheard:
		s.supersede()
	}
	s.state.SpeechFrom = s.state.LastID
	s.state.Held = true
	s.state.Quiet.SinceSound = 0
}

// cutSpeech shortens the agent's latest lines to what was heard. It counts
// letters and digits, since a host's transcript differs in spacing and
// punctuation. rest is what was heard beyond those lines.
func (s *Session) cutSpeech(heard string) (unheard bool, rest string) {
	left := countLetters(heard)
	total := left
	kept := s.state.History[:0]
	for _, m := range s.state.History {
		if m.Agent != "" && m.ID > s.state.SpeechFrom {
			letters := countLetters(m.Agent)
			if left == 0 || left < letters {
				m.Agent = m.Agent[:afterLetters(m.Agent, left)]
				s.emit(Event{Kind: EventCut, ID: m.ID, Text: m.Agent})
			}
			left = max(left-letters, 0)
			if m.Agent == "" {
				unheard = true
				continue
			}
		}
		kept = append(kept, m)
	}
	s.state.History = kept
	if left > 0 {
		rest = strings.TrimSpace(heard[afterLetters(heard, total-left):])
	}
	return unheard, rest
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func countLetters(text string) (count int) {
	for _, r := range text {
		if isLetter(r) {
			count++
		}
	}
	return count
}

// afterLetters returns the offset past count letters and the punctuation that clings to them.
func afterLetters(text string, count int) int {
	if count == 0 {
		return 0
	}
	for offset, r := range text {
		if count == 0 && (isLetter(r) || unicode.IsSpace(r)) {
			return offset
		}
		if isLetter(r) {
			count--
		}
	}
	return len(text)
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
// after the agent's last line, which counts as heard.
func (s *Session) supersede() {
	s.cancelQuestion()
	lastHeard := s.lastLine()
	index := slices.IndexFunc(s.state.Marks, func(m mark) bool { return m.ID > lastHeard })
	if index < 0 {
		return
	}
	back := s.state.Marks[index]
	s.state.Marks = s.state.Marks[:index]
	s.state.Place = back.Place
	s.node = s.flow.ByID[back.Place.Node]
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
}

// dropMarks puts all that has happened beyond a rollback.
func (s *Session) dropMarks() {
	s.state.Marks = s.state.Marks[:0]
	s.state.Undo = nil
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
