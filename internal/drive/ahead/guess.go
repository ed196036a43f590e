package ahead

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/nodes"
)

// unknown stands for a value that only the model can give. It suits text and numbers alike.
const unknown = "7304918265"

const (
	maxValueGuesses = 12
	maxTestedNodes  = 12
)

// A guess is one reply that the model may give.
type guess struct {
	reply nodes.ModelReply
	// function is the one that it calls.
	function nodes.Function
	// weight is how likely it is before any call has been seen, beside the other guesses.
	weight float64
}

// guesses returns the replies that may lead to another question before any tool's result.
func guesses(p Point) (all []guess) {
	request := p.Request()
	switch request.Purpose {
	case nodes.PurposeExtract:
		return valueGuesses(p)
	case nodes.PurposeArguments:
		reply := calling(request.Functions[0].Name, "{}")
		reply.Unchecked = true
		return []guess{{reply, request.Functions[0], 1}}
	default:
	}
	for _, function := range request.Functions {
		if weight := weightOf(p, function); weight > 0 {
			reply := calling(function.Name, "{}")
			reply.Unchecked = true
			all = append(all, guess{reply, function, weight})
		}
	}
	return all
}

// weightOfSpeaking is that of a reply with no call. On entry to a node, it is the rule.
func weightOfSpeaking(request *nodes.ModelRequest) float64 {
	if mayLeave(request) {
		return 1
	}
	return 5
}

func weightOf(p Point, function nodes.Function) float64 {
	switch {
	case function.Tool != "": // of use only if the model must then write a line, such as a goodbye
		if line := p.Flow().ByID[p.Request().Node].Tool(function.Tool).Announce; line == nil || line.Static {
			return 0
		}
		return 0.5
	case function.Kind != nodes.FunctionGlobal:
		return 1
	case p.Flow().ByID[function.To].Global.Flex:
		return 0.1
	default:
		return 0.3
	}
}

// valueGuesses are that everything is found, that nothing is, and whatever a condition ahead looks for.
func valueGuesses(p Point) (all []guess) {
	function := p.Request().Functions[0]
	node := p.Flow().ByID[p.Request().Node]
	add := func(values *document.Node, weight float64) {
		reply := calling(function.Name, values.String())
		repeated := slices.ContainsFunc(all, func(g guess) bool { return g.reply.Calls[0].Arguments == reply.Calls[0].Arguments })
		if !repeated && len(all) < maxValueGuesses {
			all = append(all, guess{reply, function, weight})
		}
	}
	found := document.Object()
	parameters, _ := document.ParseJSON(function.Parameters) // the session wrote them
	for _, variable := range node.Action.Variables {
		found = found.With(variable.Name, document.Text(likelyValue(variable, parameters.Get("properties").Get(variable.Name))))
	}
	for _, test := range testsAhead(node) {
		add(withWanted(found, test), 1)
	}
	add(found, 1)
	add(nomodel.Blanks(function), 0.5)
	return all
}

// likelyValue takes the variable's schema in this request, which has the choices that a template gives now.
func likelyValue(variable graph.Variable, asked *document.Node) string {
	offered := cmp.Or(asked.Get("enum"), document.ListOf()).Items
	switch {
	case variable.Type == "boolean":
		return "true"
	case variable.Type == "enum" && variable.ChoicesFrom == nil:
		return variable.Choices[0]
	case len(offered) > 0:
		return offered[0].Text
	default:
		return unknown
	}
}

// testsAhead returns the conditions that may be tried before anybody speaks or a tool runs.
func testsAhead(from *graph.Node) (tests []*condition.Condition) {
	queue := []*graph.Node{from}
	for i := 0; i < min(len(queue), maxTestedNodes); i++ {
		for _, edge := range append(queue[i].Exits(), queue[i].Inward, queue[i].Outward) {
			if edge == nil || edge.Target == nil {
				continue
			}
			if edge.Test != nil {
				tests = append(tests, edge.Test)
			}
			if !edge.Target.Talks() && !slices.Contains(queue, edge.Target) {
				queue = append(queue, edge.Target)
			}
		}
	}
	return tests
}

// withWanted gives the variables among values what a condition compares them with.
func withWanted(values *document.Node, test *condition.Condition) *document.Node {
	test.Term().Walk(func(t *condition.Term) {
		isEquality := t.Op == "==" || t.Op == condition.Equation && t.Text == "=="
		if !isEquality || t.Args[0].Op != condition.Variable || values.Get(t.Args[0].Text) == nil {
			return
		}
		if wanted := t.Args[1]; wanted.Op == condition.Text || wanted.Op == condition.Number || wanted.Op == condition.Truth {
			values = values.With(t.Args[0].Text, document.Text(wanted.Text))
		}
	})
	return values
}

// showsUnknown reports whether a question holds a guessed value, so that the real one will differ.
func showsUnknown(request *nodes.ModelRequest) bool {
	text, _ := json.Marshal(request) // requests hold only valid JSON
	return strings.Contains(string(text), unknown)
}
