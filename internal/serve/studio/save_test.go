package studio

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
)

const refundFlow = `rules:
  - {reach: refund, only_after: verify}
start_node_id: ask
nodes:
  - {id: ask, say: What can I do for you?, always: verify}
  - {id: verify, say: What is your postcode?, always: refund}
  - {id: refund, type: end, say: Refunded.}
`

const skipVerify = `{"path":["nodes","0","always"],"value":"refund"}`

func openWith(t *testing.T, name, text string) *client {
	flows := testkit.NewFolder(t)
	flows.Write(name, text)
	return serve(flows, Options{}, &server.Env{})
}

// askToEdit returns the question about the edits, or nil if they were saved.
func (c *client) askToEdit(id, edits string) *review {
	c.T.Helper()
	body := fmt.Sprintf(`{"version":%q,"ask":true,"edits":[%s]}`, c.agent(id).Version, edits)
	return fetch[struct{ Question *review }](c, "PATCH", "agents/"+id, body).Question
}

func TestAQuestionMarkBetweenBracesIsSaved(t *testing.T) {
	c := openWith(t, "refund.yaml", refundFlow)
	c.edit(200, "refund", `{"path":["nodes","1","say"],"value":"And your name?"},{"path":["nodes","2","say"],"value":"Done."}`)
	want := strings.NewReplacer("What is your postcode?", "And your name?", "Refunded.", "Done.").Replace(refundFlow)
	testkit.Equal(t, strings.ReplaceAll(c.Read("refund.yaml"), `"`, ""), want)
}

func TestASaveThatBreaksARuleAsksFirst(t *testing.T) {
	c := openWith(t, "refund.yaml", refundFlow)
	question := c.askToEdit("refund", skipVerify)
	testkit.Equal(t, question.Rules, []string{"refund only after verify is broken: ask -> refund"})
	testkit.Equal(t, question.Diff.Unreachable, []string{"verify"})
	unreadable := c.askToEdit("refund", `{"path":["rules","0","only_after"],"value":"nowhere"}`)
	testkit.Contains(t, strings.Join(unreadable.Rules, "\n"), "nowhere")
	testkit.Equal(t, c.Read("refund.yaml"), refundFlow)

	c.edit(200, "refund", skipVerify)
	if question := c.askToEdit("refund", sayHello); question != nil {
		t.Errorf("a rule that was broken already is asked about: %v", question.Rules)
	}
	testkit.Contains(t, c.Read("refund.yaml"), "say: Hello., always: refund")
}

func TestMendingAFileIntoOneThatBreaksARuleAsksFirst(t *testing.T) {
	c := openWith(t, "refund.yaml", refundFlow)
	c.Write("refund.yaml", strings.Replace(refundFlow, "always: verify", "always: nowhere", 1))
	testkit.Equal(t, len(c.askToEdit("refund", skipVerify).Rules), 1)
}

func TestOwnKeysInARetellExportAreAskedAbout(t *testing.T) {
	c := open(t, "testdata/export.json", ordersFlow)
	before := c.Read("export.json")
	node := c.agent("export").Nodes[0].Path
	set := func(key, value string) string {
		path, _ := json.Marshal(node.Child(key))
		return fmt.Sprintf(`{"path":%s,"value":%s}`, path, value)
	}
	for edit, want := range map[string]string{
		set("set", `{"tier":"gold"}`): "Retell has no set here",
		set("on_silence", `"check"`):  "Retell has no on_silence",
		set("always", `"check"`):      "Retell does not read always",
	} {
		notes := c.askToEdit("export", edit).NotInRetell
		testkit.Equal(t, len(notes), 1)
		testkit.Contains(t, notes[0], want)
	}
	testkit.Equal(t, c.Read("export.json"), before)

	c.edit(200, "export", set("set", `{"tier":"gold"}`))
	testkit.Equal(t, c.askToEdit("export", set("set", `{"tier":"silver"}`)) == nil, true)
	testkit.Equal(t, c.askToEdit("orders", `{"path":["nodes","0","set"],"value":{"a":"b"}}`) == nil, true)
}

func TestAReviewSavesNothing(t *testing.T) {
	c := open(t, ordersFlow)
	before := c.Read("orders.yaml")
	look := func(edits string) review {
		return fetch[review](c, "POST", "agents/orders/review", fmt.Sprintf(`{"version":%q,"edits":[%s]}`, c.agent("orders").Version, edits))
	}
	reworded := look(`{"path":["nodes","0","say"],"value":"What is your ticket number?"}`).Diff
	testkit.Equal(t, reworded.Summary, "1 change")
	testkit.Equal(t, fmt.Sprint(reworded.Changes[0].Pieces), "[{kept What is your } {removed order} {added ticket} {kept  number?}]")
	testkit.Equal(t, look(`{"path":["nodes","1"]}`).Refused, true)
	c.expect(409, "POST", "agents/orders/review", `{"version":"old"}`)
	c.expect(400, "POST", "agents/orders/review", `{"text":"","edits":[`+sayHello+`]}`)
	testkit.Equal(t, c.Read("orders.yaml"), before)
}

func TestAssignmentsKeepTheOrderOfTheEdit(t *testing.T) {
	c := openWith(t, "count.yaml", "nodes: [{id: a, type: end, compute: {x: 1, z: x}}]\n")
	c.edit(200, "count", `{"path":["nodes","0","compute"],"value":{"x":1,"w":2,"z":"x"}}`)
	testkit.Contains(t, c.Read("count.yaml"), "{x: 1, w: 2, z: x}")
	c.edit(200, "count", `{"path":["nodes"],"value":[{"id":"a","type":"end","compute":{"w":2,"x":1,"z":"x"}}]}`)
	testkit.Contains(t, c.Read("count.yaml"), "{w: 2, x: 1, z: x}")
}

// BenchmarkSave renames nodes in the largest real export, and waits for the answer as the page does.
func BenchmarkSave(b *testing.B) {
	data, err := os.ReadFile("../../../../shared/corpus/10-reschedule-components.json")
	if err != nil {
		testkit.Missing(b, "corpus beside the repository")
	}
	folder := b.TempDir()
	testkit.Must(b, os.WriteFile(filepath.Join(folder, "large.json"), data, 0o644))
	env := &server.Env{}
	start(b, folder, Options{}, env)
	c := &client{env: env, key: editorKey}
	var agent shownAgent
	testkit.Must(b, json.Unmarshal(c.send("GET", "/studio/api/agents/large", "").Body.Bytes(), &agent))
	saves := 0
	for _, size := range []struct {
		names    int
		reviewed bool
	}{{1, false}, {20, false}, {1, true}} {
		b.Run(fmt.Sprintf("names=%d,reviewed=%t", size.names, size.reviewed), func(b *testing.B) {
			for b.Loop() {
				saves++
				var edits []edit
				for _, node := range agent.Nodes[:size.names] {
					edits = append(edits, edit{node.Path.Child("name"), fmt.Appendf(nil, `"Name %d"`, saves)})
				}
				body, _ := json.Marshal(changeRequest{Version: env.Agents.Get("large").Version, Edits: edits, Ask: true})
				if size.reviewed { // as a form has it done while the person is still looking
					b.StopTimer()
					c.send("POST", "/studio/api/agents/large/review", string(body))
					b.StartTimer()
				}
				if response := c.send("PATCH", "/studio/api/agents/large", string(body)); response.Code != http.StatusOK {
					b.Fatal(response.Body)
				}
			}
		})
	}
}
