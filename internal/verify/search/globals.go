package search

import (
	"cmp"

	"github.com/callflow/callflow/internal/core/graph"
)

// Of the way back from global nodes, the folded states keep the last global
// node and the caller, where the first jump was made. Only a proof goes from one
// global node into another. It may then go on to any, and back to any, which it
// does through a junction: steps for each pair would grow with their square.
type junction struct {
	arrival *snapshot
	back    bool
	// component limits a jump to the global nodes that are on offer inside it.
	component *graph.Node
}

var (
	nowhere = &graph.Node{}
	anyBack = &graph.Edge{EdgeInfo: graph.EdgeInfo{Kind: graph.EdgeBack}}
)

// inGlobal reports whether a snapshot needs a caller to make a place.
func (g *stateGraph) inGlobal(at *snapshot) bool {
	return !g.keepsAll && (at.Depth > 0 || at.junction != nil)
}

func (g *stateGraph) placeAfter(from *State, t *transition) place {
	switch {
	case t.returns:
		key := place{snapshot: t.to, caller: from.caller}
		if g.returned[key] == nil {
			g.returned[key] = g.relocated(t.to, from.caller)
		}
		return place{snapshot: g.returned[key]}
	case g.inGlobal(t.to):
		return place{snapshot: t.to, caller: cmp.Or(from.caller, from.Node)}
	default:
		return place{snapshot: t.to}
	}
}

func (g *stateGraph) relocated(from *snapshot, node *graph.Node, globals ...string) *snapshot {
	g.built += moveCost
	return g.snapshotOf(g.prober.Relocate(from.session, node.ID, globals...))
}

// foldGlobals mends a transition that rests on the part of the way back that is not in its snapshot.
func (g *stateGraph) foldGlobals(from *snapshot, t transition) []transition {
	switch {
	case t.Edge == nil || !g.inGlobal(from):
	case t.Edge.Kind == graph.EdgeGlobal:
		t.to = g.junctionAt(t.to, junction{component: from.node.Parent})
		t.Edge = nil
		t.odd = true
	case t.Edge.Kind == graph.EdgeBack && from.Depth == 1:
		t.returns = true
	case t.Edge.Kind == graph.EdgeBack:
		t.to = g.junctionAt(t.to, junction{back: true})
	case from.Depth > 1 && t.to.Depth == 0:
		return append(g.intoEarlierGlobal(t, t.to.node), t)
	}
	return []transition{t}
}

// intoEarlierGlobal returns the ways to arrive at a node that is part of a global node which the call was in before.
func (g *stateGraph) intoEarlierGlobal(t transition, node *graph.Node) (transitions []transition) {
	arrival := t.to
	for global := node; global != nil; global = global.Parent {
		if global.Global == nil {
			continue
		}
		for _, globals := range [][]string{{global.ID}, {"", global.ID}} {
			t.to = g.relocated(arrival, node, globals...)
			transitions = append(transitions, t)
		}
	}
	return transitions
}

func (g *stateGraph) junctionAt(arrival *snapshot, j junction) *snapshot {
	j.arrival = g.relocated(arrival, g.graph.Start.Target)
	if g.junctions[j] == nil {
		g.junctions[j] = &snapshot{session: j.arrival.session, node: nowhere, junction: &j}
	}
	return g.junctions[j]
}

func (g *stateGraph) acrossJunction(from *snapshot) (transitions []transition) {
	j := from.junction
	t := transition{Step: Step{move: noMove, odd: true}, to: j.arrival}
	if j.back {
		t.Edge = anyBack
		for _, node := range g.graph.Nodes {
			if known := g.intoEarlierGlobal(t, node); known != nil {
				lost := t // a session keeps only so many ways back
				lost.to = g.relocated(j.arrival, node)
				transitions = append(append(transitions, known...), lost)
			}
		}
		return transitions
	}
	for _, global := range g.graph.Globals {
		if global != j.component && (global.Parent == nil || global.Parent == j.component) {
			t.Edge = global.Global.Jump
			t.to = g.relocated(j.arrival, global, "", global.ID)
			transitions = append(transitions, t)
		}
	}
	return transitions
}
