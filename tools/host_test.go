package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

// A plainHost knows nothing of Describe or Accepts. Its Tools note each call, and
// pass it on if there is a box. Its model notes each schema, and calls that function.
type plainHost struct {
	box   nodes.Toolbox
	inner nodes.Tools

	mu             sync.Mutex
	calls, schemas []string
}

func (h *plainHost) Open(warm []nodes.Endpoint) nodes.Tools {
	if h.box != nil {
		h.inner = h.box.Open(warm)
	}
	return h
}

func (h *plainHost) Close() {
	if h.inner != nil {
		h.inner.Close()
	}
}

func (h *plainHost) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	h.mu.Lock()
	h.calls = append(h.calls, fmt.Sprint(call.Name, " describe=", call.Describe))
	h.mu.Unlock()
	if h.inner != nil && call.Name != "charge_card" {
		return h.inner.Call(ctx, call)
	}
	return nodes.ToolResult{Text: "{}"}
}

func (h *plainHost) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	function := request.Functions[0]
	h.schemas = append(h.schemas, string(function.Parameters))
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: function.Name, Arguments: `{"order_id":"A1234"}`}}}, nil
}

type describingHost struct{ *plainHost }

func (h describingHost) Open([]nodes.Endpoint) nodes.Tools { return h }
func (describingHost) Accepts(call *nodes.ToolCall) bool   { return call.Describe }

func start(t *testing.T, source string, host interpreter.Host) *interpreter.Call {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	testkit.Must(t, err)
	call, err := interpreter.Start(t.Context(), f, interpreter.Options{CallID: "call_7"}, host)
	testkit.Must(t, err)
	t.Cleanup(call.Close)
	return call
}

func newBox(t *testing.T, options tools.Options) *tools.Box {
	t.Helper()
	box, err := tools.New(options)
	testkit.Must(t, err)
	t.Cleanup(box.Close)
	return box
}

// readTo returns what the host is asked to say and do, up to an update of the kind.
func readTo(call *interpreter.Call, kind interpreter.UpdateKind) (read []string) {
	for update := range call.Updates() {
		if update.Kind != interpreter.UpdateEvent {
			read = append(read, strings.TrimSpace(string(update.Kind)+" "+update.Text))
		}
		if update.Kind == kind {
			break
		}
	}
	return read
}

func TestOnlyToolsThatAskGetAListing(t *testing.T) {
	server := httptest.NewServer(demoserver.Handler(""))
	defer server.Close()
	run := func(tool string, host *plainHost, toolbox nodes.Toolbox) {
		t.Helper()
		call := start(t, fmt.Sprintf(`
mcps: [{id: shop, url: %q}]
nodes:
  - {id: act, type: mcp, mcp_id: shop, mcp_tool_name: %s, next: bye}
  - {id: bye, type: end}`, server.URL+"/mcp", tool), interpreter.Host{Model: host, Tools: toolbox})
		readTo(call, interpreter.UpdateEnd)
		call.Close()
	}
	box := newBox(t, tools.Options{AllowHosts: []string{"127.0.0.1"}})

	for _, host := range []*plainHost{{}, {box: box}} {
		run("charge_card", host, host)
		testkit.Equal(t, host.calls, []string{"charge_card describe=false"})
	}

	wrapper := &plainHost{box: box}
	run("get_order", wrapper, wrapper)
	testkit.Equal(t, wrapper.calls, []string{"get_order describe=false"})
	testkit.Contains(t, wrapper.schemas[0], `"order_id"`)

	asking := &plainHost{}
	run("charge_card", asking, describingHost{asking})
	testkit.Equal(t, asking.calls, []string{"charge_card describe=true", "charge_card describe=false"})
}

const lineFlow = `
nodes:
  - {id: text, type: sms, instruction: {type: static_text, text: Your code is 4.}, success_edge: {destination_node_id: pass}}
  - id: pass
    type: transfer_call
    say: Transferring you.
    transfer_destination: {type: predefined, number: "+14155550123"}
`

func TestLineHandlersRunInALiveCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ran := make(chan string, 2)
		handler := func(_ context.Context, call *nodes.ToolCall) (string, error) {
			ran <- fmt.Sprint(call.CallID, " ", call.ID, " ", string(call.Arguments))
			return "", nil
		}
		box := newBox(t, tools.Options{Handlers: map[nodes.ToolKind]tools.Func{nodes.ToolSMS: handler, nodes.ToolTransfer: handler}})
		call := start(t, lineFlow, interpreter.Host{Tools: box})

		testkit.Equal(t, readTo(call, interpreter.UpdateText), []string{"text Transferring you."})
		testkit.Equal(t, <-ran, `call_7 2 {"text":"Your code is 4."}`)
		synctest.Wait()
		testkit.Equal(t, len(ran), 0) // the host is still saying the line

		testkit.Equal(t, readTo(call, interpreter.UpdateEnd), []string{"end call_transfer"})
		testkit.Contains(t, <-ran, `{"number":"+14155550123"}`)
	})
}

func TestALineToolWithoutAHandlerIsAnAction(t *testing.T) {
	call := start(t, lineFlow, interpreter.Host{Tools: newBox(t, tools.Options{})})
	testkit.Equal(t, readTo(call, interpreter.UpdateAction), []string{"action"})
}

func TestAHangUpEndsARingingTransfer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var call *interpreter.Call
		ended := false
		box := newBox(t, tools.Options{Handlers: map[nodes.ToolKind]tools.Func{
			nodes.ToolSMS: func(context.Context, *nodes.ToolCall) (string, error) { return "", nil },
			nodes.ToolTransfer: func(ctx context.Context, _ *nodes.ToolCall) (string, error) {
				call.Close()
				ended = ctx.Err() != nil
				return "", nil
			},
		}})
		call = start(t, lineFlow, interpreter.Host{Tools: box})
		readTo(call, "")
		synctest.Wait()
		testkit.Equal(t, ended, true)
		testkit.Equal(t, call.Session().Ended(), nodes.EndedByUser)
	})
}

func TestAHostMayChangeWhatItIsGiven(t *testing.T) {
	for _, node := range []string{
		`{id: act, type: function, tool_id: post, next: bye}`,
		`{id: act, type: code, code: "return 1", next: bye}`,
	} {
		f, err := flow.Parse("flow.yaml", []byte(`
tools: [{name: post, url: "https://example.com", headers: {A: b}}]
nodes: [`+node+`, {id: bye, type: end}]`))
		testkit.Must(t, err)
		session, err := interpreter.NewSession(f, interpreter.Options{Metadata: json.RawMessage(`{"a":1}`)})
		testkit.Must(t, err)
		out, err := session.Step(interpreter.Input{Kind: interpreter.InputStart})
		testkit.Must(t, err)
		before, err := session.Save()
		testkit.Must(t, err)
		for _, effect := range append(out.Effects, session.Pending()...) {
			call := effect.Call
			clear(call.Arguments)
			if call.Script != nil {
				clear(call.Script.Variables)
				clear(call.Script.Metadata)
			} else {
				clear(call.Endpoint.Header)
				clear(call.Endpoint.Body)
			}
			*call = nodes.ToolCall{}
		}
		after, err := session.Save()
		testkit.Must(t, err)
		testkit.Equal(t, string(after), string(before))
	}
}
