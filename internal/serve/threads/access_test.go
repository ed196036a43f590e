package threads_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/testkit/storetest"
)

func (w *world) newKey(key store.Key) string {
	db, err := store.Open(w.t.Context(), w.db)
	must(w.t, err)
	defer db.Close()
	secret, err := db.CreateKey(w.t.Context(), &key)
	must(w.t, err)
	return secret
}

func (c client) as(key, user string) client {
	c.Key, c.User = key, user
	return c
}

func TestAnotherUsersThreadLooksLikeNone(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		otherTenant := w.newKey(store.Key{Tenant: "other"})
		voice := w.newKey(store.Key{Tenant: auth.DefaultTenant, VoiceOnly: true})
		th := w.start().create(nil)
		pause := th.say(openProfile)
		before := th.state().Raw
		none := th.post("conversation-state", body{"conversationKey": "b81d5345-c1f9-4fb9-b558-a6327c75b842"})
		equal(t, none.Status, 404)
		for _, stranger := range []client{th.as(apiKey, "user_456"), th.as(apiKey, ""), th.as(otherTenant, th.User)} {
			for name, request := range map[string]body{
				"conversation-state": th.ref(nil), "list-pending-client-tools": th.ref(nil), "list-pending-approvals": th.ref(nil),
				"cancel-run": th.ref(nil), "delete-thread": th.ref(nil), "update-settings": th.ref(nil), "submit-tool-approvals": th.ref(nil),
				"send-message": th.message("hi", nil), "submit-client-tool-results-sync": th.result(pause, 0, body{"resultJson": 1}),
			} {
				equal(t, stranger.post(name, request).Raw, none.Raw)
			}
			response, err := stranger.Open(t.Context(), http.MethodGet, "stream-events?conversationKey="+th.id, "")
			must(t, err)
			must(t, response.Body.Close())
			equal(t, response.StatusCode, 404)
			equal(t, stranger.ok("list-threads", "{}").Text("threads"), "[]")
		}
		th.as(voice, th.User).refused("conversation-state", th.ref(nil), 403, "voice_only_key", "")
		th.as("sk_wrong", th.User).refused("conversation-state", th.ref(nil), 401, "unauthenticated", "")
		equal(t, th.state().Raw, before)
	})
}

func TestListingAndDeleting(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.start()
		left := map[string]bool{}
		for range 5 {
			left[c.create(nil).id] = true
		}
		gone := c.create(nil)
		gone.ok("send-message", gone.message("slow", nil))
		<-w.held
		gone.ok("delete-thread", gone.ref(nil))
		<-w.abandoned
		gone.refused("delete-thread", gone.ref(nil), 404, "thread_not_found", "")

		for token, pages := "", 0; pages == 0 || token != ""; pages++ {
			page := c.ok("list-threads", body{"pageSize": 2, "pageToken": token})
			for _, id := range page.Texts("threads.#.threadId") {
				equal(t, left[id], true)
				delete(left, id)
			}
			token = page.Text("nextPageToken")
		}
		equal(t, len(left), 0)
	})
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		must(t, os.WriteFile(filepath.Join(w.flows, "broken.yaml"), []byte("nodes: [{id: a, next: b}]"), 0o600))
		th := w.start().create(nil)
		before := th.state().Raw
		for _, bad := range []struct {
			route       string
			request     body
			status      int
			code, words string
		}{
			{"create-thread", body{"agentId": "locat"}, 404, "agent_not_found", "locat"},
			{"create-thread", body{"agentId": "broken"}, 409, "agent_broken", "callflow check"},
			{"create-thread", body{"agentID": "locate"}, 400, "invalid_request", `did you mean "agentId"`},
			{"create-thread", body{"variables": body{"a": body{}}}, 400, "invalid_request", `variable "a"`},
			{"create-thread", body{"agentId": "note", "defaultGenerationConfig": body{"systemPrompt": "x"}}, 400, "invalid_request", "own prompts"},
			{"send-message", body{}, 400, "invalid_request", "conversationKey is required"},
			{"send-message", th.message("hi", body{"conversationKey": "a\x00b"}), 404, "thread_not_found", ""},
			{"send-message", th.message(" \n", nil), 400, "invalid_request", "no text"},
			{"send-message", th.message(strings.Repeat("x", 101<<10), nil), 413, "message_too_large", "102400"},
			{"send-message", th.message("hi", body{"idempotencyKey": "a\x00b"}), 400, "invalid_request", "idempotencyKey"},
			{"send-message", th.message("hi", body{"interruptPolicy": "drop"}), 400, "invalid_request", "INTERRUPT_POLICY_QUEUE"},
			{"send-message", th.ref(body{"userMessage": body{"content": "hi"}}), 400, "invalid_request", "userMessage.content must be an array"},
			{"send-message", th.ref(body{"userMessage": body{"role": "ROLE_ASSISTANT"}}), 400, "invalid_request", "ROLE_USER"},
			{"send-message-sync", th.message("hi", body{"waitSeconds": 1e9}), 400, "invalid_request", "waitSeconds"},
			{"update-settings", th.ref(body{"settings": body{"clientToolTimeoutSeconds": -1}}), 400, "invalid_request", "clientToolTimeoutSeconds"},
			{"conversation-state", th.ref(body{"runId": "a\x00b"}), 404, "run_not_found", ""},
			{"list-threads", body{"pageToken": "x"}, 400, "invalid_request", "pageToken"},
			{"list-threads", body{"pageSize": 501}, 400, "invalid_request", "pageSize"},
		} {
			th.refused(bad.route, bad.request, bad.status, bad.code, bad.words)
		}
		equal(t, th.state().Raw, before)
		odd := "a\x00b <i> ' \" {{x}} \n\ndata: 🙂"
		expect(t, th.say(odd), completed, "You said: "+odd)
		said, _ := th.follow("").until("message_created")
		equal(t, said.Get("message.content.0.content").String(), odd)
	})
}

func TestTheFirstStartPrintsAKeyOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for range 2 {
			c, err := w.tryStart()
			must(t, err)
			c.stop(time.Second)
		}
		keys := regexp.MustCompile(`sk_\w+`).FindAllString(w.output.String(), -1)
		equal(t, len(keys), 1)
		w.start().as(keys[0], "").create(nil)
	})
}

func TestChangingAndLosingTheEncryptionKey(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		var th thread
		starts := func(env map[string]string, complaint string) {
			t.Helper()
			w.env = env
			c, err := w.tryStart(auth.Fixed(apiKey))
			if complaint != "" {
				if err == nil || !strings.Contains(err.Error(), complaint) {
					t.Fatalf("got %v, want %q", err, complaint)
				}
				return
			}
			must(t, err)
			if th.id == "" {
				th = c.create(nil)
			}
			th.at(c).state()
			c.stop(time.Second)
		}
		const name, newer = "CALLFLOW_ENCRYPTION_KEY", encryptionKey + " again"
		starts(map[string]string{name: "short"}, "at least 32")
		starts(map[string]string{"CALLFLOW_API_KEY": apiKey}, "")
		starts(map[string]string{"CALLFLOW_API_KEY": apiKey, name: encryptionKey}, "")
		starts(map[string]string{name: newer}, "encrypted under another key")
		starts(map[string]string{name: newer, name + "_OLD": encryptionKey}, "")
		starts(map[string]string{name: newer}, "")
		_ = os.Remove(w.db + ".key")
		starts(nil, name)
	})
}

// This test is not parallel, since it counts the goroutines of the process.
func TestWaitingThreadsHoldNoGoroutine(t *testing.T) {
	c := newWorld(t, storetest.New(t, "sqlite")).start()
	const waiting, slack = 100, 50 // River starts some twenty of its own once it has been elected
	c.create(nil).say(openProfile)
	before := runtime.NumGoroutine()
	for range waiting {
		expect(t, c.create(nil).say(openProfile), awaitingClient)
	}
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before+slack; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d waiting threads took the process from %d goroutines to %d", waiting, before, runtime.NumGoroutine())
		}
	}
}
