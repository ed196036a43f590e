package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/internal/testkit/storetest"
	"github.com/callflow/callflow/internal/testkit/voicetest"
)

const tellerFlow = `
webhook_url: "{{hook_url}}/teller"
post_call_analysis_data: [{type: number, name: amount, description: What was paid.}]
tools:
  - {type: custom, name: charge, url: "{{bank_url}}/charge", args_at_root: true, response_variables: {receipt: receipt}}
start_node_id: ask
nodes:
  - {id: ask, say: "Hello {{name}}. How much?", always: hear}
  - {id: hear, type: extract_dynamic_variables, variables: [{name: amount, description: It.}], next: charge}
  - {id: charge, type: function, tool_id: charge, arguments: {amount: "{{amount}}"}, next: more, on_error: sorry}
  - {id: more, say: "Paid <{{receipt}}> & done. More?", always: bye}
  - {id: sorry, say: "{{tool_error}}", always: charge}
  - {id: bye, type: end, say: Goodbye.}`

var allEvents = []string{"call_started", "call_ended", "call_analyzed"}

// A branch is a real server with all that it talks to.
type branch struct {
	*testing.T
	ctx    context.Context
	flows  testkit.Folder
	server *replica
	hooks  *voicetest.Receiver
	key    string

	mu sync.Mutex
	// asked has each request to the bank, as its path and its body.
	asked []string
}

func newBranch(t *testing.T, db, flow string, args ...string) *branch {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	b := &branch{T: t, ctx: ctx, flows: testkit.NewFolder(t), hooks: voicetest.NewReceiver(t), key: threadsKey}
	b.flows.Write("teller.yaml", flow)
	bank := httptest.NewServer(b)
	t.Cleanup(bank.Close)
	model := llmtest.Func(t, func(request llmtest.Request) llmtest.Reply {
		if len(request.Functions) == 0 {
			return llmtest.Say(request.Messages[0].Content[strings.LastIndex(request.Messages[0].Content, "\n")+1:])
		}
		return llmtest.Call(request.Functions[0].Name, `{"amount": 12.5, "call_summary": "Ada paid.", "user_sentiment": "Positive", "call_successful": true}`)
	})
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, "BANK", bank.URL)
	}
	b.server = newReplica(t, model.URL, db, append([]string{
		"--flows", b.flows.Path, "--allow-host", "127.0.0.1", "--var", "hook_url=" + b.hooks.URL, "--var", "bank_url=" + bank.URL,
	}, args...)...)
	b.server.mustStart()
	return b
}

func (b *branch) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	b.mu.Lock()
	b.asked = append(b.asked, r.URL.Path+" "+string(body))
	b.mu.Unlock()
	reject := gjson.GetBytes(body, "call_inbound.from_number").Str == "+15550000000"
	_ = json.NewEncoder(w).Encode(map[string]any{"receipt": "R1", "call_inbound": map[string]any{
		"reject": reject, "dynamic_variables": map[string]any{"name": "Grace", "bank_url": "http://elsewhere.invalid"},
	}})
}

func (b *branch) bankRequests() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.asked)
}

func (b *branch) call(id string, socket bool, from string) *voicetest.Call {
	c := &voicetest.Call{Server: b.server.address, Key: b.key, Agent: "teller", ID: id, Socket: socket, From: from, Variables: map[string]string{"name": "Ada"}}
	b.Cleanup(c.HangUp)
	return c
}

func (b *branch) say(c *voicetest.Call, words, want string) {
	b.Helper()
	reply, err := c.Say(b.ctx, words)
	testkit.Must(b.T, err)
	testkit.Equal(b.T, reply.Text, want)
}

// pay holds a whole call.
func (b *branch) pay(c *voicetest.Call) {
	b.Helper()
	b.say(c, "", "Hello Ada. How much?")
	b.say(c, "Twelve fifty", "Paid <R1> & done. More?")
	b.say(c, "Nö", "Goodbye.")
	c.HangUp()
}

func (b *branch) fetch(route, body string) (int, gjson.Result) {
	b.Helper()
	method, path, _ := strings.Cut(route, " ")
	status, answer, err := voicetest.Fetch(b.ctx, method, b.server.address()+path, b.key, body)
	testkit.Must(b.T, err)
	return status, answer
}

// await asks until a field of the answer is as wanted.
func (b *branch) await(route, field, want string) gjson.Result {
	b.Helper()
	for ; ; time.Sleep(20 * time.Millisecond) {
		_, answer := b.fetch(route, "")
		if answer.Get(field).String() == want {
			return answer
		}
	}
}

func (b *branch) newKey(db string, args ...string) string {
	out, err := exec.CommandContext(b.ctx, "callflow", append([]string{"keys", "create", "--db", db}, args...)...).Output()
	testkit.Must(b.T, err)
	return regexp.MustCompile(`sk_\w+`).FindString(string(out))
}

func TestRetellsSDKWorksWithOnlyItsBaseURLChanged(t *testing.T) {
	peers := os.Getenv("CALLFLOW_TEST_PEERS")
	if peers == "" {
		testkit.Missing(t, "retell-sdk: source .ci/setup.d/60-peers.sh")
	}
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		t.Parallel()
		b := newBranch(t, db, tellerFlow, "--webhooks")
		b.pay(b.call("first", true, "+14155550123"))
		b.say(b.call("second", false, ""), "", "Hello Ada. How much?")
		webhooks, err := json.Marshal(b.hooks.Await(b.ctx, "first", "call_analyzed"))
		testkit.Must(t, err)
		sdk := exec.CommandContext(b.ctx, filepath.Join(peers, "retell", "bin", "python"), "testdata/retell/calls.py", b.server.address(), b.key)
		sdk.Env, sdk.Stdin = append(os.Environ(), "PYTHONUTF8=1", "no_proxy=*"), bytes.NewReader(webhooks)
		printed, _ := sdk.CombinedOutput()
		testkit.Equal(t, string(printed), `call_started True
call_ended True
call_analyzed True
ended agent_hangup Positive {'amount': '12.5', 'receipt': 'R1'}
['second', 'first'] ['first', 'second'] 2
['second']
['first']
deleted, leaving ['second']
`)
	})
}

func TestAKeptCallIsReportedInOrderReplaysAndIsItsTenantsAlone(t *testing.T) {
	t.Parallel()
	db := storetest.New(t, "sqlite")
	b := newBranch(t, db, tellerFlow, "--webhooks")
	b.hooks.Refuse.Store(3) // call_started is still failing when the call ends
	b.pay(b.call("c1", true, "+14155550123"))
	webhooks := b.hooks.Await(b.ctx, "c1", "call_analyzed")
	testkit.Equal(t, voicetest.Events(webhooks), allEvents)
	testkit.Equal(t, webhooks[2].Get("call.call_analysis").Raw, `{"call_summary":"Ada paid.","user_sentiment":"Positive","call_successful":true,"custom_analysis_data":{"amount":12.5}}`)

	_, kept := b.fetch("GET /v2/get-call/c1", "")
	testkit.Equal(t, kept.Get("[from_number,retell_llm_dynamic_variables.name,retell_llm_dynamic_variables.hook_url,metadata]").Raw, `["+14155550123","Ada",{"ticket":7}]`)
	testkit.Equal(t, len(kept.Get("transcript_with_tool_calls.#.time_sec").Array()), int(kept.Get("transcript_with_tool_calls.#").Int()))
	b.flows.Write("call.log", kept.Raw)
	replay := exec.CommandContext(b.ctx, "callflow", "replay", "call.log", "--flow", "teller.yaml")
	replay.Dir = b.flows.Path
	if printed, err := replay.CombinedOutput(); err != nil || !bytes.Contains(printed, []byte("enter bye")) {
		t.Errorf("the reply of get-call does not replay (%v):\n%s", err, printed)
	}
	for _, file := range []string{db, db + "-wal"} {
		stored, _ := os.ReadFile(file)
		for _, private := range []string{"Twelve fifty", "+14155550123", "Ada paid"} {
			if bytes.Contains(stored, []byte(private)) {
				t.Errorf("the database shows %q", private)
			}
		}
	}

	for key, want := range map[string]int{b.newKey(db, "--tenant", "other"): 404, b.newKey(db, "--tenant", "default", "--voice-only"): 403} {
		b.key = key
		for _, route := range []string{"GET /v2/get-call/c1", "GET /v2/get-call/c1/record", "DELETE /v2/delete-call/c1"} {
			status, _ := b.fetch(route, "")
			testkit.Equal(t, status, want)
		}
		_, listed := b.fetch("POST /v3/list-calls", "")
		testkit.Equal(t, listed.Get("items.#").Int(), 0)
	}
}

func TestWhatIsKeptFollowsTheSettings(t *testing.T) {
	t.Parallel()
	run := func(name, settings string, args []string, check func(*branch, gjson.Result)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBranch(t, storetest.New(t, "sqlite"), settings+tellerFlow, append(args, "--webhooks")...)
			b.pay(b.call("c1", true, "+14155550123"))
			webhooks := b.hooks.Await(b.ctx, "c1", "call_analyzed")
			testkit.Contains(t, webhooks[len(webhooks)-1].Get("call.transcript").Str, "User: Twelve fifty")
			testkit.Equal(t, len(webhooks) == 1, strings.Contains(settings, "webhook_events"))
			_, kept := b.fetch("GET /v2/get-call/c1", "")
			check(b, kept)
		})
	}
	for setting, number := range map[string]string{"basic_attributes_only": "+14155550123", "everything_except_pii": ""} {
		run(setting, "data_storage_setting: "+setting, nil, func(b *branch, kept gjson.Result) {
			testkit.Equal(b.T, []string{kept.Get("disconnection_reason").Str, kept.Get("from_number").Str}, []string{"agent_hangup", number})
			status, _ := b.fetch("GET /v2/get-call/c1/record", "")
			if status != 404 || strings.Contains(kept.Raw, "Ada") || strings.Contains(kept.Raw, "12.5") {
				b.Errorf("the record gives %d, and the call is %s", status, kept.Raw)
			}
		})
	}
	run("in memory only", "webhook_events: [call_analyzed]", []string{"--keep-calls", "0"}, func(b *branch, kept gjson.Result) {
		testkit.Contains(b.T, kept.Get("message").Str, "--keep-calls is 0")
	})
	run("for a second", "", []string{"--keep-calls", "1s"}, func(b *branch, _ gjson.Result) { b.await("GET /v2/get-call/c1", "status", "error") })
}

func TestWhatComesBeforeAndAfterACall(t *testing.T) {
	t.Parallel()
	const around = `
pre_session_tools: [{type: custom, name: look_up, url: "{{bank_url}}/before", args_at_root: true, response_variables: {last: receipt}}]
post_session_tools:
  - type: custom
    name: file
    url: "{{bank_url}}/after"
    args_at_root: true
    parameters: {type: object, properties: {note: {const: "{{call_summary}}"}}}
knowledge_base_ids: [prices]
webhook_url: "{{hook_url}}"
post_call_analysis_data: []
start_node_id: a
nodes: [{id: a, say: "Hello {{name}}, about {{last}}?", always: b}, {id: b, prompt: Answer., always: c}, {id: c, type: end}]`
	b := newBranch(t, storetest.New(t, "sqlite"), around, "--inbound-webhook", "BANK/inbound")
	testkit.Must(t, os.Mkdir(filepath.Join(b.flows.Path, "prices"), 0o700))
	b.flows.Write("prices/cards.txt", "A new card costs five euros.")
	for _, socket := range []bool{false, true} {
		c := b.call(fmt.Sprint(socket), socket, "+14155550123")
		b.say(c, "", "Hello Grace, about R1?")
		b.say(c, "What does a card cost?", "A new card costs five euros.") // the model repeats the end of its prompt
		b.say(c, "Thanks", "")
		c.HangUp()
	}
	_, err := b.call("unwanted", false, "+15550000000").Say(b.ctx, "")
	testkit.Equal(t, err, error(voicetest.RefusedError("call_rejected")))

	kept := b.await("GET /v2/get-call/true", "post_session_transcript_with_tool_calls.1.successful", "true")
	testkit.Equal(t, kept.Get("collected_dynamic_variables").Raw, `{"last":"R1"}`)
	asked := b.bankRequests()
	testkit.Contains(t, asked[0], `/inbound {"call_inbound":{"agent_id":"teller",`, `"from_number":"+14155550123"`, `"event":"call_inbound"`)
	testkit.Equal(t, []string{asked[1], asked[5]}, []string{"/before {}", `/after {"note":"Ada paid."}`})
	done, cancel := context.WithCancel(b.ctx)
	cancel()
	testkit.Equal(t, len(b.hooks.Await(done, "true", "")), 0) // there is no --webhooks
}

func TestCallsGoOnFromMemoryWhileTheDatabaseIsFrozen(t *testing.T) {
	t.Parallel()
	db := storetest.New(t, "postgres")
	relay := storetest.NewRelay(t, db)
	b := newBranch(t, relay.Address, tellerFlow, "--webhooks")
	b.key = b.newKey(db, "--tenant", "acme")
	running := b.call("running", false, "")
	b.say(running, "", "Hello Ada. How much?")

	thaw := relay.Freeze()
	defer thaw()
	b.await("GET /readyz", "status", "database_unreachable")
	ready, _ := b.fetch("GET /readyz", "")
	alive, _ := b.fetch("GET /healthz", "")
	testkit.Equal(t, []int{ready, alive}, []int{503, 200})
	b.say(running, "Twelve fifty", "Error: not started, since the database cannot be reached")
	b.say(b.call("new", true, ""), "", "Hello Ada. How much?")
	testkit.Equal(t, len(b.bankRequests()), 0)

	thaw()
	b.await("GET /readyz", "status", "ok")
	b.say(running, "Try again", "Paid <R1> & done. More?")
	testkit.Equal(t, voicetest.Events(b.hooks.Await(b.ctx, "new", "call_started")), allEvents[:1])
	_, kept := b.fetch("GET /v2/get-call/running", "")
	testkit.Contains(t, kept.Get("transcript").Str, "User: Twelve fifty\n", "User: Try again\n")
}

func TestAPoolerInTransactionModeIsRefusedWithItsName(t *testing.T) {
	t.Parallel()
	direct, pooler := os.Getenv("CALLFLOW_TEST_POSTGRES"), os.Getenv("CALLFLOW_TEST_PGBOUNCER")
	if direct == "" || pooler == "" {
		testkit.Missing(t, "PgBouncer: source .ci/setup.d/30-postgres.sh and 31-pgbouncer.sh")
	}
	printed, err := exec.CommandContext(t.Context(), "callflow", "keys", "list", "--db", pooler+"/by_transaction").CombinedOutput()
	if err == nil || !bytes.Contains(printed, []byte("pooler in transaction mode")) {
		t.Errorf("in transaction mode: %v, %s", err, printed)
	}
	b := newBranch(t, pooler+"/by_session", tellerFlow)
	b.pay(b.call(rand.Text(), true, ""))
}
