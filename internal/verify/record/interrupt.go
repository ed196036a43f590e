package record

import (
	"cmp"

	"github.com/callflow/callflow/interpreter"
)

// renumber gives the line and the calls that a caller's input names the IDs that they have in a changed flow.
func (p *player) renumber(in interpreter.Input) interpreter.Input {
	if in.Kind == interpreter.InputInterrupted && in.ID != 0 {
		in.ID = cmp.Or(p.ids[in.ID], p.question().ID) // a line that is still being written has had no event
	}
	var unstarted []int
	for _, id := range in.Unstarted {
		unstarted = append(unstarted, p.ids[id])
	}
	in.Unstarted = unstarted
	return in
}
