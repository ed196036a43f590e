package retell

import (
	"cmp"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// metMachine reports whether the call ended as the flow's voicemail_option would end it.
func (l *Log) metMachine(g *graph.Graph) bool {
	return l.call.Reason == nodes.EndedByVoicemail && g.Voicemail != nil
}

// cutMessage takes the message for the machine off the visit. It would pass for the node's answer to the machine's greeting.
func (v *visit) cutMessage(line *graph.Line) (message string) {
	last := len(v.items) - 1
	hangsUpAtOnce := line.Static && line.Text.Source() == ""
	if hangsUpAtOnce || last < 1 || v.items[last].kind != speech {
		return ""
	}
	message = v.items[last].words
	v.items = v.items[:last]
	return message
}

// leaveMessage ends the session by the flow's voicemail_option.
func (w *follower) leaveMessage() error {
	out, err := w.driver.Step(interpreter.Input{Kind: interpreter.InputVoicemail})
	if err != nil {
		return err
	}
	for _, effect := range out.Effects {
		if effect.Request != nil {
			reply := nodes.ModelReply{Text: cmp.Or(w.message, template.StopSequence)}
			_, err = w.driver.Step(drive.To(effect, interpreter.Input{Reply: reply}))
		}
	}
	return err
}
