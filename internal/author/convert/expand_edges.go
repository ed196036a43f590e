package convert

import (
	"cmp"
	"strconv"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// exits expands a node's edges. entry is its line in the layout table.
func (e *expander) exits(node, entry *document.Node) *document.Node {
	of := typeOf(node)
	node, written := e.moveShortKeys(node)
	for _, slot := range longSlots {
		edge := node.Get(slot.Long)
		switch id := entry.Get(slot.Long); {
		case isText(edge):
			edge = document.Object().With("to", edge)
		case isMap(edge):
		case id != nil:
			edge = document.Object().With("id", id)
		case needsSlot(of, slot):
			edge = document.Object()
		default:
			continue
		}
		name := cmp.Or(written[slot.Long], slot.Long)
		if name != slot.Long && slot.Kind == catalog.EdgeSuccess {
			name = "sent-" + name // next fills two slots, whose ids must differ
		}
		node = node.With(slot.Long, e.edge(fill(edge, "transition_condition", labelOf(slot)), entry, name))
	}
	if len(items(node, "edges")) > 0 && leavesByOutcome(of) {
		e.report(node.Field("edges").Pos, "Retell has no edges here; use on_error for a failure")
	}
	if global := node.Get("global_node_setting"); isMap(global) {
		node = node.With("global_node_setting", e.edges(typed(global), "go_back_conditions", entry, "back-"))
	}
	return e.edges(node, "edges", entry, "")
}

// moveShortKeys puts each short single edge in Retell's slots. written gives the
// short key that each of those was written as.
func (e *expander) moveShortKeys(node *document.Node) (_ *document.Node, written map[string]string) {
	written = map[string]string{}
	common := []catalog.Slot{catalog.Always, catalog.Else, catalog.Next, catalog.OnError}
	for _, short := range append(common, typeOf(node).OwnSlots()...) {
		edge := node.Get(short.Short)
		if short.Short == "" || edge == nil {
			continue
		}
		slots := slotsFor(node, short)
		if len(slots) == 0 {
			e.ours(node, short.Short, short.NotInRetell)
			continue
		}
		for _, slot := range slots {
			node = node.With(slot.Long, edge)
			written[slot.Long] = short.Short
		}
		node = node.Without(short.Short)
	}
	return node, written
}

func (e *expander) edges(in *document.Node, key string, entry *document.Node, prefix string) *document.Node {
	var long []*document.Node
	for _, edge := range items(in, key) {
		for _, expanded := range e.conditions(edge) {
			if isMap(expanded) {
				e.ourVariables(expanded, edge.Pos)
				expanded = e.edge(expanded, entry, prefix+strconv.Itoa(len(long)+1))
			}
			long = append(long, expanded)
		}
	}
	if long == nil {
		return in
	}
	return in.With(key, document.ListOf(long...))
}

// conditions returns the edges that Retell needs for one edge's condition.
func (e *expander) conditions(edge *document.Node) []*document.Node {
	if prompt := edge.Get("prompt"); prompt != nil {
		edge = replace(edge, "prompt", "transition_condition", typed(document.Texts("type", "prompt").With("prompt", prompt)))
	}
	if equations, joiner, err := condition.ParseEquations(edge.Get("equation").String()); err == nil {
		edge = replace(edge, "equation", "transition_condition", longGroup(condition.Group{Joiner: joiner, Equations: equations}))
	}
	source := edge.Get("when")
	if source == nil {
		return []*document.Node{edge}
	}
	var edges []*document.Node
	if when, err := condition.NewWhen(source.String()); err == nil {
		for _, group := range condition.Translate(when.Term()) {
			edges = append(edges, replace(edge, "when", "transition_condition", longGroup(group)).With(graph.WhenField, source))
		}
	}
	if edges == nil {
		e.report(source.Pos, "no equations of Retell's mean the same as this when; work the value out in a code node, and test that")
		return []*document.Node{edge}
	}
	return edges
}

func longGroup(group condition.Group) *document.Node {
	equations := document.ListOf()
	for _, equation := range group.Equations {
		long := document.Texts("left", equation.Left, "operator", equation.Operator)
		if !equation.Unary() {
			long = long.With("right", document.Text(equation.Right))
		}
		equations.Items = append(equations.Items, long)
	}
	return document.Texts("type", "equation", "operator", group.Joiner).With("equations", equations)
}

// edge expands what every edge has. name tells it from the node's other edges.
func (e *expander) edge(edge, entry *document.Node, name string) *document.Node {
	if target := edge.Get("to"); target != nil {
		edge = replace(edge, "to", "destination_node_id", target)
	}
	for _, label := range fields(entry.Get("labels"), edge.Get("id").String()) {
		edge = fill(edge, label.Key, label.Value)
	}
	edge = fill(edge, "id", document.Text(graph.MadeUpID+e.Node+"-"+name))
	return ordered(typed(edge), []string{"id", "transition_condition", "destination_node_id"})
}
