// Package latency counts the model requests that a caller waits for. It plays each
// different turn of a flow's generated scenarios, with the script for a model.
package latency

import (
	"context"
	"fmt"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A Turn is the opening of a call or one thing that the caller says, and all that follows until the agent listens.
type Turn struct {
	before  *interpreter.Session
	input   interpreter.Input
	script  script
	results []nodes.ToolResult
	// route tells it from other turns: its edges, and the outcomes of its tools.
	route string
	// course is the same by nodes, since either of two edges may lead to one.
	course string
}

// Turns returns each different turn of the scenarios that `callflow gen` writes.
func Turns(ctx context.Context, f *flow.Flow, options analysis.Options) ([]*Turn, error) {
	suite, err := analysis.Generate(ctx, f, "flow", options)
	if err != nil {
		return nil, err
	}
	var turns []*Turn
	seen := map[string]bool{}
	for _, test := range suite.Tests {
		parsed, err := scenario.Parse(test.Name, test.Scenario)
		if err != nil {
			return nil, err
		}
		played, err := split(f, scenario.Play(ctx, f, parsed, scenario.Options{}))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", test.Name, err)
		}
		for _, turn := range played {
			if !seen[turn.route] && !turn.isReminder() {
				seen[turn.route] = true
				turns = append(turns, turn)
			}
		}
	}
	return turns, nil
}

// isReminder reports whether the agent only prompts a silent caller, who waits for nothing.
func (t *Turn) isReminder() bool {
	return len(t.script) > 0 && t.script[0].request.Purpose == nodes.PurposeRemind
}

// split plays a call again, and notes for each turn where it began and what was asked.
func split(f *flow.Flow, call *scenario.Result) (turns []*Turn, err error) {
	session, err := interpreter.NewSession(f, call.Options)
	if err != nil {
		return nil, err
	}
	driver := drive.Driver{Session: session}
	var turn *Turn
	for _, in := range call.Inputs {
		switch in.Kind {
		case interpreter.InputModel:
			request := drive.Request(driver.Waiting())
			in.Reply = withArguments(request, in.Reply)
			turn.script = append(turn.script, exchange{request, in.Reply})
		case interpreter.InputTool:
			turn.results = append(turn.results, in.Result)
		default:
			turn = &Turn{before: session.Clone(), input: in, route: string(in.Kind) + " " + session.Node()}
			turns = append(turns, turn)
		}
		out, err := driver.Step(in)
		if err != nil {
			return nil, err
		}
		route, course := trace(out.Events)
		turn.route += route
		turn.course += course
	}
	return turns, nil
}

// withArguments gives a tool the arguments that a model would, where the scenario leaves them out.
func withArguments(request *nodes.ModelRequest, reply nodes.ModelReply) nodes.ModelReply {
	if request.Purpose != nodes.PurposeArguments || !reply.Unchecked {
		return reply
	}
	parameters, _ := document.ParseJSON(request.Functions[0].Parameters) // the session wrote them
	reply.Calls = []nodes.FunctionCall{{Name: request.Functions[0].Name, Arguments: schema.Sample(parameters).String()}}
	return reply
}

func trace(events []interpreter.Event) (route, course string) {
	for _, event := range events {
		if event.Edge != nil {
			route += "\n" + event.Edge.Key
			course += "\n" + event.Node
		} else if event.Kind == interpreter.EventToolResult || event.Kind == interpreter.EventToolError {
			outcome := "\n" + event.Name + " " + string(event.Kind)
			route += outcome
			course += outcome
		}
	}
	return route, course
}
