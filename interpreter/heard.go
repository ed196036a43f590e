package interpreter

import (
	"strings"
	"unicode/utf8"

	"github.com/callflow/callflow/internal/core/align"
)

// A position is a point in the agent's speech: Offset bytes into the line with this ID.
type position struct {
	Line   int `json:"line"`
	Offset int `json:"offset,omitempty"`
}

// of returns what comes before the position, of one of the agent's lines.
func (p position) of(m message) string {
	switch {
	case m.ID < p.Line:
		return m.Agent
	case m.ID == p.Line:
		return firstBytes(m.Agent, p.Offset)
	default:
		return ""
	}
}

// firstBytes cuts text at a whole character.
func firstBytes(text string, count int) string {
	if count >= len(text) {
		return text
	}
	for count > 0 && !utf8.RuneStart(text[count]) {
		count--
	}
	return text[:max(count, 0)]
}

// mayBeCut reports whether a message is one of the agent's latest lines.
func (s *Session) mayBeCut(m message) bool { return m.Agent != "" && m.ID > s.state.SpeechFrom }

// locate finds where the caller stopped hearing, from the host's text. rest is
// what was heard beyond the latest lines, of one that the model is still writing.
func (s *Session) locate(heard string) (at position, rest string) {
	var lines []string
	for _, m := range s.state.History {
		if s.mayBeCut(m) {
			lines = append(lines, m.Agent)
		}
	}
	prefix, rest := align.Heard(strings.Join(lines, "\n"), heard)
	left := len(prefix)
	for _, m := range s.state.History {
		if s.mayBeCut(m) && left > 0 {
			at = position{m.ID, left}
			left -= len(m.Agent) + len("\n")
		}
	}
	return at, rest
}

// heardUpTo returns the text of the latest lines, up to a position.
func (s *Session) heardUpTo(at position) string {
	var lines []string
	for _, m := range s.state.History {
		if part := at.of(m); s.mayBeCut(m) && part != "" {
			lines = append(lines, part)
		}
	}
	return strings.Join(lines, " ")
}

// cutSpeech shortens the latest lines to a position, and reports whether any word, and any whole line, is gone.
func (s *Session) cutSpeech(at position) (cut, unheard bool) {
	kept := s.state.History[:0]
	for _, m := range s.state.History {
		if part := at.of(m); s.mayBeCut(m) && part != m.Agent {
			cut = cut || align.HasWords(m.Agent[len(part):])
			m.Agent = part
			if !align.HasWords(part) {
				m.Agent = ""
			}
			s.emit(Event{Kind: EventCut, ID: m.ID, Text: m.Agent})
			if m.Agent == "" {
				unheard = true
				continue
			}
		}
		kept = append(kept, m)
	}
	s.state.History = kept
	return cut, unheard
}
