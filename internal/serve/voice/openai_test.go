package voice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/nodes"
)

func (r *rig) chat(extra object) *caller {
	return &caller{rig: r, platform: &chat{rig: r, extra: extra}, latest: &answer{}}
}

func pressThenLeave(request *nodes.ModelRequest) nodes.ModelReply {
	kind := nodes.FunctionTool
	if request.Messages[len(request.Messages)-1].Content == "Sales" {
		kind = nodes.FunctionEdge
	} else if request.Messages[len(request.Messages)-1].Role == "tool" {
		kind = nodes.FunctionNone
	}
	chosen := request.Functions[slices.IndexFunc(request.Functions, func(f nodes.Function) bool { return f.Kind == kind })]
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: chosen.Name, Arguments: `{"digits": "1"}`}}}
}

func TestHowAChatOpens(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) {
		r.chat(nil).say("Hello").want(greeting).say("Monday").want(booked)
		r.chat(nil).cutIn("Our own greeting.", "Friday").want("One moment. Booked Friday. More?").resend().want("One moment. Booked Friday. More?")
		r.wantRuns(bookMonday, `book{"day":"Friday"}`)
	})
}

func TestChatsWithNoIDThatBeginAlikeStayApart(t *testing.T) {
	const source = `
mcps: [{id: desk, url: "https://desk.example.com/mcp"}]
nodes:
  - {id: a, say: Ready., always: b}
  - {id: b, say: Name., always: c}
  - {id: c, type: mcp, mcp_id: desk, mcp_tool_name: find, arguments: {name: "{{last_user_message}}"}, response_variables: {name: name}, next: d}
  - {id: d, say: "Hi {{name}}.", always: e}
  - {id: e, type: end, say: "Bye {{name}}."}`
	serve(t, source, voice.Options{}, func(r *rig) {
		callers := map[string]*caller{}
		for _, name := range []string{"Ada", "Bo", "Cy"} {
			callers[name] = r.chat(nil).say("Hello").want("Ready.").say("yes").want("Name.")
		}
		for name, c := range callers {
			c.say(name).want("Hi " + name + ".")
		}
		for name, c := range callers {
			c.say("thanks").want("Bye " + name + ".<end>")
		}
	})
}

func TestChatsWithIDsMaySayTheSame(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) {
		r.chat(object{"call": object{"id": "a"}}).cutIn(greeting, "Monday").want(booked)
		r.chat(object{"metadata": object{"call_id": "b"}}).cutIn(greeting, "Monday").want(booked)
		const body = `{"model": "agent", "messages": [{"role": "assistant", "content": "Hi"}, {"role": "user", "content": [{"type": "text", "text": "Monday"}]}]}`
		for _, key := range []string{apiKey, apiKey, otherKey} {
			r.wantIn(r.fetch("POST /v1/chat/completions", key, body, "X-Call-Id", "c"), `"content":"`+booked+`"`, `"callflow":{"ended":null,"node":"done"}`)
		}
		r.fetch("POST /v1/chat/completions", apiKey, body, "X-LiveKit-Job-ID", "AJ_1")
		r.wantLogged(`"call":"AJ_1"`)
		r.wantRuns(bookMonday, bookMonday, bookMonday, bookMonday, bookMonday)
	})
}

func TestAnOldRequestChangesNothing(t *testing.T) {
	for _, protocol := range protocols[1:] {
		serve(t, booking, voice.Options{}, func(r *rig) {
			c := r.call(protocol, "c1").want(greeting).say("Monday").want(booked).say("yes").want("Let us talk.")
			old := *c
			old.transcript = c.transcript[:2]
			old.resend().now(booked)
			c.say("go on").want("Let us talk.")
			r.wantRuns(bookMonday)
		})
	}
}

func TestAStreamStaysAliveThroughASlowTool(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) {
		r.work = func(*nodes.ToolCall) nodes.ToolResult {
			time.Sleep(7 * time.Second)
			return nodes.ToolResult{Text: `{"day": "Monday"}`}
		}
		r.wantIn(r.fetch("POST /v1/chat/completions", apiKey,
			`{"model": "agent", "stream": true, "messages": [{"role": "assistant", "content": "Hi"}, {"role": "user", "content": "Monday"}]}`),
			": working\n\n: working\n\n"+`data: {"choices":[{"delta":{"content":" Booked Monday. More?"}`, "data: [DONE]\n\n")
	})
}

func TestChatVariables(t *testing.T) {
	serve(t, `
mcps: [{id: desk, url: "https://desk.example.com/mcp", headers: {Authorization: "{{mcp_token}}"}}]
nodes:
  - {id: a, type: mcp, mcp_id: desk, mcp_tool_name: find, arguments: {}, next: b}
  - {id: b, say: "{{plan}} {{name}} {{user_number}} {{mcp_token}}"}`, voice.Options{}, func(r *rig) {
		r.work = func(call *nodes.ToolCall) nodes.ToolResult {
			r.wantIn(call.Endpoint.Header["Authorization"], token)
			return nodes.ToolResult{}
		}
		r.chat(object{
			"metadata": object{"plan": "gold", "mcp_token": "of the client"}, "customer": object{"number": "+1650"},
			"call": object{"id": "a", "assistantOverrides": object{"variableValues": object{"name": "Ada"}}},
		}).resend().want("gold Ada +1650 ***")
	})
}

func TestTheResultOfAHangUpAsksForNoSecond(t *testing.T) {
	for _, protocol := range protocols[1:] {
		serve(t, "nodes: [{id: a, say: Hello., always: b}, {id: b, type: end}]", voice.Options{}, func(r *rig) {
			r.call(protocol, "c1").want("Hello.").say("bye").want("<end>").add("tool", "ok").resend().want("")
		})
	}
}

func TestAClientWithNoToolsCannotTransfer(t *testing.T) {
	serve(t, booking, voice.Options{}, func(r *rig) {
		r.chat(object{"tools": nil}).cutIn(greeting, "Monday").want(booked).say("person").want("Putting you through. Nobody is free.")
	})
}
