package scenario

import (
	"context"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A choice sets what a real model chose beside what the script says.
type choice struct {
	turn                 int
	node, scripted, made string
	words                string
	conditions           map[string]string
}

// tally returns one that has counted nothing yet.
func (c choice) tally(path string) Tally {
	return Tally{Scenario: path, Turn: c.turn, Node: c.node, Choice: c.scripted, Instead: map[string]int{}, Words: c.words, Conditions: c.conditions}
}

func (p *player) answerRequest(ctx context.Context, request *nodes.ModelRequest) (interpreter.Input, error) {
	if !p.scripted() {
		input := p.driver.Ask(ctx, p.options.Model, request)
		if input.Failure != "" {
			p.warn(p.script.turn.Pos, "model-failed", "the model failed: %s", input.Failure)
		}
		return input, nil
	}
	if p.script.pending {
		return interpreter.Input{}, drive.ErrLater
	}
	input, answered := p.scriptedAnswer(request)
	if !answered {
		return input, drive.ErrLater
	}
	if p.options.audit && input.Failure == "" {
		p.audit(ctx, request, &input.Reply)
	}
	return input, nil
}

// audit also has the model write the lines that the script leaves open, so
// that its later choices are made in a real conversation.
func (p *player) audit(ctx context.Context, request *nodes.ModelRequest, scripted *nodes.ModelReply) {
	open := scripted.Text != "" && scripted.Text == request.StandIn
	if !open && len(OfferOf(request)) == 0 {
		return
	}
	made, err := p.options.Model.Complete(ctx, request, nil)
	if err != nil {
		p.fail(p.script.turn.Pos, "model-failed", "the model failed: %v", err)
		return
	}
	if len(OfferOf(request)) > 0 {
		p.choices = append(p.choices, choice{
			turn: p.turn, node: request.Node, scripted: choiceOf(request, scripted), made: p.Session.Redact(choiceOf(request, &made)),
			words: p.callerWords(), conditions: conditionsOf(request),
		})
	}
	if open && strings.TrimSpace(made.Text) != "" {
		scripted.Text = made.Text
	}
}

func (p *player) callerWords() (words string) {
	for _, input := range p.script.turn.Inputs {
		if input.Kind == interpreter.InputUser || input.Kind == interpreter.InputKeypad {
			words = input.Text
		}
	}
	return p.Session.Redact(words)
}

// conditionsOf returns what the model is told of each edge and tool, by its name in a script.
func conditionsOf(request *nodes.ModelRequest) map[string]string {
	conditions := map[string]string{}
	for _, function := range OfferOf(request) {
		conditions[spelling(request, function)] = function.Description
	}
	return conditions
}

func choiceOf(request *nodes.ModelRequest, reply *nodes.ModelReply) string {
	var names []string
	for _, call := range reply.Calls {
		name := call.Name
		if function, offered := functionOf(request, call); offered {
			name = spelling(request, function)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	if len(names) == 0 {
		return goNone
	}
	return strings.Join(names, ", ")
}

func functionOf(request *nodes.ModelRequest, call nodes.FunctionCall) (nodes.Function, bool) {
	index := slices.IndexFunc(request.Functions, func(f nodes.Function) bool { return f.Name == call.Name })
	if index < 0 {
		return nodes.Function{}, false
	}
	return request.Functions[index], true
}
