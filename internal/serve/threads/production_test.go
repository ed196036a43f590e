package threads_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/testkit/storetest"
)

func TestOneTenantsSlowRunsLeaveRoomForAnothers(t *testing.T) {
	w := onSQLite(t)
	w.options.Workers = 18
	busy := w.start()
	for range 40 {
		th := busy.create(nil)
		th.ok("send-message", th.message("slow", nil))
	}
	for range 16 {
		<-w.held
	}
	other := busy
	other.Key = w.newKey(store.Key{Tenant: "other"})
	expect(t, other.create(nil).say("Hi"), completed, "You said: Hi")
	equal(t, len(w.held), 0)
	close(w.release)
}

func throughRelay(t *testing.T) (*world, *storetest.Relay) {
	t.Parallel()
	relay := storetest.NewRelay(t, storetest.New(t, "postgres"))
	return newWorld(t, relay.Address), relay
}

func TestAJobWhoseFetchGotNoReplyStillRuns(t *testing.T) {
	w, relay := throughRelay(t)
	th := w.start().create(nil)
	relay.LoseReply("running\x00\x00") // the state in a job's row, which first shows as it is fetched
	th.ok("send-message", th.message("Hi", nil))
	th.await("", completed)
	equal(t, relay.Lost(), true)
}

func TestAToolsResultOutlastsAnOutage(t *testing.T) {
	w, relay := throughRelay(t)
	first := w.start()
	th := first.createWithOffice(nil)
	th.ok("send-message", th.message(`call slow {"text":"x"}`, nil))
	<-w.held
	second := w.start() // it must not take the first for dead when the database comes back
	relay.SetDown(true)
	close(w.release)
	time.Sleep(*outage)
	relay.SetDown(false)
	equal(t, th.at(second).await("", completed).Text("messages.@reverse.0.content.0.content"), "did slow x")
	equal(t, w.toolCalls(), "slow x")
}

var outage = flag.Duration("outage", 4*time.Second, "how long TestAToolsResultOutlastsAnOutage keeps the database away")

func TestAnIdleThreadIsDeletedInTime(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.options.KeepFor = server.Retention(time.Second)
		c := w.start()
		th := c.create(nil)
		for c.post("conversation-state", th.ref(nil)).Status != http.StatusNotFound {
			time.Sleep(50 * time.Millisecond)
		}
		equal(t, c.ok("list-threads", body{}).Text("threads.#"), "0")
	})
}

func TestAThreadSwapsAgentsSearchesKnowledgeAndRunsSessionTools(t *testing.T) {
	w := onSQLite(t)
	asked := make(chan string, 10)
	crm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.RequestURI()
		fmt.Fprint(w, `{"name": "Ada"}`)
	}))
	defer crm.Close()
	must(t, os.Mkdir(filepath.Join(w.flows, "fees"), 0o700))
	for name, text := range map[string]string{
		"fees/late.md": "A late fee is seven pounds.",
		"front.yaml": `{pre_session_tools: [{name: find, url: "` + crm.URL + `/find", response_variables: {name: name}}],
			nodes: [{id: a, say: Hello., always: b}, {id: b, type: agent_swap, agent_id: back}]}`,
		"back.yaml": `{knowledge_base_ids: [fees], post_session_tools: [{name: file, url: "` + crm.URL + `/file?who={{name}}"}],
			nodes: [{id: a, say: "Billing, {{name}}.", always: b}, {id: b, prompt: Answer., always: c}, {id: c, type: end}]}`,
	} {
		must(t, os.WriteFile(filepath.Join(w.flows, name), []byte(text), 0o600))
	}
	c := w.start()
	th := c.create(body{"agentId": "front", "idempotencyKey": "once"})
	equal(t, c.create(body{"agentId": "front", "idempotencyKey": "once"}).id, th.id)
	expect(t, th.say("Billing please"), completed, "Billing, Ada.")
	expect(t, th.say("What is the late fee?"), completed, "You said: What is the late fee?")
	equal(t, strings.HasSuffix(w.lastRequest().Messages[0].Content, "A late fee is seven pounds."), true)
	th.say("Bye")
	equal(t, th.state().Get("[thread.agentId,endedReason]").Raw, `["back","agent_hangup"]`)
	equal(t, <-asked+" "+<-asked, "/find /file?who=Ada")
}

func TestWhatToolsStoreDoesNotCountAgainstTheClientsVariables(t *testing.T) {
	w := onSQLite(t)
	must(t, os.WriteFile(filepath.Join(w.flows, "large.yaml"), []byte(`nodes:
  - {id: a, type: code, code: 'return "x".repeat(900000)', response_variables: {large: $}, next: b}
  - {id: b, say: Stored.}`), 0o600))
	th := w.start().create(body{"agentId": "large"})
	equal(t, len(th.state().Text("variables.large")), 900_000)
	half := strings.Repeat("y", 600_000)
	th.ok("update-settings", th.ref(body{"variables": body{"first": half}}))
	th.refused("update-settings", th.ref(body{"variables": body{"second": half}}), http.StatusBadRequest, "invalid_request", "2 variables of 1200000 bytes")
}
