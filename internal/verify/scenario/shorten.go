package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// An answer is a request of a real call, and the step that answers it the same way.
type answer struct {
	request *nodes.ModelRequest
	step    Step
	// implied says that the request gets this answer from no step too.
	implied bool
	// wanted are the variables that the model was asked for.
	wanted []string
}

func answerOf(g *graph.Graph, request *nodes.ModelRequest, input interpreter.Input, output interpreter.Output) answer {
	a := answer{request: request, step: Step{Fail: input.Failure}}
	step, text := &a.step, strings.TrimSpace(input.Reply.Text)
	var arguments *document.Node
	refused := false
	for _, call := range input.Reply.Calls {
		function, offered := functionOf(request, call)
		given, err := document.ParseJSON([]byte(call.Arguments))
		if err != nil || given.Kind != document.Map {
			given = document.Object()
		}
		switch {
		case !offered || input.Failure != "" || function.Kind == nodes.FunctionNone || function.Tool == "" && step.Go != "":
			continue
		case function.Tool == "":
			step.Go = spelling(request, function)
		case len(OfferOf(request)) > 0:
			step.Calls = append(step.Calls, function.Tool)
		}
		if function.Kind == nodes.FunctionTool {
			arguments = given
			refused = !input.Reply.Unchecked && schema.Validate(function.Parameters, given, false) != nil
			continue
		}
		a.wanted = append(a.wanted, propertiesOf(function.Parameters)...)
		for _, field := range given.Only(a.wanted...).Fields {
			step.Extract = step.Extract.With(field.Key, field.Value)
		}
	}
	// A call that left the session has its arguments in its mock.
	sent := slices.ContainsFunc(output.Effects, func(effect interpreter.Effect) bool { return effect.Call != nil })
	if !sent && arguments != nil && (len(arguments.Fields) > 0 || refused) && len(step.Calls) <= 1 {
		step.Args = arguments
	}
	switch {
	case request.Purpose.Speaks() && (text != "" || !step.chooses() && step.Fail == ""):
		step.Reply, step.forNode = &text, !isFiller(g, request)
		a.implied = text == strings.TrimSpace(request.StandIn) && !step.chooses() && step.Fail == ""
	case step.Fail != "" || step.chooses():
	case request.Purpose == nodes.PurposeChoose:
		step.Go, a.implied = goNone, onlyEdge(g, request) == ""
	case request.Purpose == nodes.PurposeArguments:
		a.implied = step.Args == nil
		step.Args = cmp.Or(step.Args, arguments, document.Object())
	default:
		step.Extract = cmp.Or(step.Extract, document.Object())
	}
	return a
}

// shorten returns a turn's extract and the steps that it cannot do without.
func shorten(g *graph.Graph, answers []answer) (extract *document.Node, steps []Step) {
	extract, shared := sharedExtract(answers)
	for _, a := range slices.Backward(answers) {
		a.implied = a.implied || shared && a.request.Purpose == nodes.PurposeExtract && a.step.Extract != nil
		if a.implied {
			// Whether the next step ends up in steps is not known yet, and there it answers more.
			if len(steps) == 0 || !answersInSteps(g, steps[len(steps)-1], a.request) {
				continue
			}
		} else if shared {
			a.step.Extract = nil
		}
		steps = append(steps, a.step)
	}
	slices.Reverse(steps)
	return extract, steps
}

func answersInSteps(g *graph.Graph, step Step, request *nodes.ModelRequest) bool {
	step.forNode = false
	return step.answers(g, request)
}

// sharedExtract returns values that serve every extraction of the turn, if there are such.
func sharedExtract(answers []answer) (values *document.Node, shared bool) {
	for _, a := range answers {
		for _, field := range cmp.Or(a.step.Extract, document.Object()).Fields {
			values = values.With(field.Key, field.Value)
		}
	}
	for _, a := range answers {
		if !sameJSON(cmp.Or(values, document.Object()).Only(a.wanted...), cmp.Or(a.step.Extract, document.Object()), true) {
			return nil, false
		}
	}
	return values, true
}
