package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
)

var slotKeys = catalog.SlotKeys()

func (d *describer) exits(r *reading, node *graph.Node) {
	r.skip("edges")
	r.add(d.conditionalEdges("edges", node.Edges))
	for _, kind := range catalog.SlotKinds {
		r.skip(slotKeys[kind]...)
		if edge := *node.Slot(kind); edge != nil {
			r.add(d.reference(kind, edge.Target), d.readEdge(kind+"_edge", edge).rest(nil))
		}
	}
}

// readEdge leaves only the fields that the compiled edge does not hold.
func (d *describer) readEdge(key string, edge *graph.Edge) *reading {
	r := read(key, edge.Source)
	r.skip(edgeLabels...)
	if d.graph.PromptAgent {
		r.skip("destination_state_name", "description", "parameters")
		return r
	}
	r.skip("to", "destination_node_id", "prompt", "when", "equation")
	long := read("transition_condition", r.take("transition_condition"))
	long.skip("type", "prompt", "operator")
	for i, source := range itemsOf(long.take("equations")) {
		equation := read("equations["+place(i)+"]", source)
		equation.skip("left", "operator", "right")
		long.addUnlessImplied(equation.rest(nil))
	}
	r.addUnlessImplied(long.rest(nil))
	return r
}

func (d *describer) conditionalEdges(key string, edges []*graph.Edge) *part {
	described := group(collection, key)
	for len(edges) > 0 {
		test, count := conditionOf(edges)
		edge := edges[0]
		r := d.readEdge("", edge)
		r.add(test, d.reference("to", edge.Target))
		if d.graph.PromptAgent {
			r.add(parameters(edge.Source.Get("parameters"), false))
		}
		r.edges = edges[:count]
		r.distinct = true
		r.aliases = []string{edge.ID, test.meaning, ""}
		if edge.Target != nil {
			r.aliases[2] = d.reference("", edge.Target).meaning
			r.caption = "to " + edge.Target.Name
		}
		described.add(r.rest(nil).named(cmp.Or(edge.ID, place(len(described.children)))))
		edges = edges[count:]
	}
	return described
}

// conditionOf describes the condition of the first edge, and says how many edges it takes up.
func conditionOf(edges []*graph.Edge) (test *part, count int) {
	edge := edges[0]
	if edge.Test == nil {
		test = cmp.Or(prose("condition", edge.Prompt.Source()), exactly("condition", ""))
		test.meaning = "prompt " + test.meaning
		return test.named("prompt"), 1
	}
	written, name := edge.Test, "equation"
	count = 1
	if when, run := convertedWhen(edges); when != nil {
		written, count = when, run
	}
	if written != edge.Test || edge.Source.Get("when") != nil {
		name = "when"
	}
	test = exactly("condition", written.String())
	test.meaning = meaningOf(written.Term())
	return test.named(name), count
}

// convertedWhen returns the when that convert made the first edges from, if they still say what it does.
func convertedWhen(edges []*graph.Edge) (when *condition.Condition, count int) {
	source := edges[0].Source.Get(graph.WhenField)
	if source == nil {
		return nil, 0
	}
	when, err := condition.NewWhen(source.String())
	if err != nil {
		return nil, 0
	}
	groups := condition.Translate(when.Term())
	if len(groups) == 0 || len(groups) > len(edges) {
		return nil, 0
	}
	for i, equations := range groups {
		if edges[i].Test == nil || edges[i].Test.String() != equations.String() || edges[i].Target != edges[0].Target {
			return nil, 0
		}
	}
	return when, len(groups)
}

// meaningOf spells a condition as equations where it can, so that a when equals its conversion.
func meaningOf(term *condition.Term) string {
	groups := condition.Translate(term)
	if groups == nil {
		return sortedTerm(term)
	}
	cases := &condition.Term{Op: condition.Any}
	for _, equations := range groups {
		joined := &condition.Term{Op: equations.Joiner}
		for _, equation := range equations.Equations {
			test, err := condition.NewEquation(equation)
			if err != nil {
				return sortedTerm(term)
			}
			joined.Args = append(joined.Args, test.Term())
		}
		cases.Args = append(cases.Args, joined)
	}
	return sortedTerm(cases)
}

// sortedTerm spells a term the same whatever the order and the brackets of what && and || join.
func sortedTerm(term *condition.Term) string {
	if term.Op == condition.Not {
		return "!" + sortedTerm(term.Args[0])
	}
	if term.Op != condition.All && term.Op != condition.Any {
		return term.String()
	}
	operands := slices.Compact(slices.Sorted(slices.Values(operandsOf(term.Op, term))))
	if len(operands) == 1 {
		return operands[0]
	}
	return term.Op + "(" + strings.Join(operands, ", ") + ")"
}

func operandsOf(joiner string, term *condition.Term) (operands []string) {
	if term.Op != joiner {
		return []string{sortedTerm(term)}
	}
	for _, arg := range term.Args {
		operands = append(operands, operandsOf(joiner, arg)...)
	}
	return operands
}

// outcomes returns where a node that neither waits nor tests anything goes after a
// success and after a failure. Several sets of single edges can say the same.
func (d *describer) outcomes(node *graph.Node) (targets [2]string, fixed bool) {
	waits := node.Talks() || node.Is(catalog.Listens) || node.Always != nil
	tests := len(node.Edges) > 0 || node.Global != nil && len(node.Global.Back) > 0
	action := node.Action
	if waits || tests || action != nil && action.InBackground() && node.OnError != nil {
		return targets, false
	}
	success, failure := cmp.Or(node.OnSuccess, node.Next, node.Else), cmp.Or(node.OnError, node.Next, node.Else)
	switch {
	case action == nil || !action.CanFail() && action.Missing == "":
		failure = nil
	case action.EndsCall():
		success = nil
	}
	for i, edge := range []*graph.Edge{success, failure} {
		if edge != nil {
			targets[i] = d.reference("", edge.Target).meaning
		}
	}
	return targets, true
}
