package flow

import (
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

func (c *compiler) edges(node *graph.Node) {
	firstUse := map[string]int{}
	for i, source := range c.Maps(node.Source, "edges") {
		edge := c.conditionalEdge(node, source, "", i)
		target := c.target(source, "an edge")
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
	for _, kind := range catalog.SlotKinds {
		*node.Slot(kind) = c.singleEdge(node, kind)
	}
	c.warnUnwired(node)

	// Retell has no always_edge on a silent node. Files that have one as the only
	// way on mean "go on", and waiting for the caller would be dead air.
	silent := !node.Talks() && !node.Is(catalog.Listens)
	if silent && node.Source.Get(catalog.Always.Long) != nil && len(node.Exits()) == 1 && node.Always != nil {
		node.Next, node.Always = node.Always, nil
	}
	if exits := node.Exits(); node.Is(catalog.Ends) && len(exits) > 0 {
		c.Warnf(exits[0].Source.Pos, "ignored", "an end node's edges are never taken")
		node.Edges = nil
		for _, kind := range catalog.SlotKinds {
			*node.Slot(kind) = nil
		}
	}
	if node.OnError != nil && node.Action == nil && len(node.Tools) == 0 && !node.Talks() && !c.Failed() {
		c.Warnf(node.OnError.Source.Pos, "ignored", "on_error is never taken, since this node has no tool")
	}
}

var longSlots = catalog.LongSlots()

// warnUnwired reports single edges without a destination. Retell's editor gives
// most nodes an else_edge whether it is wanted or not, so that one is reported
// only where it would leave the caller in silence.
func (c *compiler) warnUnwired(node *graph.Node) {
	for _, slot := range longSlots {
		source := node.Source.Get(slot.Long)
		if source == nil || source.Kind != document.Map || wired(source) {
			continue
		}
		switch {
		case slot.Kind == graph.EdgeError:
			c.Warnf(source.Pos, "unwired-edge", "the edge for a failure has no destination, so the call then stays here")
		case slot.Kind != graph.EdgeElse:
			c.Warnf(source.Pos, "unwired-edge", "%s has no destination, so it is ignored", slot.Long)
		case node.Is(catalog.Decides) || !node.Talks() && len(node.Exits()) == 0:
			c.Warnf(source.Pos, "unwired-edge", "else_edge has no destination, so the call stays here in silence when no edge matches")
		}
	}
}

func wired(edge *document.Node) bool {
	return edge.Get("to").String() != "" || edge.Get("destination_node_id").String() != ""
}

var slotKeys = catalog.SlotKeys()

// singleEdge reads the edge of a kind that has a slot of its own, under any of its keys.
func (c *compiler) singleEdge(node *graph.Node, kind string) *graph.Edge {
	var edge *graph.Edge
	var firstKey string
	for _, key := range slotKeys[kind] {
		source := node.Source.Get(key)
		if source == nil || !hasKey(node.Type, key) {
			continue
		}
		var target *graph.Node
		if source.Kind == document.Map {
			c.WarnUnknown(source, edgeFields)
			target = c.target(source, key)
		} else if c.Text(node.Source, key) != "" {
			target = c.findNode(source, key)
		}
		if target != nil && edge != nil {
			c.Errorf(source.Pos, "conflict", "give either %s or %s, not both", firstKey, key)
		} else if target != nil {
			edge, firstKey = graph.FixedEdge(kind, node, target), key
			edge.Source = source
			edge.ID = c.Text(source, "id")
			asWritten(edge)
		}
	}
	return edge
}

// hasKey lets a node of an unknown type have any, so that its edges are still checked.
func hasKey(of *catalog.NodeType, key string) bool {
	keys, known := knownKeys[of]
	return !known || slices.Contains(keys, key)
}

func (c *compiler) target(edge *document.Node, what string) *graph.Node {
	for _, key := range []string{"to", "destination_node_id"} {
		if c.Text(edge, key) != "" {
			return c.findNode(edge.Get(key), what)
		}
	}
	return nil
}

func (c *compiler) findNode(id *document.Node, what string) *graph.Node {
	in := c.Scope
	node := in.Nodes[id.Text]
	if node == nil {
		hint := c.Hint(id.Text, in.NodeIDs)
		if in.Outer != nil && in.Outer.Nodes[id.Text] != nil {
			hint = " in this component; leave a component through an end node"
		}
		c.Errorf(id.Pos, "unknown-node", "%s leads to %q, which does not exist%s", what, id.Text, hint)
	}
	return node
}
