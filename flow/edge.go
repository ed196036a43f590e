package flow

import (
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// fixedEdge makes an edge with no condition. from is nil for one that can start anywhere.
func fixedEdge(kind string, from, to *graph.Node) *graph.Edge {
	edge := &graph.Edge{Way: graph.Way{Kind: kind, Key: to.ID + "#" + kind, To: to.ID}, Target: to}
	if from != nil {
		edge.From, edge.Key = from.ID, from.ID+"#"+kind
	}
	return edge
}

func (c *compiler) edges(node *graph.Node, in *scope) {
	firstUse := map[string]int{}
	for i, source := range c.Maps(node.Source, "edges") {
		edge, target := c.conditionalEdge(node, source, "", i), c.target(source, in, "an edge")
		if !wired(source) {
			c.Warnf(source.Pos, "unwired-edge", "an edge has no destination, so it is ignored")
		}
		if edge == nil || target == nil {
			continue
		}
		if line, repeated := firstUse[edge.ID]; repeated && edge.ID != "" && source.Get(graph.WhenField) == nil {
			c.Warnf(source.Pos, "duplicate-edge", "edge id %q is also used on line %d", edge.ID, line)
		}
		firstUse[edge.ID] = source.Pos.Line
		edge.Target, edge.To = target, target.ID
		node.Edges = append(node.Edges, edge)
	}
	node.Else = c.singleEdge(node, in, graph.EdgeElse, "else", "else_edge")
	node.Next = c.singleEdge(node, in, graph.EdgeNext, "next", "skip_response_edge")
	node.Always = c.singleEdge(node, in, graph.EdgeAlways, "always", "always_edge")
	node.OnError = c.singleEdge(node, in, graph.EdgeError, "on_error", "edge", "failed_edge")
	node.OnSuccess = c.singleEdge(node, in, graph.EdgeSuccess, "success_edge")
	c.warnUnwired(node)

	// Retell has no always_edge on a silent node. Files that have one as the only
	// way on mean "go on", and waiting for the caller would be dead air.
	silent := !node.Talks && node.Type != graph.PressDigit
	if silent && node.Source.Get("always_edge") != nil && len(node.Exits()) == 1 && node.Always != nil {
		node.Next, node.Always = node.Always, nil
	}
	if exits := node.Exits(); node.Type == graph.End && len(exits) > 0 {
		c.Warnf(exits[0].Source.Pos, "ignored", "an end node's edges are never taken")
		node.Edges, node.Else, node.Next, node.Always, node.OnError, node.OnSuccess = nil, nil, nil, nil, nil, nil
	}
	if node.OnError != nil && node.Action == nil && len(node.Tools) == 0 && !node.Talks && !c.Failed() {
		c.Warnf(node.OnError.Source.Pos, "ignored", "on_error is never taken, since this node has no tool")
	}
}

// warnUnwired reports single edges without a destination. Retell's editor gives
// most nodes an else_edge whether it is wanted or not, so that one is reported
// only where it would leave the caller in silence.
func (c *compiler) warnUnwired(node *graph.Node) {
	for _, key := range []string{"else_edge", "skip_response_edge", "always_edge", "edge", "failed_edge", "success_edge"} {
		source := node.Source.Get(key)
		if source == nil || source.Kind != document.Map || wired(source) {
			continue
		}
		switch {
		case key == "edge" || key == "failed_edge":
			c.Warnf(source.Pos, "unwired-edge", "the edge for a failure has no destination, so the call then stays here")
		case key != "else_edge":
			c.Warnf(source.Pos, "unwired-edge", "%s has no destination, so it is ignored", key)
		case node.Type == graph.Branch || !node.Talks && len(node.Exits()) == 0:
			c.Warnf(source.Pos, "unwired-edge", "else_edge has no destination, so the call stays here in silence when no edge matches")
		}
	}
}

func wired(edge *document.Node) bool {
	return edge.Get("to").String() != "" || edge.Get("destination_node_id").String() != ""
}

// singleEdge reads an edge that has a slot of its own, under any of the keys.
func (c *compiler) singleEdge(node *graph.Node, in *scope, kind string, keys ...string) *graph.Edge {
	var edge *graph.Edge
	var firstKey string
	for _, key := range keys {
		source := node.Source.Get(key)
		if of, known := nodeTypes[node.Type]; source == nil || known && !slices.Contains(of.fields, key) {
			continue
		}
		var target *graph.Node
		if source.Kind == document.Map {
			c.unknown(source, edgeFields)
			target = c.target(source, in, key)
		} else if c.Text(node.Source, key) != "" {
			target = c.findNode(source, in, key)
		}
		if target != nil && edge != nil {
			c.Errorf(source.Pos, "conflict", "give either %s or %s, not both", firstKey, key)
		} else if target != nil {
			edge, firstKey = fixedEdge(kind, node, target), key
			edge.Source, edge.ID = source, c.Text(source, "id")
			asWritten(edge)
		}
	}
	return edge
}

func (c *compiler) target(edge *document.Node, in *scope, what string) *graph.Node {
	for _, key := range []string{"to", "destination_node_id"} {
		if c.Text(edge, key) != "" {
			return c.findNode(edge.Get(key), in, what)
		}
	}
	return nil
}

func (c *compiler) findNode(id *document.Node, in *scope, what string) *graph.Node {
	node := in.nodes[id.Text]
	if node == nil {
		hint := c.Hint(id.Text, in.ids)
		if in.outer != nil && in.outer.nodes[id.Text] != nil {
			hint = " in this component; leave a component through an end node"
		}
		c.Errorf(id.Pos, "unknown-node", "%s leads to %q, which does not exist%s", what, id.Text, hint)
	}
	return node
}
