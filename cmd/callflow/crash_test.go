package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/callflow/callflow/internal/testkit/apitest"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/internal/testkit/storetest"
	"github.com/callflow/callflow/internal/testkit/voicetest"
	"github.com/callflow/callflow/nodes"
)

var (
	crashKills = flag.Int("kills", 8, "how often TestCrashes kills a server, on each database")
	crashSeed  = flag.Uint64("crash-seed", 1, "the seed of TestCrashes")
)

// Each message is a token of its own, and leads to one call of each of three tools
// with that token: charge runs at once, refund after approval, and confirm in the client.
const (
	crashPlatform = `mcps: [{id: bank, url: "URL", approval: never, tools: {refund: always}}]`
	crashFlow     = `mcps: [{id: bank, url: "URL"}]
tools: [{type: client, tool_id: confirm, name: confirm}]
start_node_id: ask
nodes:
  - {id: ask, say: Next please., always: charge}
  - {id: charge, type: mcp, mcp_id: bank, mcp_tool_name: charge, arguments: {token: "{{last_user_message}}"}, next: confirm}
  - {id: confirm, type: function, tool_id: confirm, arguments: {token: "{{last_user_message}}"}, next: refund}
  - {id: refund, type: mcp, mcp_id: bank, mcp_tool_name: refund, arguments: {token: "{{last_user_message}}"}, next: ask}`
)

type crashTest struct {
	t        *testing.T
	ctx      context.Context
	replicas []*replica
	hooks    *voicetest.Receiver
	stopping atomic.Bool

	mu sync.Mutex
	// ran counts the calls that reached a tool, by "TOOL TOKEN".
	ran   map[string]int
	turns []crashTurn
	// calls are the ids of the voice calls that were held to their end.
	calls []string
}

// A crashTurn is a message that the server acknowledged.
type crashTurn struct {
	thread, token, run string
	// answered says that the client's result and the approval were acknowledged too.
	answered bool
}

// TestCrashes kills real servers at random moments while clients use them.
func TestCrashes(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute+time.Duration(*crashKills)*10*time.Second)
		defer cancel()
		c := &crashTest{t: t, ctx: ctx, ran: map[string]int{}, hooks: voicetest.NewReceiver(t)}
		c.setUp(db)
		var clients sync.WaitGroup
		for client := range uint64(6) {
			clients.Go(func() { c.converse(rand.New(rand.NewPCG(*crashSeed, client+1))) })
		}
		for client := range uint64(4) {
			clients.Go(func() { c.phone(rand.New(rand.NewPCG(*crashSeed, client+100)), client%2 == 0) })
		}
		c.killAtRandom(rand.New(rand.NewPCG(*crashSeed, 0)))
		c.stopping.Store(true)
		clients.Wait()
		c.check()
	})
}

func dawdle() { time.Sleep(rand.N(20 * time.Millisecond)) }

func (c *crashTest) setUp(db string) {
	bank := mcpserver.NewMCPServer("bank", "1")
	for _, name := range []string{"charge", "refund"} {
		bank.AddTool(mcp.NewTool(name, mcp.WithString("token")), func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			done := name + " " + call.GetString("token", "")
			c.count(done)
			dawdle()
			return mcp.NewToolResultText(done), nil
		})
	}
	tools := httptest.NewServer(mcpserver.NewStreamableHTTPServer(bank, mcpserver.WithStateLess(true)))
	c.t.Cleanup(tools.Close)
	model := llmtest.Start(func(request llmtest.Request) (reply llmtest.Reply) {
		dawdle()
		if request.Forced {
			return llmtest.Call(request.Functions[0].Name, `{"call_summary": "A survey."}`)
		}
		if len(request.Messages) == 0 || request.Messages[len(request.Messages)-1].Role == "tool" {
			return llmtest.Say("Next please.")
		}
		for _, name := range []string{"charge", "confirm", "refund"} {
			reply.Calls = append(reply.Calls, nodes.FunctionCall{Name: name, Arguments: `{"token":"` + request.LastUser() + `"}`})
		}
		return reply
	})
	c.t.Cleanup(model.Close)
	flows := c.t.TempDir()
	platform := filepath.Join(c.t.TempDir(), "platform.yaml")
	for path, content := range map[string]string{
		filepath.Join(flows, "bank.yaml"): crashFlow, filepath.Join(flows, "survey.yaml"): crashVoiceFlow, platform: crashPlatform,
	} {
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(content, "URL", tools.URL)), 0o600); err != nil {
			c.t.Fatal(err)
		}
	}
	for len(c.replicas) == 0 || len(c.replicas) == 1 && strings.HasPrefix(db, "postgres") {
		c.replicas = append(c.replicas, newReplica(c.t, model.URL, db, "--flows", flows, "--platform", platform,
			"--webhooks", "--var", "hook_url="+c.hooks.URL, "--allow-host", "127.0.0.1", "--client-tool-timeout", "24h"))
	}
}

func (c *crashTest) count(call string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ran[call]++
}

// killAtRandom leaves one replica running, so that on PostgreSQL it must take over.
func (c *crashTest) killAtRandom(random *rand.Rand) {
	ready := make([]<-chan struct{}, len(c.replicas))
	for i, r := range c.replicas {
		ready[i] = r.start()
	}
	for range *crashKills {
		i := random.IntN(len(c.replicas))
		if random.IntN(8) > 0 { // the rest die as they start
			<-ready[i]
		}
		time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
		c.replicas[i].kill()
		ready[i] = c.replicas[i].start()
	}
	for _, started := range ready {
		<-started
	}
	for _, r := range c.replicas[1:] {
		time.Sleep(200 * time.Millisecond)
		r.kill()
	}
}

// post sends a request until a server answers it. Any answer but 200 is a fault.
func (c *crashTest) post(route string, body apitest.Body) (apitest.Reply, bool) {
	for ; c.ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		url := c.anyServer()
		if url == "" {
			continue
		}
		if reply, err := (apitest.Client{URL: url, Key: threadsKey}).Post(c.ctx, route, body); err == nil {
			if reply.Status != 200 {
				c.t.Errorf("%s %v: %s", route, body, reply.Raw)
			}
			return reply, reply.Status == 200
		}
	}
	c.t.Errorf("time ran out at %s %v", route, body)
	return apitest.Reply{}, false
}

func (c *crashTest) converse(random *rand.Rand) {
	for first := true; (first || !c.stopping.Load()) && !c.t.Failed(); first = false {
		create := apitest.Body{"idempotencyKey": fmt.Sprint(random.Uint64()), "defaultGenerationConfig": apitest.Body{
			"clientTools": []apitest.Body{{"name": "confirm"}}, "mcpServerIds": []string{"bank"},
		}}
		if random.IntN(2) == 0 {
			create["agentId"] = "bank"
			create["defaultGenerationConfig"] = apitest.Body{"requireApproval": []string{"refund"}}
		}
		created, ok := c.post("create-thread", create)
		for left := 1 + random.IntN(4); ok && left > 0; left-- {
			turn := crashTurn{thread: created.Text("thread.threadId"), token: fmt.Sprint("t", random.Uint64())}
			// Now and then a client walks away from its last message.
			turn.answered = left > 1 || random.IntN(3) > 0
			ok = c.takeTurn(turn, []string{"", "-sync"}[random.IntN(2)])
		}
	}
}

func (c *crashTest) takeTurn(turn crashTurn, style string) bool {
	send := apitest.Message(turn.thread, turn.token)
	send["idempotencyKey"] = turn.token
	run, ok := c.post("send-message"+style, send)
	turn.run = run.Text("runId")
	for ok && turn.answered && run.Text("status") != "AGENT_STATUS_COMPLETED" {
		switch run.Text("status") {
		case "AGENT_STATUS_AWAITING_CLIENT_TOOLS":
			c.count("confirm " + turn.token)
			run, ok = c.post("submit-client-tool-results"+style, apitest.Body{
				"conversationKey": turn.thread, "clientToolCursor": run.Get("clientToolCursor").Int(),
				"results": []apitest.Body{{"toolCallId": run.Text("pendingClientTools.0.id"), "resultJson": "confirm " + turn.token}},
			})
		case "AGENT_STATUS_AWAITING_APPROVAL":
			c.count("approve " + turn.token)
			run, ok = c.post("submit-tool-approvals"+style, apitest.Body{
				"conversationKey": turn.thread, "decisions": []apitest.Body{{"toolCallId": run.Text("pendingApprovals.0.id"), "approved": true}},
			})
		case "AGENT_STATUS_RUNNING":
			run, ok = c.poll(turn)
		default:
			c.t.Errorf("%+v became %s", turn, run.Raw)
			return false
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turns = append(c.turns, turn)
	return ok
}

func (c *crashTest) poll(turn crashTurn) (apitest.Reply, bool) {
	time.Sleep(15 * time.Millisecond)
	return c.post("conversation-state", apitest.Body{"conversationKey": turn.thread, "runId": turn.run})
}

func (c *crashTest) check() {
	unknownInCalls := c.checkCalls()
	unknown, waiting := 0, 0
	for _, turn := range c.turns {
		if c.t.Failed() {
			return
		}
		ask := apitest.Body{"conversationKey": turn.thread}
		state, ok := c.post("conversation-state", ask)
		for ok && state.Text("status") == "AGENT_STATUS_RUNNING" {
			dawdle()
			state, ok = c.post("conversation-state", ask)
		}
		want := []string{turn.token, "charge " + turn.token, "confirm " + turn.token, "refund " + turn.token, "Next please."}
		if !turn.answered {
			for want = want[:2]; ok && len(state.Texts(`messages.#(runId=="`+turn.run+`")#`)) < len(want); {
				state, ok = c.poll(turn)
			}
			waiting++
			if state.Text("status") != "AGENT_STATUS_AWAITING_CLIENT_TOOLS" {
				c.t.Errorf("%+v should wait for its client: %s", turn, state.Raw)
			}
		}
		if sent := len(state.Texts(`messages.#(content.0.content=="` + turn.token + `")#`)); sent != 1 {
			c.t.Errorf("%+v: the thread has the message %d times", turn, sent)
		}
		unknown += c.checkMessages(turn, state, want)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for call, times := range c.ran {
		if times > 1 {
			c.t.Errorf("%s happened %d times", call, times)
		}
	}
	c.t.Logf("%d kills, %d turns, %d left waiting for their client, %d tool calls reported as unknown", *crashKills, len(c.turns), waiting, unknown)
	c.t.Logf("%d voice calls, %d of their tool calls reported as unknown", len(c.calls), unknownInCalls)
}

// checkMessages compares a run's messages with those wanted, in any order. A result
// of the platform's tools may be unknown instead; if it is not, the tool really ran.
func (c *crashTest) checkMessages(turn crashTurn, state apitest.Reply, want []string) (unknown int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var got []string
	for _, message := range state.Get(`messages.#(runId=="` + turn.run + `")#`).Array() {
		text := message.Get("content.0.content").String()
		tool := message.Get("toolCall.name").String()
		if strings.Contains(text, "the outcome is unknown") && tool != "confirm" {
			text, unknown = tool+" "+turn.token, unknown+1
		} else if tool != "" && c.ran[text] == 0 {
			c.t.Errorf("%+v has the result %q, which no tool gave", turn, text)
		}
		got = append(got, text)
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		c.t.Errorf("%+v has %q, want %q", turn, got, want)
	}
	return unknown
}
