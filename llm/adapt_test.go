package llm_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
)

// chatOf makes a history from letters: u for the user, a for the assistant, and c for a call with its result.
func chatOf(letters string) []nodes.Message {
	chat := []nodes.Message{{Role: "system", Content: "Help."}}
	for i, letter := range letters {
		text := fmt.Sprint("line ", i)
		id := fmt.Sprint("call_", i)
		switch letter {
		case 'u':
			chat = append(chat, nodes.Message{Role: "user", Content: text})
		case 'a':
			chat = append(chat, nodes.Message{Role: "assistant", Content: text})
		default:
			chat = append(chat,
				nodes.Message{Role: "assistant", Calls: []nodes.FunctionCall{{ID: id, Name: "go", Arguments: "{}"}}},
				nodes.Message{Role: "tool", CallID: id, Content: text})
		}
	}
	return chat
}

func choice() *nodes.ModelRequest {
	return &nodes.ModelRequest{
		Purpose: nodes.PurposeChoose, Model: "main", Temperature: new(0.0), Messages: chatOf("aacu"),
		Functions: []nodes.Function{{Name: "none"}, {Name: "go", Parameters: json.RawMessage(
			`{"type":"object","properties":{"default":{"$ref":"#/$defs/list"}},"$defs":{"list":{"type":["array","null"]}},"default":{"type":"array"}}`)}},
	}
}

func field(r llmtest.Request, path string) string { return gjson.GetBytes(r.Body, path).Raw }

// A quirk is a server's complaint, and what it wants to find at a path of the body.
type quirk struct {
	status                int
	complaint, path, want string
}

// The complaints are worded as each server's users have reported them.
var quirks = map[string]quirk{
	"gpt-5.6": {400, "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. " +
		"To use function tools, use /v1/responses or set reasoning_effort to 'none'.", "reasoning_effort", `"none"`},
	"temperature": {400, "'temperature' does not support 0 with this model", "temperature", ""},
	"Gemini 3": {400, "Function call is missing a thought_signature in functionCall parts.",
		"messages.#(tool_calls).tool_calls.0.extra_content", `{"google":{"thought_signature":"skip_thought_signature_validator"}}`},
	"DeepSeek": {400, "Thinking mode does not support this tool_choice", "tool_choice", ""},
	"OpenAI's arrays": {400, "Invalid schema for function 'go': In context=('properties', 'default'), array schema missing items.",
		"tools.1.function.parameters.[$defs,default]", `[{"list":{"type":["array","null"],"items":{}}},{"type":"array"}]`},
	"Mistral's ids": {400, "Tool call id was call_2 but must be a-z, A-Z, 0-9, with a length of 9.",
		"[messages.#(tool_calls).tool_calls.0.id,messages.#(tool_call_id).tool_call_id]", `["call00001","call00001"]`},
	"Mistral's roles": {500, "After the optional system message, conversation roles must alternate user/assistant/user/assistant/...",
		"[messages.#.role,messages.2.content]", `[["system","user","assistant","user","assistant","tool","assistant","user"],"line 0\nline 1"]`},
	"Qwen": {500, "Jinja Exception: No user query found in messages.", "messages.1.role", `"user"`},
}

func quirkyServer(t *testing.T, has ...quirk) *llmtest.Server {
	return llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		for _, q := range has {
			if r.Model == "main" && field(r, q.path) != q.want {
				return llmtest.Reply{Status: q.status, Text: q.complaint}
			}
		}
		return llmtest.Call("go", "{}")
	})
}

// ask wants one call in reply, after the server has had this many requests in all.
func ask(t *testing.T, client *llm.Client, request *nodes.ModelRequest, server *llmtest.Server, requests int) nodes.FunctionCall {
	t.Helper()
	reply, err := client.Complete(t.Context(), request, nil)
	if err != nil || len(reply.Calls) != 1 || reply.Calls[0].ID == "" || reply.Text != "" || server.Count() != requests {
		t.Fatalf("got %+v, %v after %d requests, want %d; the last was %s", reply, err, server.Count(), requests, server.Requests()[server.Count()-1].Body)
	}
	return reply.Calls[0]
}

func TestAComplaintIsAnsweredAndRemembered(t *testing.T) {
	for name, q := range quirks {
		t.Run(name, func(t *testing.T) {
			server := quirkyServer(t, q)
			client := newClient(t, llm.Options{BaseURL: server.URL, RetryFor: -1})
			request := choice()
			ask(t, client, request, server, 2)
			ask(t, client, request, server, 3)
			testkit.Equal(t, request, choice())

			request.Model = "other"
			ask(t, client, request, server, 4)
			sent := server.Requests()
			testkit.Equal(t, string(sent[3].Body), strings.Replace(string(sent[0].Body), "main", "other", 1))
		})
	}
}

func TestAllComplaintsAtOnce(t *testing.T) {
	var all []quirk
	for name, q := range quirks {
		if name != "Qwen" { // which is answered as Mistral's roles are
			all = append(all, q)
		}
	}
	server := quirkyServer(t, all...)
	client := newClient(t, llm.Options{BaseURL: server.URL, RetryFor: -1})
	ask(t, client, choice(), server, len(all)+1)
	ask(t, client, choice(), server, len(all)+2)
}

func TestAComplaintWithNoAnswerIsTheError(t *testing.T) {
	for _, c := range []struct {
		purpose  nodes.Purpose
		requests int
	}{{nodes.PurposeChoose, 2}, {nodes.PurposeReply, 1}} {
		server := quirkyServer(t, quirk{400, "tool choice requires --enable-auto-tool-choice", "tools", ""})
		request := choice()
		request.Purpose = c.purpose
		_, err := newClient(t, llm.Options{BaseURL: server.URL}).Complete(t.Context(), request, nil)
		testkit.Equal(t, message(err), "model main: HTTP 400: tool choice requires --enable-auto-tool-choice")
		testkit.Equal(t, server.Count(), c.requests)
	}
}

func TestATemperatureOutOfRangeTeachesNothing(t *testing.T) {
	server := quirkyServer(t, quirks["temperature"])
	client := newClient(t, llm.Options{BaseURL: server.URL})
	request := choice()
	request.Temperature = new(1.5)
	ask(t, client, request, server, 2)
	ask(t, client, request, server, 4)
}

func TestNoFunctionIsLostPastOpenAIsLimit(t *testing.T) {
	server := llmtest.Start(func(r llmtest.Request) llmtest.Reply {
		return llmtest.Call(r.Functions[127].Name, `{"none":null,"go":{"default":[1]}}`)
	})
	defer server.Close()
	request := choice()
	request.Functions[1].Description = "Leave."
	for i := range 200 {
		request.Functions = append(request.Functions, nodes.Function{Name: fmt.Sprint("f", i)})
	}
	request.Functions = append(request.Functions, nodes.Function{Name: "more_functions"})
	call := ask(t, newClient(t, llm.Options{BaseURL: server.URL}), request, server, 2)
	testkit.Equal(t, call.Name+call.Arguments, `go{"default":[1]}`)

	sent := server.Requests()[1]
	folded := gjson.GetBytes(sent.Functions[127].Parameters, "properties")
	for _, f := range request.Functions {
		offered := slices.ContainsFunc(sent.Functions, func(other nodes.Function) bool { return other.Name == f.Name })
		if offered == folded.Get(f.Name).Exists() {
			t.Errorf("%s is offered twice, or not at all", f.Name)
		}
	}
	testkit.Equal(t, folded.Get("go.[description,properties.default.$ref]").Raw, `["Leave.","#/properties/go/$defs/list"]`)
}

func TestProseInPlaceOfACallIsAskedForAgainUnderASchema(t *testing.T) {
	for name, prose := range map[string]llmtest.Reply{
		"short":   llmtest.Say("Hello!"),
		"endless": {Text: strings.Repeat("a", 101) + " and on", Wait: make(chan struct{})},
	} {
		t.Run(name, func(t *testing.T) {
			server := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
				if field(r, "response_format") == "" && r.Forced {
					return prose
				}
				return llmtest.Say(`{"name": "go", "arguments": {"default": []}}`)
			})
			client := newClient(t, llm.Options{BaseURL: server.URL})
			request := choice()
			call := ask(t, client, request, server, 2)
			testkit.Equal(t, call.Name+call.Arguments, `go{"default": []}`)
			ask(t, client, request, server, 3)
			testkit.Equal(t, field(server.Requests()[2], "response_format.json_schema.schema.anyOf.1.properties.[name.enum,arguments.properties.default.$ref]"),
				`[["go"],"#/anyOf/1/properties/arguments/$defs/list"]`)

			request.Purpose = nodes.PurposeReply
			reply, err := client.Complete(t.Context(), request, nil)
			if err != nil || reply.Calls != nil || field(server.Requests()[3], "response_format") != "" {
				t.Errorf("a reply for the caller: %+v, %v", reply, err)
			}
		})
	}
}

func TestProseStandsWhereTheServerHasNoSchemas(t *testing.T) {
	long := llmtest.Call("go", "{}")
	long.Text = strings.Repeat("Let me see. ", 20)
	noSchemas := llmtest.Reply{Status: 400, Text: "This response_format type is unavailable now"}
	server := llmtest.Script(t, llmtest.Say("Hm."), noSchemas, llmtest.Say("Hm."), long, noSchemas, long, long)
	client := newClient(t, llm.Options{BaseURL: server.URL})
	for _, want := range []string{"Hm.", long.Text, long.Text} {
		reply, err := client.Complete(t.Context(), choice(), nil)
		testkit.Must(t, err)
		testkit.Equal(t, reply.Text, want)
	}
	testkit.Equal(t, string(server.Requests()[6].Body), string(server.Requests()[0].Body))
}

func TestLlamaCppsTemplateIsCheckedUntilItShowsTools(t *testing.T) {
	var checks atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Server", "llama.cpp")
		fmt.Fprint(w, words("Hi")+finish("stop"))
	})
	mux.HandleFunc("/apply-template", func(w http.ResponseWriter, r *http.Request) {
		var sample struct{ Tools json.RawMessage }
		if checks.Add(1) > 1 {
			_ = json.NewDecoder(r.Body).Decode(&sample)
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"prompt": "Hello." + string(sample.Tools)})
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	client := newClient(t, llm.Options{BaseURL: server.URL + "/v1"})
	request := choice()
	request.Purpose = nodes.PurposeReply

	reply, err := client.Complete(t.Context(), request, ignore)
	testkit.Contains(t, message(err), "chat template ignores tools")
	testkit.Equal(t, reply.Text, "")
	for range 2 {
		_, err = client.Complete(t.Context(), request, ignore)
		testkit.Must(t, err)
	}
	testkit.Equal(t, checks.Load(), 2)
}

func TestGeminisErrorsComeInAList(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `[{"error": {"code": 400, "message": "No.", "status": "INVALID_ARGUMENT"}}]`, http.StatusBadRequest)
	}))
	defer server.Close()
	_, err := newClient(t, llm.Options{BaseURL: server.URL}).Complete(t.Context(), hello(), nil)
	testkit.Equal(t, message(err), "model main: HTTP 400: No.")
}

func TestASmallModelChoosesBeforeItSpeaks(t *testing.T) {
	for chosen, want := range map[string]nodes.ModelReply{
		"transition_to_hours":   {Calls: []nodes.FunctionCall{{Name: "transition_to_hours", Arguments: "{}"}}},
		"none":                  {Text: "Pardon?"},
		"transition_to_weather": {Text: "Pardon?"},
	} {
		server := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
			if r.Forced {
				return llmtest.Say(`{"name": "` + chosen + `", "arguments": {}}`)
			}
			return llmtest.Say("Pardon?")
		})
		request := hello()
		request.Functions = []nodes.Function{{Name: "transition_to_hours", Kind: nodes.FunctionEdge, To: "hours"}}
		said := ""
		reply, err := newClient(t, llm.Options{BaseURL: server.URL, ChooseFirst: true}).Complete(t.Context(), request, func(text string) { said += text })
		testkit.Must(t, err)
		testkit.Equal(t, []any{said, reply.Text, len(reply.Calls)}, []any{want.Text, want.Text, len(want.Calls)})
		testkit.Equal(t, server.Count(), 2-len(want.Calls))
		testkit.Contains(t, string(server.Requests()[0].Body), `"response_format"`, `"name":{"type":"string","maxLength":64}`)
	}
}
