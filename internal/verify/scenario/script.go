package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A script plays the model for one turn. Each request takes the next step if
// that can answer it, and otherwise gets what a scenario with no steps gives.
type script struct {
	turn  *Turn
	steps []Step
	// passed holds the requests that could not take the next step.
	passed  []*nodes.ModelRequest
	wanted  map[string]bool // the variables that extractions asked for
	pending bool
}

func newScript(turn *Turn) script {
	return script{turn: turn, steps: turn.Steps, wanted: map[string]bool{}}
}

// next takes the next step if it answers the request.
func (s *script) next(g *graph.Graph, request *nodes.ModelRequest) (step Step, taken bool) {
	if len(s.steps) == 0 || !s.steps[0].answers(g, request) {
		s.passed = append(s.passed, request)
		return Step{}, false
	}
	step = s.steps[0]
	s.steps = s.steps[1:]
	s.passed = nil
	return step, true
}

func (s *Step) answers(g *graph.Graph, request *nodes.ModelRequest) bool {
	switch purpose := request.Purpose; {
	case s.chooses():
		_, offered := s.functions(request)
		return offered && (purpose == nodes.PurposeReply || purpose == nodes.PurposeChoose)
	case s.Pending || s.Fail != "":
		return true
	case s.Reply != nil:
		return purpose.Speaks() && (!s.forNode || !isFiller(g, request))
	case s.Args != nil:
		return purpose == nodes.PurposeArguments
	default:
		return purpose == nodes.PurposeExtract
	}
}

// isFiller tells the line said while a tool runs from a goodbye, a transfer's or a message for a machine.
func isFiller(g *graph.Graph, request *nodes.ModelRequest) bool {
	node := g.ByID[request.Node]
	return request.Purpose == nodes.PurposeAnnounce && len(node.AllTools()) > 0 && (node.Action == nil || !node.Action.EndsCall())
}

// functions returns what the step calls, and whether all of it is on offer.
func (s *Step) functions(request *nodes.ModelRequest) (called []nodes.Function, offered bool) {
	find := func(matches func(nodes.Function) bool) bool {
		index := slices.IndexFunc(request.Functions, matches)
		if index >= 0 {
			called = append(called, request.Functions[index])
		}
		return index >= 0
	}
	for _, name := range s.Calls {
		if !find(func(f nodes.Function) bool { return f.Tool != "" && f.Tool == name }) {
			return nil, false
		}
	}
	offered = s.Go == "" || s.Go == goNone ||
		find(func(f nodes.Function) bool { return f.Kind == nodes.FunctionBack && s.Go == goBack }) ||
		find(func(f nodes.Function) bool { return f.To == s.Go && f.Kind != nodes.FunctionBack }) ||
		find(func(f nodes.Function) bool { return f.Edge == s.Go || f.To == s.Go }) ||
		find(func(f nodes.Function) bool { return f.To != "" && ordinal(request, f) == s.Go })
	return called, offered
}

// ordinal names the nth way to one node as NODE#n, for edges that have no id of their own.
func ordinal(request *nodes.ModelRequest, function nodes.Function) string {
	count := 0
	for _, other := range request.Functions {
		if other.To == function.To {
			count++
		}
		if other.Name == function.Name {
			break
		}
	}
	return fmt.Sprintf("%s#%d", function.To, count)
}

// spelling returns the plainest value of go or call that picks the function.
func spelling(request *nodes.ModelRequest, function nodes.Function) string {
	if function.Kind == nodes.FunctionNone || function.Tool != "" {
		return cmp.Or(function.Tool, goNone)
	}
	for _, name := range []string{goBack, function.To, function.Edge} {
		if called, _ := (&Step{Go: name}).functions(request); len(called) == 1 && called[0].Name == function.Name {
			return name
		}
	}
	return ordinal(request, function)
}

// onlyEdge returns the prompt edge that an action node takes without being told.
func onlyEdge(g *graph.Graph, request *nodes.ModelRequest) string {
	node := g.ByID[request.Node]
	acts := node.Action != nil || node.Component != nil
	oneEdge := len(node.Edges) == 1 && node.Else == nil
	if request.Purpose != nodes.PurposeChoose || !acts || !oneEdge || request.Functions[0].Kind != nodes.FunctionEdge {
		return ""
	}
	return request.Functions[0].To
}

// scriptedAnswer reports false for a request that stays unanswered.
func (p *player) scriptedAnswer(request *nodes.ModelRequest) (interpreter.Input, bool) {
	step, taken := p.script.next(p.graph, request)
	if !taken {
		step.Go = onlyEdge(p.graph, request)
	}
	p.script.pending = step.Pending
	if step.Pending {
		return interpreter.Input{}, false
	}
	called, _ := step.functions(request)
	switch rest := p.script.steps; {
	case step.Fail != "" || len(called) > 0:
	case request.Purpose == nodes.PurposeChoose:
		called = request.Functions[len(request.Functions)-1:]
	case !request.Purpose.Speaks():
		called = request.Functions
	case step.Reply != nil:
	case taken && len(rest) > 0 && rest[0].Reply != nil && !rest[0].chooses() && rest[0].Fail == "":
		step, _ = p.script.next(p.graph, request) // a model that stays says so by replying
	default:
		step.Reply = &request.StandIn
	}
	input := interpreter.Input{Kind: interpreter.InputModel, Failure: step.Fail}
	if step.Reply != nil {
		input.Reply.Text = *step.Reply
	}
	for i, function := range called {
		earlier := 0
		for _, other := range called[:i] {
			if other.Name == function.Name {
				earlier++
			}
		}
		arguments := p.arguments(request, function, &step, earlier)
		input.Reply.Unchecked = input.Reply.Unchecked || arguments == nil
		input.Reply.Calls = append(input.Reply.Calls, nodes.FunctionCall{Name: function.Name, Arguments: cmp.Or(arguments, document.Object()).String()})
	}
	return input, true
}

// arguments returns what the model writes for a function, or nil if the script does not say.
func (p *player) arguments(request *nodes.ModelRequest, function nodes.Function, step *Step, earlier int) *document.Node {
	parameters, _ := document.ParseJSON(function.Parameters)
	if function.Kind == nodes.FunctionTool {
		if given := cmp.Or(step.Args, p.mockedArguments(request.Node, function.Tool, parameters, earlier)); given != nil {
			return schema.Convert(parameters, given)
		}
		return nil
	}
	for _, name := range propertiesOf(function.Parameters) {
		p.script.wanted[name] = true
	}
	values := cmp.Or(step.Extract, p.script.turn.Extract)
	if values == nil || function.Kind == nodes.FunctionNone {
		return nil
	}
	values = values.Only(propertiesOf(function.Parameters)...)
	if len(values.Fields) == 0 {
		return nil
	}
	return schema.Convert(parameters, values)
}

func propertiesOf(parameters json.RawMessage) (names []string) {
	parsed, _ := document.ParseJSON(parameters)
	for _, field := range cmp.Or(parsed.Get("properties"), document.Object()).Fields {
		names = append(names, field.Key)
	}
	return names
}

// checkScriptUsed fails a choice that no request could take. That goes before any
// failure which followed from passing it over.
func (p *player) checkScriptUsed() {
	s, later := &p.script, p.Failures
	p.Failures = nil
	defer func() { p.Failures = append(p.Failures, later...) }()
	choices := slices.DeleteFunc(slices.Clone(s.passed), func(request *nodes.ModelRequest) bool { return len(OfferOf(request)) == 0 })
	if later != nil && len(choices) == 0 {
		return
	}
	for i, step := range s.steps {
		switch {
		case step.chooses() && step.Go != goNone && i == 0:
			p.failChoice(step, choices)
			return
		case later != nil:
			return
		case step.chooses() && step.Go != goNone || step.Fail != "" || step.Pending:
			p.fail(step.Pos, "unused-step", "this step is unused: no request to the model was left for it, or for the step before it")
			return
		case step.Reply != nil && step.forNode:
			p.warn(step.Pos, "unused-step", "this reply is unused: no prompt node spoke in this turn; a tool's filler takes its words from steps")
		case step.Go != goNone:
			p.warn(step.Pos, "unused-step", "this step is unused: the model was not asked for it")
		}
	}
	for _, field := range cmp.Or(s.turn.Extract, document.Object()).Fields {
		if !s.wanted[field.Key] && later == nil {
			p.warn(field.Pos, "unused-step", "nothing extracted %q in this turn%s", field.Key, spell.Hint(field.Key, slices.Sorted(maps.Keys(s.wanted))))
		}
	}
}

// OfferOf returns the edges and tools that a request lets the model choose among.
func OfferOf(request *nodes.ModelRequest) []nodes.Function {
	if request.Purpose != nodes.PurposeReply && request.Purpose != nodes.PurposeChoose {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(request.Functions), func(f nodes.Function) bool { return f.Kind == nodes.FunctionNone })
}

func (p *player) failChoice(step Step, passed []*nodes.ModelRequest) {
	chosen := cmp.Or(step.Go, strings.Join(step.Calls, ", "))
	if len(passed) == 0 {
		p.fail(step.Pos, "not-on-offer", "%q was not on offer: the model had no edge or tool to choose, and the call is at %q", chosen, p.Session.Node())
		return
	}
	var names, places []string
	for _, request := range passed {
		var possible []string
		for _, function := range OfferOf(request) {
			name, key := spelling(request, function), "go: "
			if function.Tool != "" {
				key = "call: "
			} else if function.Kind == nodes.FunctionEdge && !slices.Contains(p.Offered, name) {
				p.Offered = append(p.Offered, name)
			}
			names, possible = append(names, name), append(possible, key+name)
		}
		places = append(places, fmt.Sprintf("at %q the model could choose %s or go: %s", request.Node, strings.Join(possible, ", "), goNone))
	}
	p.fail(step.Pos, "not-on-offer", "%q was not on offer; %s%s", chosen, strings.Join(slices.Compact(places), "; "), spell.Hint(chosen, names))
}
