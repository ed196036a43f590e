package ledger

import (
	"cmp"
	"unique"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
)

// What a chart counts.
const (
	Traffic  = "edge"
	HangUps  = "hangups"
	Loops    = "loops"
	Failures = "failures"
	Slow     = "slow"
)

// A Spot is a figure's place on a flow: a node's id, or for [Traffic] an edge's key.
type Spot struct {
	Kind string `json:"kind"`
	At   string `json:"at"`
}

// A fact is something that happened in a call, said so that it can be found on another
// version of the flow. An edge's key would not do, since that is its place in a list.
type fact struct {
	kind, node string
	// These are for an edge, which leaves node.
	edgeKind, to, id, wording string
}

func edgeFact(g *graph.Graph, taken *interpreter.Edge) fact {
	f := fact{kind: Traffic, node: taken.From, edgeKind: taken.Kind, to: taken.To, id: taken.ID}
	switch taken.Kind {
	case graph.EdgeGlobal: // it is drawn once, on the node that it leads to
		return fact{kind: Traffic, node: taken.To, edgeKind: taken.Kind, to: taken.To}
	case graph.EdgeBack: // it leads to wherever the call was
		f.to = ""
	}
	if from := g.ByID[taken.From]; from != nil {
		for _, edge := range from.Exits() {
			if edge.Key == taken.Key {
				f.wording = wordingOf(edge)
			}
		}
	}
	return f
}

func wordingOf(edge *graph.Edge) string { return cmp.Or(edge.Condition, edge.Prompt.Source()) }

// A locator finds the spots of facts on one flow.
type locator struct {
	graph *graph.Graph
	found map[unique.Handle[fact]][]Spot
}

func newLocator(g *graph.Graph) *locator { return &locator{g, map[unique.Handle[fact]][]Spot{}} }

func (l *locator) spotsOf(handle unique.Handle[fact]) []Spot {
	spots, known := l.found[handle]
	if !known && l.graph != nil {
		spots = handle.Value().spotsOn(l.graph)
		l.found[handle] = spots
	}
	return spots
}

// spotsOn returns none if the flow no longer has the place. What happens in a component shows on its node too.
func (f fact) spotsOn(g *graph.Graph) (spots []Spot) {
	node := g.ByID[f.node]
	if f.kind != Traffic {
		for ; node != nil; node = node.Parent {
			spots = append(spots, Spot{f.kind, node.ID})
		}
		return spots
	}
	if node == nil {
		return nil
	}
	best := 0
	for _, edge := range node.Drawn() {
		if score := f.likeness(edge); score > best {
			best = score
			spots = []Spot{{Traffic, edge.Key}}
		}
	}
	return spots
}

// likeness is 0 for an edge that leads elsewhere. Of those that do not, the same wording counts most.
func (f fact) likeness(edge *graph.Edge) (score int) {
	special := func(kind string) bool { return kind == graph.EdgeGlobal || kind == graph.EdgeBack }
	if edge.Kind != f.edgeKind && (special(edge.Kind) || special(f.edgeKind)) || f.edgeKind != graph.EdgeBack && edge.To != f.to {
		return 0
	}
	score = 1
	for _, alike := range [...]bool{f.wording != "" && wordingOf(edge) == f.wording, f.id != "" && edge.ID == f.id, edge.Kind == f.edgeKind} {
		score *= 2
		if alike {
			score++
		}
	}
	return score
}

// undrawn reports whether a fact is a move that has no edge on any drawing.
func (f fact) undrawn() bool {
	return f.edgeKind == graph.EdgeStart || f.edgeKind == graph.EdgeInward || f.edgeKind == graph.EdgeOutward
}
