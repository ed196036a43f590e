package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/callflow/callflow/internal/testkit/apitest"
	"github.com/callflow/callflow/internal/testkit/storetest"
)

// A witness is a server that keeps all that it is sent.
type witness struct {
	url  string
	mu   sync.Mutex
	seen strings.Builder
}

func newWitness(t *testing.T) *witness {
	w := &witness{}
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		defer w.mu.Unlock()
		fmt.Fprintln(&w.seen, r.URL, r.Header, string(body))
		fmt.Fprint(reply, "{}")
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	return w
}

// take returns what has come since it was last called.
func (w *witness) take() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.seen.Reset()
	return w.seen.String()
}

func functionFlow(fields string) string {
	return `tools: [{tool_id: order, name: order, url: "{{shop_url}}/order", ` + fields + `}]
nodes:
  - {id: call, type: function, tool_id: order, arguments: {limit: "{{refund_limit}}"}, next: ask, on_error: failed}
  - {id: ask, say: "The limit is {{refund_limit}}.", always: call}
  - {id: failed, say: "{{tool_error}}"}`
}

func codeFlow(options string) string {
	return `nodes:
  - id: call
    type: code
    code: |
      await fetch(dv.shop_url + "/order", ` + options + `)
    on_error: failed
  - {id: failed, say: "{{tool_error}}"}`
}

// Each of these flows sends a secret of the operator's to {{shop_url}}.
var flowsWithSecrets = map[string]string{
	"header":   functionFlow(`headers: {Authorization: "Bearer {{mcp_token}}"}`),
	"query":    functionFlow(`query_params: {t: "{{mcp_token}}"}`),
	"any-name": functionFlow(`headers: {X-Pat: "{{pat}}"}`),
	"literal":  functionFlow(`headers: {Authorization: Bearer written-in-the-file}`),
	"default":  "default_dynamic_variables: {api_key: written-in-the-file}\n" + functionFlow(`headers: {X-Any: "{{api_key}}"}`),
	"argument": strings.Replace(functionFlow(""), `limit: "{{refund_limit}}"`, `key: "{{mcp_token}}"`, 1),
	"code":     codeFlow(`{method: "POST", body: dv.mcp_token}`),
	"basic":    codeFlow(`{headers: {Authorization: "Basic " + dv.basic}}`),
	"mcp": `mcps: [{id: shop, url: "{{shop_url}}/mcp", headers: {Authorization: "Bearer {{mcp_token}}"}}]
nodes:
  - {id: call, type: mcp, mcp_id: shop, mcp_tool_name: order, on_error: failed}
  - {id: failed, say: "{{tool_error}}"}`,
}

type operatorRig struct {
	t         *testing.T
	flows, db string
	client    apitest.Client
	server    *replica
}

func newOperatorRig(t *testing.T, flows map[string]string) *operatorRig {
	t.Parallel()
	r := &operatorRig{t: t, flows: t.TempDir(), db: storetest.New(t, "sqlite")}
	for name, text := range flows {
		if err := os.WriteFile(filepath.Join(r.flows, name+".yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

// serve starts the server, in place of the one that runs.
func (r *operatorRig) serve(variables ...string) {
	if r.server != nil {
		r.server.kill()
	}
	args := []string{"--flows", r.flows, "--allow-host", "127.0.0.1"}
	for _, variable := range variables {
		args = append(args, "--var", variable)
	}
	r.server = newReplica(r.t, "http://127.0.0.1:1", r.db, args...)
	<-r.server.start()
	r.client = apitest.Client{URL: r.server.url.Load().(string), Key: threadsKey, User: "user"}
}

func (r *operatorRig) post(route string, body apitest.Body) apitest.Reply {
	r.t.Helper()
	reply, err := r.client.Post(r.t.Context(), route, body)
	if err != nil || reply.Status != http.StatusOK {
		r.t.Fatalf("%s: %v %s", route, err, reply.Raw)
	}
	return reply
}

// open returns all that the server answers to the start of a thread and of a voice call.
func (r *operatorRig) open(agent, shopURL string) (thread, voice string) {
	r.t.Helper()
	thread = r.post("create-thread", apitest.Body{"agentId": agent, "variables": apitest.Body{"shop_url": shopURL}}).Raw
	body := fmt.Sprintf(`{"model": %q, "messages": [], "metadata": {"shop_url": %q}}`, agent, shopURL)
	request, _ := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.client.URL+"/v1/chat/completions", strings.NewReader(body))
	request.Header.Set("X-API-Key", threadsKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return thread, string(answer)
}

func TestAClientCannotChooseWhereTheOperatorsSecretGoes(t *testing.T) {
	r := newOperatorRig(t, flowsWithSecrets)
	own, clients := newWitness(t), newWitness(t)
	r.serve("mcp_token=the-token", "pat=the-pat", "basic=dXNlcjp0aGUtdG9rZW4=", "refund_limit=50", "eu_url="+own.url+"/eu")
	for agent := range flowsWithSecrets {
		for _, chosen := range []string{clients.url, own.url + "/other", own.url + "/eu/../other"} {
			thread, voice := r.open(agent, chosen)
			const refusal = "neither the flow nor --var names the host"
			if !strings.Contains(thread, refusal) || !strings.Contains(voice, refusal) {
				t.Errorf("%s was not refused for %s:\n%s\n%s", agent, chosen, thread, voice)
			}
			if sent := clients.take() + own.take(); sent != "" {
				t.Errorf("%s sent to %s: %s", agent, chosen, sent)
			}
		}
		r.open(agent, own.url+"/eu")
		if own.take() == "" {
			t.Errorf("%s sent nothing to a URL of the operator's", agent)
		}
	}
}

func TestAClientMaySendItsOwnSecretToItsOwnHost(t *testing.T) {
	r := newOperatorRig(t, map[string]string{"shop": functionFlow(`headers: {Authorization: "Bearer {{shop_token}}"}`)})
	clients := newWitness(t)
	r.serve("mcp_token=the-token", "refund_limit=50")
	r.post("create-thread", apitest.Body{"agentId": "shop", "variables": apitest.Body{"shop_url": clients.url, "shop_token": "its-own"}})
	if sent := clients.take(); !strings.Contains(sent, "Bearer its-own") || strings.Contains(sent, "the-token") {
		t.Errorf("the client's host got: %s", sent)
	}
}

func TestThreadsReadTheOperatorsVariablesOfToday(t *testing.T) {
	r := newOperatorRig(t, map[string]string{"shop": functionFlow(`headers: {Authorization: "Bearer {{login}}"}`)})
	own, clients := newWitness(t), newWitness(t)
	expect := func(header, limit string) {
		t.Helper()
		if sent := own.take(); !strings.Contains(sent, header) || !strings.Contains(sent, `"args":{"limit":"`+limit+`"}`) {
			t.Errorf("want %s and the limit %s, got: %s", header, limit, sent)
		}
	}
	clientValues := apitest.Body{"refund_limit": 5000, "shop_url": clients.url, "login": "the-clients"}

	r.serve("login=first-token", "refund_limit=50", "shop_url="+own.url)
	thread := r.post("create-thread", apitest.Body{"agentId": "shop", "variables": clientValues}).Text("thread.threadId")
	expect("Bearer first-token", "50")
	r.post("update-settings", apitest.Body{"conversationKey": thread, "variables": clientValues})
	r.post("send-message-sync", apitest.Message(thread, "Again."))
	expect("Bearer first-token", "50")

	r.post("update-settings", apitest.Body{"conversationKey": thread, "defaultGenerationConfig": apitest.Body{"requireApproval": []string{"*"}}})
	waiting := r.post("send-message-sync", apitest.Message(thread, "Again.")).Text("pendingApprovals.0.id")
	r.serve("login=second-token", "refund_limit=60", "shop_url="+own.url)
	said := r.post("submit-tool-approvals-sync", apitest.Body{
		"conversationKey": thread, "decisions": []apitest.Body{{"toolCallId": waiting, "approved": true}},
	})
	expect("Bearer second-token", "50")
	if !strings.Contains(said.Raw, "The limit is 60.") || clients.take() != "" {
		t.Errorf("after the restart: %s", said.Raw)
	}

	assistant := r.post("create-thread", apitest.Body{}).Text("thread.threadId")
	if shown := r.post("conversation-state", apitest.Body{"conversationKey": assistant}).Text("variables.login"); shown != "***" {
		t.Errorf("a thread of another agent shows the credential as %q", shown)
	}
}
