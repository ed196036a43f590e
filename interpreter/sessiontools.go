package interpreter

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/nodes"
)

// The time that all of an agent's session tools have together, as on Retell.
const (
	beforeCallLimit = time.Minute
	afterCallLimit  = 5 * time.Minute
)

// BeforeCall runs the agent's pre_session_tools with the host's Tools. It returns the options
// to start the call with, which carry the tools' variables, and the events of the tools.
func BeforeCall(ctx context.Context, f *flow.Flow, options Options, host Host) (Options, []Event, error) {
	waves := graph.Of(f).Report.Before
	s, err := NewSession(f, options)
	if err != nil || len(waves) == 0 {
		return options, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, beforeCallLimit)
	defer cancel()
	host.Model = nil // nothing has been said that it could take arguments from
	events := s.runSessionTools(ctx, waves, host)
	options.carried = &carried{earlier: s.state.Earlier, collected: s.state.Vars.Collected, retired: s.state.Vars.Retired}
	return options, events, nil
}

// AfterCall runs the agent's post_session_tools on a call that is over, and returns their
// events. They can read the analysis, which may be nil, and disconnection_reason as
// variables. The host's Model gives the arguments that the agent leaves open.
func AfterCall(ctx context.Context, ended *Session, analysis *Analysis, host Host) []Event {
	s := ended.Clone()
	if len(s.flow.Report.After) == 0 {
		return nil
	}
	values := analysis.variables()
	values["disconnection_reason"] = s.state.Ended
	for name, value := range values {
		s.state.Vars.Collect(name, &variables.Value{Text: value})
	}
	ctx, cancel := context.WithTimeout(ctx, afterCallLimit)
	defer cancel()
	return s.runSessionTools(ctx, s.flow.Report.After, host)
}

// A sessionRun is one call of a session tool.
type sessionRun struct {
	tool   *graph.Tool
	shown  string
	result nodes.ToolResult
}

func (s *Session) runSessionTools(ctx context.Context, waves [][]graph.SessionTool, host Host) (events []Event) {
	host = host.withDefaults()
	tools := host.Tools.Open(nil)
	defer tools.Close()
	id := 0
	for _, wave := range waves {
		s.state.Now = host.Clock.Now().UnixMilli()
		var runs []*sessionRun
		var running sync.WaitGroup
		for _, each := range wave {
			if each.Gate == nil || each.Gate.Holds(&s.state.Vars) {
				runs = append(runs, s.startSessionTool(ctx, each.Tool, host.Model, tools, &running))
			}
		}
		running.Wait()
		for _, run := range runs {
			id-- // the conversation's own are positive
			events = append(events, s.finishSessionTool(run, id)...)
		}
	}
	return events
}

func (s *Session) startSessionTool(ctx context.Context, tool *graph.Tool, model nodes.Model, tools nodes.Tools, running *sync.WaitGroup) *sessionRun {
	arguments, modelErr := s.sessionArguments(ctx, tool, model)
	call, shown, err := s.action(tool).Prepare("", arguments)
	run := &sessionRun{tool: tool, shown: shown}
	switch err := errors.Join(modelErr, err); {
	case err != nil:
		run.result.Failure = err.Error()
	case !nodes.Accepts(tools, call):
		run.result.Failure = "there is no line for " + string(call.Kind) + " outside the conversation"
	default:
		call.CallID, call.Secrets = s.state.CallID, s.state.Vars.Secrets()
		running.Go(func() { run.result = tools.Call(ctx, call) })
	}
	return run
}

// sessionArguments asks the model for what the author left open. Where it cannot
// be asked, the tool runs only if it requires none of that.
func (s *Session) sessionArguments(ctx context.Context, tool *graph.Tool, model nodes.Model) (*document.Node, error) {
	if s.action(tool).Schema() == nil {
		return nil, nil
	}
	own, text := named([]offer{s.toolOffer(tool)})[0], "{}"
	if _, none := model.(nomodel.Model); !none {
		var err error
		text, err = askAbout(ctx, model, &nodes.ModelRequest{Purpose: nodes.PurposeArguments, Model: s.node.Model}, own.Function, s.transcriptText())
		if err != nil {
			return nil, fmt.Errorf("the model failed: %w", err)
		}
	}
	arguments, err := own.read(text, false)
	if err != nil {
		return nil, fmt.Errorf("invalid arguments: %w", err)
	}
	return arguments, nil
}

func (s *Session) finishSessionTool(run *sessionRun, id int) []Event {
	content, failed, changed := s.action(run.tool).Finish(run.result, false)
	kind := EventToolResult
	if failed {
		kind = EventToolError
	}
	events := []Event{
		{Kind: EventToolCall, ID: id, Name: run.tool.Name, Text: s.Redact(run.shown)},
		{Kind: kind, ID: id, Name: run.tool.Name, Text: content},
	}
	for _, name := range changed {
		if value, set := s.state.Vars.Shown(name); set {
			events = append(events, Event{Kind: EventSet, Name: name, Text: value})
		}
	}
	return events
}

func (s *Session) transcriptText() string {
	var entries []Entry
	for _, m := range s.dialogue() {
		switch {
		case m.Tool != nil:
			entries = append(entries, Entry{Role: roleInvocation, Name: m.Tool.Name, Arguments: m.Tool.Arguments}, Entry{Role: roleResult, Content: m.Tool.Result})
		case m.Agent != "":
			entries = append(entries, Entry{Role: roleAgent, Content: m.Agent})
		default:
			entries = append(entries, Entry{Role: roleUser, Content: m.User})
		}
	}
	return s.Redact(linesOf(entries))
}
