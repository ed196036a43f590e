package analysis

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// This file walks real sessions with plain values, and shares nothing with the search.

// anyValue holds "" for no value at all.
var anyValue = []string{"", "a", "b", "ab", "4", "5", "5.0", "5.5", "7"}

// findings are what the calls of one flow have done.
type findings struct {
	rules []*rule
	// broken has, for each rule, the fewest nodes that a call entered to break it.
	broken map[*rule]int
	taken  map[string]bool
}

// A call is a session, and a judge that knows only its events.
type call struct {
	*findings
	graph     *graph.Graph
	session   *interpreter.Session
	variables map[string]string
	entered   []interpreter.Event
	inputs    []interpreter.Input
}

func newCall(f *flow.Flow, found *findings, variables map[string]string) *call {
	session, _ := interpreter.NewSession(f, interpreter.Options{Variables: variables})
	return &call{findings: found, graph: graph.Of(f), session: session, variables: session.Variables()}
}

func (c *call) clone() *call {
	return &call{c.findings, c.graph, c.session.Clone(), maps.Clone(c.variables), slices.Clone(c.entered), slices.Clone(c.inputs)}
}

func (c *call) Lookup(name string) (string, bool) {
	value, set := c.variables[name]
	return value, set
}

func (c *call) step(in interpreter.Input) {
	out, _ := c.session.Step(in) // an input that is refused changes nothing
	c.inputs = append(c.inputs, in)
	for _, event := range out.Events {
		switch event.Kind {
		case interpreter.EventSet:
			c.variables[event.Name] = event.Text
		case interpreter.EventUnset:
			delete(c.variables, event.Name)
		case interpreter.EventUser, interpreter.EventKeypad, interpreter.EventAmended:
			c.variables["last_user_message"] = event.Text
		case interpreter.EventToolError, interpreter.EventToolResult:
			// A refused choice is no tool's failure.
			if event.Name != "nonsense" {
				c.variables["tool_error"] = event.Text
				if event.Kind == interpreter.EventToolResult {
					delete(c.variables, "tool_error")
				}
			}
		case interpreter.EventRolledBack:
			c.entered = slices.DeleteFunc(c.entered, func(entry interpreter.Event) bool { return entry.ID >= event.ID })
			c.variables["tool_error"] = unknown
		case interpreter.EventEntered:
			c.judge(event)
		default:
		}
	}
	if c.variables["tool_error"] == unknown {
		delete(c.variables, "tool_error")
		if message, set := c.session.Variable("tool_error"); set {
			c.variables["tool_error"] = message
		}
	}
}

// unknown stands for the tool_error that a rollback has restored, which no event gives.
const unknown = "?"

func afresh(entry interpreter.Event) bool {
	return entry.Edge.Kind != "back" && entry.Edge.Kind != "return"
}

func (c *call) entries(node string) (count int) {
	for _, entry := range c.entered {
		if entry.Node == node && afresh(entry) {
			count++
		}
	}
	return count
}

func (c *call) judge(entry interpreter.Event) {
	for _, r := range c.rules {
		var broken bool
		switch {
		case r.node.ID != entry.Node:
		case r.condition != nil:
			broken = entry.Edge.Kind != "return" && c.variables["tool_error"] != unknown && !r.condition.Holds(c)
		case r.after != nil:
			broken = afresh(entry) && c.entries(r.after.ID) == 0
		default:
			broken = afresh(entry) && c.entries(entry.Node) >= r.most
		}
		if best := c.broken[r]; broken && (best == 0 || len(c.entered) < best) {
			c.broken[r] = len(c.entered) + 1
		}
	}
	c.entered = append(c.entered, entry)
	c.taken[entry.Edge.Key] = true
}

func objectOf(x, y string) string {
	fields := map[string]string{"x": x, "y": y}
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	text, _ := json.Marshal(fields)
	return string(text)
}

func saying(text string) interpreter.Input {
	return interpreter.Input{Kind: interpreter.InputUser, Text: text}
}

func answering(asked interpreter.Effect, text string, calls ...nodes.FunctionCall) interpreter.Input {
	return interpreter.Input{Kind: interpreter.InputModel, ID: asked.ID, Reply: nodes.ModelReply{Text: text, Calls: calls, Unchecked: true}}
}

// phoneInputs are those beside words that the call's node has a use for.
func (c *call) phoneInputs() (inputs []interpreter.Input) {
	node := c.graph.ByID[c.session.Node()]
	if node.Collect != nil {
		for _, keys := range []string{"5", "7", "#"} {
			inputs = append(inputs, interpreter.Input{Kind: interpreter.InputKeypad, Text: keys, Complete: true})
		}
	}
	if node.WaitUntilHeard || node.OnSilence != nil {
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputSilence, Duration: c.session.Patience()})
	}
	if node.OnVoicemail != nil {
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputVoicemail})
	}
	return inputs
}

// everyInput lists what an orderly caller, model and tool can do next.
func (c *call) everyInput() (inputs []interpreter.Input) {
	pending := c.session.Pending()
	if c.session.Ended() != "" {
		return nil
	} else if len(pending) == 0 {
		return append(c.phoneInputs(), saying("a"), saying("b"))
	}
	var objects []string
	for _, x := range []string{"", "a", "5", "7"} {
		for _, y := range []string{"", "a", "b", "7"} {
			objects = append(objects, objectOf(x, y))
		}
	}
	if asked := pending[len(pending)-1]; asked.Request != nil {
		if asked.Request.Purpose.Speaks() {
			inputs = append(inputs, answering(asked, "Words."))
		}
		for _, function := range asked.Request.Functions {
			for _, object := range objects {
				if function.Kind == nodes.FunctionExtract || object == "{}" {
					inputs = append(inputs, answering(asked, "", nodes.FunctionCall{Name: function.Name, Arguments: object}))
				}
			}
		}
		return inputs
	}
	if pending[0].Call.Describe {
		return []interpreter.Input{{Kind: interpreter.InputTool, ID: pending[0].ID}}
	}
	for _, object := range objects {
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputTool, ID: pending[0].ID, Result: nodes.ToolResult{Text: object}})
	}
	return append(inputs, interpreter.Input{Kind: interpreter.InputTool, ID: pending[0].ID, Result: nodes.ToolResult{Failure: "down"}})
}

// walkAll tries every orderly call, shortest first, up to a number of steps.
func walkAll(starts []*call, steps int) {
	seen := map[string]bool{}
	for queue := starts; len(queue) > 0 && steps > 0; queue = queue[1:] {
		for _, in := range queue[0].everyInput() {
			steps--
			next := queue[0].clone()
			next.step(in)
			key := fmt.Sprint(next.variables, in.Kind, in.Reply.Text, len(next.session.Pending()))
			for _, entry := range next.entered {
				key += entry.Edge.Key
			}
			if !seen[key] {
				seen[key] = true
				queue = append(queue, next)
			}
		}
	}
}

// anyInput is what an unruly caller, model or tool might do next.
func (c *call) anyInput(d dice) interpreter.Input {
	pending := c.session.Pending()
	object := func() string { return objectOf(d.oneOf(anyValue...), d.oneOf(anyValue...)) }
	if d.phone && d.IntN(5) == 0 {
		return []interpreter.Input{
			{Kind: interpreter.InputKeypad, Text: d.oneOf("4", "5", "7", "#"), Complete: true}, {Kind: interpreter.InputVoicemail},
			{Kind: interpreter.InputSilence, Duration: 15 * time.Second}, {Kind: interpreter.InputSilence, Duration: 11 * time.Minute},
		}[d.IntN(4)]
	}
	if len(pending) == 0 || d.IntN(8) == 0 {
		return []interpreter.Input{
			saying("a"), saying("b"), saying("b"), {Kind: interpreter.InputUser, Text: "a", Replace: true}, {Kind: interpreter.InputSpeaking},
			{Kind: interpreter.InputInterrupted, Text: d.oneOf("", "Hello", "Wait. Hel")}, {Kind: interpreter.InputSilence, Duration: 15 * time.Second},
		}[d.IntN(7)]
	}
	asked := pending[d.IntN(len(pending))]
	if asked.Call != nil {
		return interpreter.Input{Kind: interpreter.InputTool, ID: asked.ID, Result: nodes.ToolResult{Text: object(), IsError: d.IntN(5) == 0}}
	}
	in := answering(asked, d.oneOf("", "", "Words."))
	for range []int{0, 1, 1, 1, 1, 2, 3}[d.IntN(7)] {
		picked := nodes.FunctionCall{Name: "nonsense", Arguments: d.oneOf(object(), object(), object(), object(), object(), "[")}
		if functions := asked.Request.Functions; len(functions) > 0 && d.IntN(10) > 0 {
			picked.Name = functions[d.IntN(len(functions))].Name
		}
		in.Reply.Calls = append(in.Reply.Calls, picked)
	}
	if d.IntN(15) == 0 {
		in.Failure = "down"
	}
	return in
}
