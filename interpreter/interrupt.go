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
	s.emit(Event{Kind: EventInterrupted, Text: s.s.Vars.Redact(heard)})
	unheard, rest := s.cutSpeech(heard)
	switch asking := s.s.Asking; {
	case asking != nil && asking.Purpose.Speaks() && rest != "":
		s.cancelQuestion()
		s.recordSpeech(asking.ID, rest)
		s.afterCutOff(asking)
	case s.busy() || unheard:
		s.supersede()
	}
	s.s.SpeechFrom, s.s.Held, s.s.Quiet.SinceSound = s.s.LastID, true, 0
}

// cutSpeech shortens the agent's latest lines to what was heard. It counts
// letters and digits, since a host's transcript differs in spacing and
// punctuation. rest is what was heard beyond those lines.
func (s *Session) cutSpeech(heard string) (unheard bool, rest string) {
	left := countLetters(heard)
	total := left
	kept := s.s.History[:0]
	for _, m := range s.s.History {
		if m.Agent != "" && m.ID > s.s.SpeechFrom {
			letters := countLetters(m.Agent)
			if left == 0 || left < letters {
				m.Agent = m.Agent[:afterLetters(m.Agent, left)]
				s.emit(Event{Kind: EventCut, ID: m.ID, Text: m.Agent})
			}
			if left = max(left-letters, 0); m.Agent == "" {
				unheard = true
				continue
			}
		}
		kept = append(kept, m)
	}
	s.s.History = kept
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
	index := slices.IndexFunc(s.s.Marks, func(m mark) bool { return m.ID > lastHeard })
	if index < 0 {
		return
	}
	back := s.s.Marks[index]
	s.s.Marks = s.s.Marks[:index]
	s.s.Place, s.node, s.s.ToolError = back.Place, s.flow.ByID[back.Place.Node], back.ToolError
	s.s.Ended, s.s.Stalled, s.s.MarkDue = "", false, true
	s.s.History = slices.DeleteFunc(s.s.History, func(m message) bool { return m.ID >= back.ID })
	s.emit(Event{Kind: EventRolledBack, ID: back.ID})

	var restored []string
	for n := len(s.s.Undo); n > 0 && s.s.Undo[n-1].ID >= back.ID; n-- {
		last := s.s.Undo[n-1]
		if _, has := s.s.Vars.Collected[last.Name]; has || last.Was != nil {
			s.s.Vars.Collect(last.Name, last.Was)
			restored = append(restored, last.Name)
		}
		s.s.Undo = s.s.Undo[:n-1]
	}
	slices.Sort(restored)
	s.report(slices.Compact(restored))
}

// dropMarks puts all that has happened beyond a rollback.
func (s *Session) dropMarks() { s.s.Marks, s.s.Undo, s.s.MarkDue = s.s.Marks[:0], nil, true }

// keepForUndo notes a variable's value before a change that a rollback must take back.
func (s *Session) keepForUndo(name string) {
	change := undo{ID: s.nextID(), Name: name}
	if was, had := s.s.Vars.Collected[name]; had {
		change.Was = &was
	}
	s.s.Undo = append(s.s.Undo, change)
}

func (s *Session) cancelQuestion() {
	if s.s.Asking != nil {
		s.require(Effect{Kind: EffectCancelModel, ID: s.s.Asking.ID})
		s.s.Asking = nil
	}
}

// lastLine returns the ID of the agent's last line, or 0.
func (s *Session) lastLine() int {
	for _, m := range slices.Backward(s.s.History) {
		if m.Agent != "" {
			return m.ID
		}
	}
	return 0
}
