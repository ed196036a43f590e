package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/globals"
	"github.com/callflow/callflow/internal/doc"
	"github.com/callflow/callflow/internal/graph"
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
		if edge == nil || target == nil {
			continue
		}
		if line, repeated := firstUse[edge.ID]; repeated && edge.ID != "" {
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
	if node.OnError != nil && node.Talks && node.Source.Get("on_error") == nil {
		node.OnError = nil // an unknown field on this type, and reported as such
	}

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
}

// singleEdge reads an edge that has a slot of its own, under any of the keys.
func (c *compiler) singleEdge(node *graph.Node, in *scope, kind string, keys ...string) *graph.Edge {
	var edge *graph.Edge
	var firstKey string
	for _, key := range keys {
		source := node.Source.Get(key)
		if source == nil {
			continue
		}
		var target *graph.Node
		if source.Kind == doc.Map {
			target = c.target(source, in, key)
		} else if c.Text(node.Source, key) != "" {
			target = c.findNode(source, in, key)
		}
		if target != nil && edge != nil {
			c.Errorf(source.Pos, "conflict", "give either %s or %s, not both", firstKey, key)
		} else if target != nil {
			edge, firstKey = fixedEdge(kind, node, target), key
			edge.Source, edge.ID = source, c.Text(source, "id")
		}
	}
	return edge
}

func (c *compiler) target(edge *doc.Node, in *scope, what string) *graph.Node {
	for _, key := range []string{"to", "destination_node_id"} {
		if c.Text(edge, key) != "" {
			return c.findNode(edge.Get(key), in, what)
		}
	}
	c.Warnf(edge.Pos, "unwired-edge", "%s leads nowhere, so it is ignored", what)
	return nil
}

func (c *compiler) findNode(id *doc.Node, in *scope, what string) *graph.Node {
	node := in.nodes[id.Text]
	if node == nil {
		c.Errorf(id.Pos, "unknown-node", "%s leads to %q, which does not exist%s", what, id.Text, c.Hint(id.Text, in.ids))
	}
	return node
}

// conditionalEdge reads an edge's condition. It returns nil if there is none to use.
func (c *compiler) conditionalEdge(node *graph.Node, source *doc.Node, list string, index int) *graph.Edge {
	c.Unknown(source, edgeFields, c.Warnf)
	edge := &graph.Edge{Source: source, Way: graph.Way{
		Kind: graph.EdgePrompt, Key: node.ID + "#" + list + strconv.Itoa(index+1), ID: c.Text(source, "id"), From: node.ID,
	}}
	given := slices.DeleteFunc([]string{"when", "prompt", "transition_condition"}, func(key string) bool { return source.Get(key) == nil })
	long := source.Get("transition_condition")
	switch {
	case len(given) > 1:
		c.Errorf(source.Field(given[1]).Pos, "conflict", "give an edge either %s or %s, not both", given[0], given[1])
		return nil
	case len(given) == 0 && source.Get("condition").String() != "":
		edge.Prompt = c.template(source, "condition") // older exports
	case len(given) == 0 && hasAny(source, "to", "destination_node_id"):
		c.Errorf(source.Pos, "missing-field", "an edge needs a condition: prompt, when or transition_condition; for a way with none, use else, next or always")
		return nil
	case long == nil && source.Get("when") != nil:
		test, err := globals.NewWhen(c.Text(source, "when"))
		if err != nil {
			c.Errorf(source.Get("when").Pos, "bad-condition", "the condition does not compile: %v", err)
			return nil
		}
		edge.Kind, edge.Test = graph.EdgeWhen, test
	case long == nil:
		edge.Prompt = c.template(source, "prompt")
	case !c.Expect(long, doc.Map, "transition_condition"):
		return nil
	case c.OneOf(long, "type", "prompt", "equation") == "equation" || long.Get("type") == nil && long.Get("equations") != nil:
		edge.Kind, edge.Test = graph.EdgeEquation, c.equations(long)
	default:
		edge.Prompt = c.template(long, "prompt")
	}
	if edge.Test != nil {
		edge.Condition = edge.Test.String()
	} else if edge.Prompt == nil {
		c.Warnf(source.Pos, "empty-condition", "an edge's prompt is empty, so the model has nothing to judge it by")
	}
	return edge
}

func (c *compiler) equations(condition *doc.Node) *globals.Condition {
	var tests []*globals.Condition
	equations := c.List(condition, "equations")
	if len(equations) == 0 {
		c.Warnf(condition.Pos, "empty-condition", "an edge has no equations, so it is never taken")
	}
	for _, equation := range equations {
		if equation.Kind != doc.Map {
			c.Errorf(equation.Pos, "bad-condition", `an equation is %v; write it as {"left": "{{name}}", "operator": "==", "right": "value"}`, equation.Kind)
			continue
		}
		operator := strings.ToLower(strings.TrimSpace(c.Text(equation, "operator")))
		test, err := globals.NewEquation(c.Text(equation, "left"), operator, c.Text(equation, "right"))
		if err != nil {
			c.Errorf(cmp.Or(equation.Get("operator"), equation).Pos, "bad-condition", "%v", err)
			continue
		}
		tests = append(tests, test)
	}
	return globals.Join(c.OneOf(condition, "operator", "&&", "||") != "||", tests)
}
