package interpreter_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

var validFunctionName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (w *walker) checkRequest(request *nodes.ModelRequest) {
	if text := w.encode(request); strings.Contains(text, walkSecret) {
		w.t.Fatalf("a request shows the secret: %s", text)
	}
	names := map[string]bool{}
	for _, function := range request.Functions {
		if names[function.Name] || !validFunctionName.MatchString(function.Name) {
			w.t.Fatalf("a provider would refuse the function name %q", function.Name)
		}
		names[function.Name] = true
	}
	for i, message := range request.Messages {
		for j, call := range message.Calls {
			if next := i + 1 + j; next >= len(request.Messages) || request.Messages[next].CallID != call.ID {
				w.t.Fatalf("call %s is not followed by its result", call.ID)
			}
		}
	}
}

func (w *walker) checkTranscript(transcript []interpreter.Entry) {
	var said []string
	node, calls := "", map[string]bool{}
	for _, entry := range transcript {
		switch entry.Role {
		case "agent":
			said = append(said, entry.Content)
		case "node_transition":
			node = entry.NewNodeID
		case "tool_call_invocation":
			calls[entry.ToolCallID] = false
		case "tool_call_result":
			if answered, called := calls[entry.ToolCallID]; answered || !called {
				w.t.Fatalf("%s has a result too many", entry.ToolCallID)
			}
			calls[entry.ToolCallID] = true
		}
	}
	if got, want := lettersOf(said), lettersOf(slices.Concat(w.heard, w.playing)); got != want {
		w.t.Fatalf("the transcript has\n%s\nbut the caller heard\n%s", got, want)
	}
	if node != w.session.Node() {
		w.t.Fatalf("the transcript ends at %s, but the call is at %s", node, w.session.Node())
	}
	for id := range w.sent {
		_, running := w.waiting[id]
		if answered, called := calls[fmt.Sprint("call_", id)]; !called || answered == running {
			w.t.Fatalf("call %d was sent, but the transcript has call %t and result %t", id, called, answered)
		}
	}
}

var notLetters = regexp.MustCompile(`[^\pL\p{Nd}]+`)

func lettersOf(words []string) string {
	return notLetters.ReplaceAllString(strings.Join(words, ""), "")
}

// checkConversation: the model is shown what the transcript holds, whatever was
// cut, amended or rolled back.
func (w *walker) checkConversation(request *nodes.ModelRequest, transcript []interpreter.Entry) {
	var shown, happened []string
	for _, message := range request.Messages[1:] {
		if message.Role != "tool" && message.Calls == nil && !strings.HasPrefix(message.Content, "(The ") {
			shown = append(shown, strings.TrimPrefix(message.Content, "(keypad) "))
		}
	}
	for _, entry := range transcript {
		if entry.Role == "agent" || entry.Role == "user" {
			happened = append(happened, entry.Content)
		}
	}
	if len(shown) > len(happened) || len(transcript) < 200 && !slices.Equal(shown, happened) {
		w.t.Fatalf("the model is shown %q, but the transcript has %q", shown, happened)
	}
}

// checkVisits: a node runs its tool at most once for an entry, and a question
// is not left before the caller has had a turn.
func (w *walker) checkVisits(transcript []interpreter.Entry) {
	var node *graph.Node
	calls, heard := 0, false
	for _, entry := range transcript {
		switch entry.Role {
		case "node_transition":
			if node != nil && node.Talks() && node.Next == nil && node.Tools == nil && !heard && !leavesWithoutATurn(node, entry.NewNodeID) {
				w.t.Fatalf("the call ran past %s", node.ID)
			}
			node = graph.Of(w.flow).ByID[entry.NewNodeID]
			calls = 0
			heard = false
			if entry.TransitionType == "global_go_back" {
				calls = 1
			}
		case "user":
			heard = true
		case "tool_call_invocation":
			if node.Action != nil && entry.Name == node.Action.Name {
				calls++
				if calls > 1 {
					w.t.Fatalf("%s ran its tool twice", node.ID)
				}
			}
		}
	}
}

func leavesWithoutATurn(node *graph.Node, to string) bool {
	return slices.ContainsFunc([]*graph.Edge{node.OnSilence, node.OnVoicemail}, func(edge *graph.Edge) bool { return edge != nil && edge.To == to })
}
