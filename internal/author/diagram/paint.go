package diagram

import (
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/interpreter"
)

// A paint marks a box or an arrow. Words or the line's width say the same, for
// those who cannot tell the colours apart.
type paint struct {
	name, line, fill, text string
	width                  int
}

var (
	covered = &paint{"covered", "#1a7f37", "#dafbe1", "#1f2328", 1}
	missing = &paint{"missing", "#cf222e", "#ffebe9", "#1f2328", 3}
	walked  = &paint{"walked", "#0969da", "#ddf4ff", "#1f2328", 3}
	faded   = &paint{"faded", "#afb8c1", "#f6f8fa", "#656d76", 1}
	paints  = []*paint{covered, missing, walked, faded}
)

const notCovered = "(not covered)"

func (d *Diagram) fade() {
	for _, b := range d.byNode {
		b.paint = faded
	}
	for _, a := range d.arrows {
		a.paint = faded
	}
}

// PaintCoverage marks what the calls went through, and what they could have. The
// rest, which no call can reach, fades.
func (d *Diagram) PaintCoverage(counts *coverage.Counts) {
	d.fade()
	for id := range counts.Nodes {
		d.byNode[id].paint = covered
	}
	for key := range counts.Edges {
		d.byEdge[key].paint = covered
	}
	for _, node := range counts.Reach.Nodes {
		if b := d.byNode[node.ID]; b.paint != covered {
			b.paint = missing
			b.lines = append(b.lines, notCovered)
		}
	}
	for _, edge := range counts.Reach.Edges {
		if a := d.byEdge[edge.Key]; a.paint != covered {
			a.paint = missing
			a.lines = append(a.lines, notCovered)
		}
	}
	for _, failure := range counts.Reach.Failures {
		if b := d.byNode[failure.Node]; counts.Failures[failure] == 0 && counts.Nodes[failure.Node] > 0 {
			b.lines = append(b.lines, wrap("(failure of "+d.labels.Short(failure.Tool)+" not covered)")...)
		}
	}
}

const maxNumbers = 8 // on one arrow

// PaintPath marks the way that one call of this flow took, and numbers its edges
// in order. What an interruption rolled back is left out.
func (d *Diagram) PaintPath(events []interpreter.Event) {
	var path []interpreter.Event
	for _, event := range events {
		switch event.Kind {
		case interpreter.EventEntered:
			path = append(path, event)
		case interpreter.EventRolledBack:
			path = slices.DeleteFunc(path, func(entered interpreter.Event) bool { return entered.ID >= event.ID })
		default:
		}
	}
	d.fade()
	numbers := map[*arrow][]string{}
	for i, entered := range path {
		a, b := d.byEdge[entered.Edge.Key], d.byNode[entered.Node]
		a.paint, b.paint = walked, walked
		if entered.Edge.Kind == graph.EdgeStart {
			a.to = b // a call may start at any node
		} else if len(numbers[a]) < maxNumbers {
			numbers[a] = append(numbers[a], strconv.Itoa(i))
		} else if len(numbers[a]) == maxNumbers {
			numbers[a] = append(numbers[a], "…")
		}
	}
	for a, list := range numbers {
		a.lines = append([]string{"(" + strings.Join(list, ", ") + ")"}, a.lines...)
	}
}
