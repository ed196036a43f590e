package interpreter

import "time"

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
	s.speak(id, s.flow.HoldingLine.Render(s.state.Vars.Shown), false)
	if last := &s.state.History[len(s.state.History)-1]; last.ID == id {
		last.Holding = true
	}
}
