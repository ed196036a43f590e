package retell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
)

// maxValue is how many characters of a variable's value a reason quotes.
const maxValue = 80

// diverge notes that the flow does something else than the call. taken is its edge, if it moves.
func (w *follower) diverge(taken *interpreter.Edge, instead string) {
	redact := w.driver.Session.Redact
	d := &record.Divergence{Turn: w.turns, Call: "stays, and answers the caller", Flow: redact(instead), Why: redact(w.why(taken))}
	if next := w.next(); next != nil && (taken == nil || w.node == nil || !w.callStayed()) {
		d.Call = "goes to " + next.node.String()
	} else if next != nil {
		d.Call = "stays, and later goes to " + next.node.String()
	}
	if w.node != nil {
		d.Node = w.node.ID
		if ref := refOf(w.node); ref.name != ref.id {
			d.Name = ref.name
		}
		if global := w.node.Global; global != nil && global.Flex {
			w.note("in flex mode Retell's model moves more freely than callflow's, so this call may not show a change")
		}
	}
	w.Divergence = d
}

func describeEdge(to *graph.Node, edge *interpreter.Edge) string {
	return fmt.Sprintf("%s (%s)", refOf(to), cmp.Or(oneLine(edge.Condition), edge.Kind))
}

// why says what keeps the flow from the call's next node, and what takes it elsewhere.
func (w *follower) why(taken *interpreter.Edge) string {
	if w.node == nil {
		return "the flow starts at another node"
	}
	var reasons []string
	if w.tools.refusal != "" {
		reasons = append(reasons, w.tools.refusal)
	}
	if next := w.next(); next != nil {
		reasons = append(reasons, w.whyNot(next.node, taken)...)
	}
	if taken != nil {
		index := slices.IndexFunc(w.watch.tests, func(t test) bool { return t.held && t.edge.Key == taken.Key })
		if index >= 0 {
			reasons = append(reasons, w.outcome(w.watch.tests[index]))
		} else if w.next() == nil || w.callStayed() {
			reasons = append(reasons, fmt.Sprintf("the %s edge leaves no way to stay", taken.Kind))
		}
	}
	return strings.Join(reasons, "; ")
}

func (w *follower) whyNot(target ref, taken *interpreter.Edge) (reasons []string) {
	if !w.has(target) {
		return []string{"the flow has no node " + target.String()}
	}
	ways := slices.DeleteFunc(w.node.Exits(), func(edge *graph.Edge) bool { return !w.edgeLeadsTo(edge, target) })
	for _, t := range w.watch.tests {
		if outcome := w.outcome(t); !t.held && w.edgeLeadsTo(t.edge, target) && !slices.Contains(reasons, outcome) {
			reasons = append(reasons, outcome)
		}
	}
	isGlobal := slices.ContainsFunc(w.nodes[target], func(node *graph.Node) bool { return node.Global != nil })
	switch {
	case len(reasons) > 0:
		return reasons
	case len(ways) == 0 && !isGlobal:
		return []string{fmt.Sprintf("no edge leads from %s to %s", refOf(w.node), target)}
	case taken != nil && taken.Kind != graph.EdgeElse:
		return []string{fmt.Sprintf("the %s edge comes before the way to %s", taken.Kind, target)}
	case w.driver.Session.Ended() != "" && taken == nil:
		return []string{"the flow ends before it tries the way to " + target.String()}
	case w.node.Talks() && !w.stay.heard:
		return []string{"the call moved on with no turn of the caller, and this node waits for one"}
	case len(ways) == 0:
		return []string{fmt.Sprintf("the global node %s is not on offer: that takes a turn of the caller with no tool since, and no cool-down", target)}
	default:
		return []string{fmt.Sprintf("the %s edge to %s does not apply", ways[0].Kind, target)}
	}
}

// outcome says how a condition came out, and on which values.
func (w *follower) outcome(t test) string {
	verdict := oneLine(t.edge.Condition) + " does not hold"
	if t.held {
		verdict = oneLine(t.edge.Condition) + " holds"
	}
	var values []string
	for _, r := range t.reads {
		values = append(values, w.describeRead(r))
	}
	if len(values) == 0 {
		return verdict
	}
	return verdict + ", as " + strings.Join(values, " and ")
}

func (w *follower) describeRead(r read) string {
	name := golden.Text(r.name)
	if _, collected := w.log.call.Collected[r.name]; !r.set && collected {
		return name + " is not set (the call set it at some point)"
	}
	if !r.set {
		return name + " is not set"
	}
	// A secret too short to be found in text is known by its name.
	if w.driver.Session.Variables()[r.name] == variables.Mask {
		return name + " is " + variables.Mask
	}
	value := []rune(w.driver.Session.Redact(r.value))
	if len(value) > maxValue {
		value = append(value[:maxValue], '…')
	}
	return fmt.Sprintf("%s is %q", name, string(value))
}
