package interpreter

import "github.com/callflow/callflow/nodes"

// meetMachine takes in the host's report of an answering machine. A node's own edge
// beats the agent's voicemail_option. With neither, the next talking node decides.
func (s *Session) meetMachine() {
	line := s.flow.Voicemail
	switch {
	case s.node.OnVoicemail != nil:
		s.stopForMachine()
		s.state.Machine = true
	case line == nil:
		s.state.Machine = !s.node.Talks() && s.flow.HasEdgeOnVoicemail()
	case line.Static:
		s.stopForMachine()
		s.say(line.Text.Render(s.state.Vars.Shown))
		s.end(nodes.EndedByVoicemail, true)
	default:
		s.stopForMachine()
		s.ask(question{Purpose: nodes.PurposeAnnounce, Voicemail: true})
	}
}

func (s *Session) stopForMachine() {
	s.cancelQuestion()
	s.commit()
	s.state.Stalled = false
	s.state.Keys = ""
}

// leaveForMachine is for a talking node, once no tool holds the call there.
func (s *Session) leaveForMachine() {
	s.state.Machine = false
	if edge := s.node.OnVoicemail; edge != nil {
		s.take(edge)
		s.commit() // the machine's greeting must not roll the call back to before the report
	}
}

// ignores reports whether an input is the machine's own sound, while the model writes the message for it.
func (s *Session) ignores(in Input) bool {
	if s.state.Asking == nil || !s.state.Asking.Voicemail {
		return false
	}
	return in.Kind.isSound() || in.Kind == InputVoicemail
}

func (k InputKind) isSound() bool {
	return k == InputUser || k == InputKeypad || k == InputSpeaking || k == InputInterrupted
}
