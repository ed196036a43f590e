package interpreter

import (
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/template"
)

// mayHold reports whether the caller waits for the model, and has heard nothing since their turn.
func (s *Session) mayHold() bool {
	asking := s.state.Asking
	wanted := asking != nil && asking.HoldingID != 0 && s.flow.HoldingLine != nil
	return wanted && !s.state.Chat && !s.state.Held && s.state.Quiet.Reminders == 0 && s.openTurn() != nil
}

// hold says the flow's holding line once the model has been silent for long enough.
func (s *Session) hold(silence time.Duration) {
	if !s.mayHold() {
		return
	}
	s.state.Quiet.SinceSound += silence
	if s.state.Quiet.SinceSound < s.flow.HoldAfter {
		return
	}
	id := s.state.Asking.HoldingID
	s.state.Asking = new(*s.state.Asking) // clones share the question
	s.state.Asking.HoldingID = 0
	s.sayAside(id, s.flow.HoldingLine, asideHolding)
}

func (s *Session) sayAside(id int, line *template.Template, kind aside) {
	s.speak(id, line.Render(s.state.Vars.Shown), false)
	s.markAside(id, kind)
}

func (s *Session) markAside(id int, kind aside) {
	if last := len(s.state.History) - 1; last >= 0 && s.state.History[last].ID == id {
		s.state.History[last].Aside = kind
	}
}

// asidesFrom returns the asides that a rollback to an ID would take out of the history.
func (s *Session) asidesFrom(id int) []message {
	return slices.DeleteFunc(slices.Clone(s.state.History), func(m message) bool { return m.ID < id || m.Aside == "" })
}

// restoreAsides puts back, after a rollback, the lines that were heard all the same.
func (s *Session) restoreAsides(heard []message) {
	for _, m := range heard {
		id := s.nextID()
		s.recordSpeech(id, m.Agent)
		s.markAside(id, m.Aside)
	}
}

// lastCommitment returns the ID of the agent's last line that is no aside, or 0.
func (s *Session) lastCommitment() int {
	for _, m := range slices.Backward(s.state.History) {
		if m.Agent != "" && m.Aside == "" {
			return m.ID
		}
	}
	return 0
}
