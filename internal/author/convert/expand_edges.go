package convert

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// requiredSlots must be there on Retell's nodes, wired or not.
var requiredSlots = map[graph.NodeType][]slot{
	graph.Branch: {elseSlot}, graph.Component: {elseSlot},
	graph.Transfer: {transferSlot}, graph.AgentSwap: {transferSlot}, graph.SMS: {sentSlot, unsentSlot},
}

var adviceForKey = map[string]string{
	"on_error": "test for a response variable that only a success sets",
	"next":     "remove the other edges, or make this one else",
	"always":   "lead to a conversation node that has it",
	"else":     "use on_error for a failure",
}

// exits expands a node's edges. entry is its line in the layout table.
func (e *expander) exits(node, entry *document.Node) *document.Node {
	of := typeOf(node)
	written := map[string]string{} // the short key that each slot was written as
	own := shortKeys(of)
	for _, short := range slices.Sorted(maps.Keys(adviceForKey)) {
		edge := node.Get(short)
		if edge == nil {
			continue
		}
		var targets []slot
		for _, single := range slots {
			// A message goes on whether or not it was sent, unless on_error says otherwise.
			sms := of == graph.SMS && short == "next" && (single == sentSlot || single == unsentSlot && node.Get("on_error") == nil) && !wiredAt(node, single)
			if single == own[short] || sms || (short == "next" || short == "else") && standsFor(node, short, single) && !wiredAt(node, single) {
				targets = append(targets, single)
			}
		}
		if len(targets) == 0 {
			e.ours(node, short, adviceForKey[short])
			continue
		}
		for _, single := range targets {
			node, written[single.long] = node.With(single.long, edge), short
		}
		node = without(node, short)
	}
	for _, single := range slots {
		edge := node.Get(single.long)
		switch id := entry.Get(single.long); {
		case isText(edge):
			edge = document.Object().With("to", edge)
		case isMap(edge):
		case id != nil:
			edge = document.Object().With("id", id)
		case slices.Contains(requiredSlots[of], single):
			edge = document.Object()
		default:
			continue
		}
		name := cmp.Or(written[single.long], single.long)
		if name != single.long && single == sentSlot {
			name = "sent-" + name
		}
		node = node.With(single.long, e.edge(fill(edge, "transition_condition", single.condition()), entry, name))
	}
	if edges := node.Field("edges"); len(items(node, "edges")) > 0 && (of == graph.SMS || own["on_error"] == transferSlot) {
		e.report(edges.Pos, "Retell has no edges here; use on_error for a failure")
	}
	if global := node.Get("global_node_setting"); isMap(global) {
		node = node.With("global_node_setting", e.edges(typed(global), "go_back_conditions", entry, "back-"))
	}
	return e.edges(node, "edges", entry, "")
}

func wiredAt(node *document.Node, single slot) bool {
	edge := node.Get(single.long)
	return isText(edge) || edge.Get("to") != nil || edge.Get("destination_node_id") != nil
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
	return in.With(key, list(long...))
}

// conditions returns the edges that Retell needs for one edge's condition.
func (e *expander) conditions(edge *document.Node) []*document.Node {
	if prompt := edge.Get("prompt"); prompt != nil {
		edge = replace(edge, "prompt", "transition_condition", typed(texts("type", "prompt").With("prompt", prompt)))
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
	equations := list()
	for _, equation := range group.Equations {
		long := texts("left", equation.Left, "operator", equation.Operator)
		if equation.Operator != "exists" && equation.Operator != "not_exist" {
			long = long.With("right", document.Text(equation.Right))
		}
		equations.Items = append(equations.Items, long)
	}
	return texts("type", "equation", "operator", group.Joiner).With("equations", equations)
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
