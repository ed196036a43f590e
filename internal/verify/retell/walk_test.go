package retell_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

var walkStart = time.Date(2026, time.March, 3, 17, 0, 0, 0, time.UTC)

// A walker plays a random caller, model and tools, and logs the call as Retell would.
type walker struct {
	t     *rapid.T
	graph *graph.Graph
	// values holds, for each variable, what the flow's conditions compare it with.
	values    map[string][]string
	variables map[string]string
	entered   []interpreter.Event
	ended     string

	// How this log is written.
	typed, showsPassages, noisy bool

	entries   []object
	at        *graph.Node
	extracted string
	// returned is the latest result of a tool. Its event has the secrets masked, and a log does not.
	returned string
	replies  int
}

type object = map[string]any

func randomWalk(t *rapid.T, f *flow.Flow) *walker {
	w := &walker{
		t: t, graph: graph.Of(f), values: comparedValues(graph.Of(f)), variables: map[string]string{},
		typed: rapid.Bool().Draw(t, "typed"), showsPassages: rapid.Bool().Draw(t, "passages"), noisy: rapid.Bool().Draw(t, "noisy"),
	}
	for _, node := range w.graph.Nodes {
		for _, edge := range node.Exits() {
			w.drawHostVariables(edge)
		}
	}
	session, err := interpreter.NewSession(f, interpreter.Options{Variables: w.variables, CallID: "call_walk"})
	driver := drive.Driver{Session: session, Answer: w.answer, Observe: w.observe, Clock: func() time.Time { return walkStart }}
	if err == nil {
		err = driver.Play(context.Background(), interpreter.Input{Kind: interpreter.InputStart})
	}
	for turns := rapid.IntRange(1, 25).Draw(t, "turns"); turns > 0 && err == nil && session.Ended() == ""; turns-- {
		err = driver.Play(context.Background(), interpreter.Input{Kind: interpreter.InputUser, Text: fmt.Sprintf("my turn %d", turns)})
	}
	if err != nil {
		t.Fatal(err)
	}
	w.ended = session.Ended()
	return w
}

func comparedValues(g *graph.Graph) map[string][]string {
	values := map[string][]string{}
	for _, node := range g.Nodes {
		for _, edge := range node.Exits() {
			if edge.Test == nil {
				continue
			}
			edge.Test.Term().Walk(func(term *condition.Term) {
				if len(term.Args) == 2 && term.Args[0].Op == condition.Variable && term.Args[1].Op != condition.Variable {
					values[term.Args[0].Text] = append(values[term.Args[0].Text], term.Args[1].Text)
				}
			})
		}
	}
	return values
}

func (w *walker) drawHostVariables(edge *graph.Edge) {
	if edge.Test == nil {
		return
	}
	edge.Test.Term().Walk(func(term *condition.Term) {
		if term.Op == condition.Variable && w.oneIn(8, "from the host") {
			w.variables[term.Text] = w.value(term.Text)
		}
	})
}

// pick is uniform, unlike rapid's own draws, which favour a list's first items and so would walk a flow's first edges.
func (w *walker) pick(count int, label string) int {
	return int((rapid.Uint64().Draw(w.t, label) + uint64(len(w.entries))) * 0x9E3779B97F4A7C15 >> 33 % uint64(count))
}

func (w *walker) oneIn(count int, label string) bool { return w.pick(count, label) == count-1 }

func (w *walker) value(name string) string {
	values := append(slices.Clone(w.values[name]), "7")
	return values[w.pick(len(values), name)]
}

func (w *walker) answer(_ context.Context, effect interpreter.Effect) (in interpreter.Input, _ error) {
	if effect.Call != nil {
		in.Result = w.result(effect.Call)
		w.returned = in.Result.Text
		return in, nil
	}
	request := effect.Request
	in.Reply.Unchecked = true
	choices := len(request.Functions)
	if request.Purpose.Speaks() {
		choices++
	}
	choice := w.pick(choices, "choice")
	if choice == len(request.Functions) {
		in.Reply.Text = "Here is my reply."
		return in, nil
	}
	function, arguments := request.Functions[choice], map[string]string{}
	if function.Kind == nodes.FunctionExtract {
		for _, variable := range w.graph.ByID[request.Node].Tool(function.Tool).Variables {
			arguments[variable.Name] = w.value(variable.Name)
		}
	}
	text := marshal(arguments)
	if request.Purpose == nodes.PurposeExtract {
		w.extracted = text
	}
	in.Reply.Calls = []nodes.FunctionCall{{Name: function.Name, Arguments: text}}
	return in, nil
}

func (w *walker) result(call *nodes.ToolCall) nodes.ToolResult {
	if call.Describe {
		return nodes.ToolResult{}
	}
	if w.oneIn(5, "fails") {
		return nodes.ToolResult{Text: "status 500", IsError: true}
	}
	result, tool := object{}, w.graph.ByID[call.Node].Tool(call.Name)
	for _, output := range tool.Outputs {
		keys := strings.Split(strings.TrimPrefix(tool.Source.Get("response_variables").Get(output.Name).String(), "$."), ".")
		inner := result
		for _, key := range keys[:len(keys)-1] {
			if _, nested := inner[key].(object); !nested {
				inner[key] = object{}
			}
			inner = inner[key].(object)
		}
		inner[keys[len(keys)-1]] = w.value(output.Name)
	}
	return nodes.ToolResult{Text: marshal(result)}
}

func (w *walker) observe(_ interpreter.Input, out interpreter.Output) {
	if w.extracted != "" {
		id := fmt.Sprint("extraction_", len(w.entries))
		w.log(object{"role": "tool_call_invocation", "tool_call_id": id, "name": "extract_dynamic_variables", "type": "extract_dynamic_variable", "arguments": ""})
		w.log(object{"role": "tool_call_result", "tool_call_id": id, "content": w.extracted})
		w.extracted = ""
	}
	for _, event := range out.Events {
		id := fmt.Sprint("tool_call_", event.ID)
		switch event.Kind {
		case interpreter.EventEntered:
			w.entered = append(w.entered, event)
			w.logTransition(event)
		case interpreter.EventUser:
			w.logTurn(event.Text)
		case interpreter.EventAgent:
			w.logSpeech(event.Text)
		case interpreter.EventToolCall:
			kind := w.graph.ByID[event.Node].Tool(event.Name).Kind()
			w.log(object{"role": "tool_call_invocation", "tool_call_id": id, "name": event.Name, "type": kind, "arguments": event.Text})
			if w.noisy && w.graph.ByID[event.Node].Action != nil && !w.graph.ByID[event.Node].Action.EndsCall() && w.oneIn(3, "speaks over a tool") {
				w.log(object{"role": "user", "content": "hello?"})
			}
		case interpreter.EventToolResult:
			w.log(object{"role": "tool_call_result", "tool_call_id": id, "content": w.returned, "successful": true})
		case interpreter.EventToolError:
			w.log(object{"role": "tool_call_result", "tool_call_id": id, "content": event.Text, "successful": false})
		default:
		}
	}
}

func (w *walker) log(entry object) { w.entries = append(w.entries, entry) }

func (w *walker) logTransition(event interpreter.Event) {
	node := w.graph.ByID[event.Node]
	if !w.showsPassages && (node.Inward != nil || node.Outward != nil) {
		return
	}
	from := w.at
	w.at = node
	if w.graph.PromptAgent {
		if from != nil {
			w.log(object{"role": "state_transition", "former_state_name": from.ID, "new_state_name": node.ID})
		}
		return
	}
	entry := object{
		"role": "node_transition", "time_sec": 0, "former_node_id": "begin", "former_node_name": "begin",
		"new_node_id": node.Source.Get("id").String(), "new_node_name": node.Name,
	}
	if from != nil {
		entry["former_node_id"], entry["former_node_name"] = from.Source.Get("id").String(), from.Name
	}
	if w.typed {
		entry["transition_type"] = map[string]string{graph.EdgeGlobal: "global", graph.EdgeBack: "global_go_back"}[event.Edge.Kind]
	}
	w.log(entry)
}

func (w *walker) logTurn(words string) {
	if first, rest, _ := strings.Cut(words, " "); w.noisy && w.oneIn(3, "pauses") {
		w.log(object{"role": "user", "content": first + " "})
		words = rest
	}
	w.log(object{"role": "user", "content": words})
}

func (w *walker) logSpeech(words string) {
	w.replies++
	metadata := object{"response_id": w.replies}
	arrived := len(w.entries) > 1 && w.entries[len(w.entries)-1]["role"] == "node_transition"
	if w.noisy && arrived && w.at.Talks() && w.oneIn(3, "speaks before the node") {
		w.log(object{"role": "user", "content": "and also"})
	}
	if first, rest, several := strings.Cut(words, " "); w.noisy && several && w.oneIn(3, "speaks over the agent") {
		w.log(object{"role": "agent", "content": first + " ", "metadata": metadata})
		w.log(object{"role": "user", "content": "mhm"})
		words = rest
	}
	w.log(object{"role": "agent", "content": words, "metadata": metadata})
}

func (w *walker) file() []byte {
	reason := w.ended
	if reason == "" || reason == nodes.EndedByAgentSwap {
		reason = nodes.EndedByUser
	}
	return []byte(marshal(object{
		"call_id": "call_walk", "call_status": "ended", "start_timestamp": walkStart.UnixMilli(), "disconnection_reason": reason,
		"retell_llm_dynamic_variables": w.variables, "transcript_with_tool_calls": w.entries,
	}))
}

func marshal(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
