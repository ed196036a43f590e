package analysis

import (
	"fmt"
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/search"
)

// entered returns the nodes that have a way in which is not ruled out.
func (c *checker) entered(never map[search.Goal]bool) map[*graph.Node]bool {
	entered := map[*graph.Node]bool{}
	for _, goal := range c.space.Goals() {
		if goal.Edge != nil && !never[goal] {
			entered[goal.Edge.Target] = true
		}
	}
	return entered
}

// checkEdges reports what no call can do at a node that calls do enter.
func (c *checker) checkEdges(never map[search.Goal]bool) {
	entered := c.entered(never)
	for _, node := range c.graph.Nodes {
		authored := node.Global != nil && !node.Global.Flex
		if authored && never[search.Goal{Edge: node.Global.Jump}] && (node.Parent == nil || entered[node.Parent]) {
			code, why := c.whyNever(node, node.Global.Jump, never)
			c.warn(node, node.Global.Jump.Source.Pos, code, "%s is never taken: %s", describe(node.Global.Jump), why)
		}
		if !entered[node] {
			continue
		}
		if tool := node.Action; tool != nil && tool.Missing == "" && never[search.Goal{Node: node, Tool: tool}] {
			c.warn(node, document.Pos{}, codeNeverRuns, "%s fails on every call: %s", tool.Name, c.whyNeverRuns(tool))
		}
		for _, edge := range node.Exits() {
			// A way out for when all else fails is good practice, even where nothing else can.
			spare := edge.Kind == graph.EdgeElse && (node.Next == nil || node.WaitUntilHeard) && node.Always == nil && emptinessTest(node) == ""
			if code, why := c.whyNever(node, edge, never); why != "" && !spare && code != "" {
				c.warn(node, edge.Source.Pos, code, "%s is never taken: %s", describe(edge), why)
			}
		}
		c.checkVoicemailComesInTime(node)
	}
}

// checkVoicemailComesInTime is for a greeting that the call has left by the time a host can tell a machine from a person.
func (c *checker) checkVoicemailComesInTime(node *graph.Node) {
	if node.OnVoicemail == nil || node.Next == nil || node.WaitUntilHeard {
		return
	}
	if next := node.Next.Target; next.OnVoicemail == nil && !next.Is(catalog.Ends) {
		c.warn(node, node.OnVoicemail.Source.Pos, codeDeadEdge,
			"%s is not taken once the line is written, since next leads on at once; put it where the call waits too, or add wait_until_heard", describe(node.OnVoicemail))
	}
}

func (c *checker) whyNeverRuns(tool *graph.Tool) string {
	if tool.Missing != "" {
		return tool.Missing
	}
	if err := search.Refusal(tool); err != nil {
		return c.redact(err.Error())
	}
	return "a variable in its arguments or URL is never set by then; set it first, or list it under inputs"
}

func describe(edge *graph.Edge) string {
	switch edge.Kind {
	case graph.EdgeGlobal:
		return "the jump to global node " + edge.Target.Mention()
	case graph.EdgeBack:
		return "the go-back condition"
	case graph.EdgePrompt, graph.EdgeWhen, graph.EdgeEquation, graph.EdgeInward, graph.EdgeStart:
		return "the edge to " + edge.Target.Mention()
	default:
		return fmt.Sprintf("the %s edge to %s", edge.Kind, edge.Target.Mention())
	}
}

// whyNever explains an edge that no call takes, with a remedy. The code is
// empty where another finding has the cause.
func (c *checker) whyNever(node *graph.Node, edge *graph.Edge, never map[search.Goal]bool) (code, why string) {
	taken := func(other *graph.Edge) bool { return other != nil && other != edge && !never[search.Goal{Edge: other}] }
	tool := node.Action
	switch {
	case !never[search.Goal{Edge: edge}]:
		return "", ""
	case edge.Kind == graph.EdgeGlobal:
		return codeDeadEdge, "the model chooses a global node only after a turn that no always edge or condition has settled, and the flow has none"
	case edge.Kind == graph.EdgeError && !slices.ContainsFunc(node.AllTools(), (*graph.Tool).CanFail):
		if len(node.AllTools()) == 0 {
			return "", "the node runs no tool" // the loader has warned of it
		}
		return codeDeadEdge, "the node runs no tool that can fail; remove the edge"
	case edge.Kind == graph.EdgeBack && never[search.Goal{Edge: node.Global.Jump}]:
		return "", "no call jumps to this node"
	case tool != nil && never[search.Goal{Node: node, Tool: tool}]:
		return "", tool.Name + " fails on every call: " + c.whyNeverRuns(tool)
	case edge.Test != nil && !c.space.Possible(c.space.When(edge.Test, true)):
		return codeDeadEdge, "no values make its condition true; mend the condition"
	}
	for _, first := range []*graph.Edge{node.Next, node.Always, node.OnSuccess} {
		if taken(first) && (first != node.Always || node.Talks()) && (first != node.Next || !node.WaitUntilHeard) && edge.Kind != graph.EdgeError {
			return codeShadowed, fmt.Sprintf("%s is taken first, whatever happens; remove one of the two", describe(first))
		}
	}
	if why := c.shadow(node, edge); why != "" {
		return codeShadowed, why
	}
	if name := emptinessTest(node); name != "" && edge.Test == nil {
		return codeShadowed, fmt.Sprintf(`%s != "" is tried first, and also holds when %[1]s is not set; use exists there`, name)
	}
	if edge.Test != nil {
		return codeDeadEdge, fmt.Sprintf("on no path here can %s be the first condition to hold; see what sets its variables, or list them under inputs if the host does", edge.Condition)
	}
	return codeDeadEdge, "on every path here, another edge is taken first or the call ends; remove the edge"
}

// emptinessTest returns a variable that one of the node's edges compares with
// nothing, which authors take for a test that it is set.
func emptinessTest(node *graph.Node) (name string) {
	for _, edge := range node.Edges {
		if edge.Test == nil {
			continue
		}
		edge.Test.Term().Walk(func(t *condition.Term) {
			unequal := t.Op == "!=" || t.Op == condition.Equation && t.Text == "!="
			if name == "" && unequal && t.Args[0].Op == condition.Variable && t.Args[1].Op == condition.Text && t.Args[1].Text == "" {
				name = t.Args[0].Text
			}
		})
	}
	return name
}

// shadow names the conditions that are tried before an edge, if they leave it nothing.
func (c *checker) shadow(node *graph.Node, edge *graph.Edge) string {
	var own, earlier []search.Guard
	if edge.Test != nil {
		own = append(own, c.space.When(edge.Test, true))
	}
	for _, other := range node.Exits() {
		if other == edge && edge.Test != nil {
			break
		}
		if other.Test == nil || other.Kind == graph.EdgeBack && edge.Kind != graph.EdgeBack {
			continue
		}
		fails := c.space.When(other.Test, false)
		if !c.space.Possible(append(own, fails)...) {
			return fmt.Sprintf("it is shadowed by %s on line %d (%s), which is tried first; put the narrower condition first", describe(other), other.Source.Pos.Line, other.Condition)
		}
		earlier = append(earlier, fails)
	}
	if !c.space.Possible(append(own, earlier...)...) {
		return "it is shadowed by the conditions that are tried first, which between them cover every case; reorder or remove it"
	}
	return ""
}
