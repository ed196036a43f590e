package studio

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
)

type shownPlan struct {
	Edits                     json.RawMessage
	Rules, Unreachable, Unset []string
	ReadsNames                bool
	Scenarios                 []scenarioEffect
}

func (c *client) atVersion(id, fields string) string {
	return `{"version":"` + c.agent(id).Version + `",` + fields + `}`
}

// carryOut plans a rename or a removal, and saves its edits as the page does.
func (c *client) carryOut(id, action, fields string) shownPlan {
	c.T.Helper()
	planned := fetch[shownPlan](c, "POST", "agents/"+id+"/"+action, c.atVersion(id, fields))
	c.expect(http.StatusOK, "PATCH", "agents/"+id, c.atVersion(id, `"edits":`+string(planned.Edits)))
	return planned
}

func replaced(text string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(text)
}

func TestARenameFollowsEveryReference(t *testing.T) {
	c := open(t, "testdata/desk.yaml")
	c.Write("desk.yaml", c.Read("desk.yaml")+"layout:\n  verify: {x: 0, y: 0} # here\n  bye: {x: 9, y: 9}\n")
	want := c.Read("desk.yaml")
	for _, step := range []struct {
		fields  string
		changes []string
	}{
		{`"node":"verify","id":"pin","name":"Check the PIN"`, []string{"verify", "pin"}},
		{`"node":"pin","id":"pin","name":"PIN"`, []string{"Check the PIN", "PIN"}},
		{`"node":"bye","id":"done"`, []string{": bye", ": done", " bye:", " done:"}},
		{`"node":"ask","id":"hello"`, []string{"ask", "hello"}},
		// The rule's name for the other node would now fit two.
		{`"node":"pay","id":"pay","name":"PIN"`, []string{"[hello, PIN]", "[hello, pin]", "next: done}", "next: done, name: PIN}"}},
	} {
		c.carryOut("desk", "rename", step.fields)
		want = replaced(want, step.changes...)
		testkit.Equal(t, c.Read("desk.yaml"), want)
	}
	for fields, words := range map[string]string{`"node":"pay","id":"done"`: "another node has", `"node":"pay","id":" "`: "cannot be empty", `"node":"pay","id":"a/b"`: "slash"} {
		testkit.Contains(t, c.expect(http.StatusUnprocessableEntity, "POST", "agents/desk/rename", c.atVersion("desk", fields)), words)
	}
	c.expect(http.StatusNotFound, "POST", "agents/desk/rename", c.atVersion("desk", `"node":"nobody","id":"x"`))
	c.expect(http.StatusConflict, "POST", "agents/desk/rename", `{"version":"old","node":"pay","id":"x"}`)
}

func TestARenameInAnExportAndItsComponent(t *testing.T) {
	c := open(t, "testdata/export.json")
	want := replaced(c.Read("export.json"), `"agent_name"`, `"rules": [{"node": "check/zip", "at_most": 1}], "agent_name"`)
	c.Write("export.json", want)
	c.carryOut("export", "rename", `"node":"check/zip","id":"postcode"`)
	c.carryOut("export", "rename", `"node":"check/out","id":"leave"`)
	c.carryOut("export", "rename", `"node":"check","id":"who","name":"Check"`)
	testkit.Equal(t, c.Read("export.json"), replaced(want, "check/zip", "who/postcode", `"zip"`, `"postcode"`, `"out"`, `"leave"`, `"check"`, `"who"`))
}

func TestAStateAndABrokenFlowCanBeRestructured(t *testing.T) {
	c := open(t)
	const states = "general_prompt: You are at {{current_agent_state}}.\nstarting_state: one\nstates:\n  - {name: one, edges: [{description: Done, destination_state_name: two}]}\n  - {name: two}\n"
	c.Write("states.yaml", states)
	testkit.Equal(t, c.carryOut("states", "rename", `"node":"two","id":"last"`).ReadsNames, true)
	testkit.Equal(t, c.Read("states.yaml"), replaced(states, "two", "last"))

	c.Write("broken.yaml", "nodes:\n  - {id: a, say: Hi., next: b}\n  - {id: b, type: oops, next: c}\n  - {id: c, type: end}\n")
	c.carryOut("broken", "rename", `"node":"c","id":"d"`)
	c.carryOut("broken", "removal", `"node":"b"`)
	testkit.Equal(t, c.Read("broken.yaml"), "nodes:\n  - {id: a, say: Hi.}\n  - {id: d, type: end}\n")
}

func TestAPlanNamesTheScenariosThatItAffects(t *testing.T) {
	c := open(t, "testdata/desk.yaml")
	c.Write("pays.scenario.yaml", "flow: desk.yaml\nturns: [{user: Yes., go: verify}, {dtmf: '1234'}]")
	c.Write("waits.scenario.yaml", "flow: desk.yaml\nturns: [{user: Hm.}]")
	affected := func(fields string) []scenarioEffect {
		return fetch[shownPlan](c, "POST", "agents/desk/rename", c.atVersion("desk", fields)).Scenarios
	}
	testkit.Equal(t, affected(`"node":"verify","id":"pin"`), []scenarioEffect{{"pays.scenario.yaml", false}})
	testkit.Equal(t, affected(`"node":"pay","id":"charge"`), []scenarioEffect{{"pays.scenario.yaml", true}})
	testkit.Equal(t, affected(`"node":"pay","id":"pay","name":"Charge"`), nil)
}

func TestARemovalSaysWhatItTakesWithIt(t *testing.T) {
	c := open(t, "testdata/desk.yaml")
	before := c.Read("desk.yaml")
	c.Write("desk.yaml", before+"layout:\n  verify: {x: 0, y: 0}\n")
	planned := c.carryOut("desk", "removal", `"node":"verify"`)
	testkit.Equal(t, planned.Rules, []string{"pay only after Check the PIN", "Few tries: verify at most once"})
	testkit.Equal(t, planned.Unreachable, []string{"pay"})
	testkit.Equal(t, planned.Unset, []string{"checked"})
	testkit.Equal(t, c.Read("desk.yaml"), replaced(before,
		", Check the PIN]", "]",
		before[strings.Index(before, "  - {name: Few"):strings.Index(before, "start_node_id")], "",
		"      - {prompt: The caller wants to pay, to: verify} # most do\n", "",
		before[strings.Index(before, "  - id: verify"):strings.Index(before, "  - {id: pay")], ""))
	testkit.Contains(t, c.expect(http.StatusUnprocessableEntity, "POST", "agents/desk/removal", c.atVersion("desk", `"node":"ask"`)), "make another the start")
}

func TestRemovingAnEdge(t *testing.T) {
	c := open(t, "testdata/desk.yaml", "testdata/export.json")
	desk, export := c.Read("desk.yaml"), c.Read("export.json")
	c.carryOut("desk", "removal", `"node":"verify","edge":"verify#on_silence"`)
	testkit.Equal(t, c.carryOut("desk", "removal", `"node":"verify","edge":"verify#1"`).Unreachable, []string{"pay"})
	testkit.Equal(t, c.Read("desk.yaml"), replaced(desk, "    edges:\n      - {when: exists(pin), to: pay}\n    on_silence: {to: bye, id: gave-up}\n", ""))

	c.carryOut("export", "removal", `"node":"check","edge":"check#else"`)
	testkit.Equal(t, c.Read("export.json"), replaced(export, `, "destination_node_id": "bye"`, ""))
}

// In real exports, a rename leaves no trace of the old id as a reference, and a removal leaves a flow that loads.
func TestRestructuringTheCorpus(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(paths) == 0 {
		testkit.Missing(t, "corpus")
	}
	for _, path := range paths {
		c := open(t, path)
		now, err := readSnapshot(c.env.Agents.List()[0])
		testkit.Must(t, err)
		f := structureOf(now, newMask(now, nil))
		if now.flow == nil || len(f.Graph.Nodes) < 2 {
			continue
		}
		node := f.Graph.Nodes[len(f.Graph.Nodes)/2]
		at := `{"version":"` + now.version + `","node":"` + node.ID + `"`
		renamed := c.previewOf(now, fetch[shownPlan](c, "POST", "agents/"+now.agent.ID+"/rename", at+`,"id":"fresh"}`))
		testkit.Equal(t, len(renamed.flow.Warnings()), len(now.flow.Warnings()))
		if response := c.send("POST", "/studio/api/agents/"+now.agent.ID+"/removal", at+"}"); !strings.Contains(response.Body.String(), "make another the start") {
			var planned shownPlan
			testkit.Must(t, json.Unmarshal(response.Body.Bytes(), &planned))
			c.previewOf(now, planned)
		}
	}
}

func (c *client) previewOf(now *snapshot, planned shownPlan) *snapshot {
	c.T.Helper()
	var edits []edit
	testkit.Must(c.T, json.Unmarshal(planned.Edits, &edits))
	data, err := (&studio{Env: c.env}).edited(now, edits)
	testkit.Must(c.T, err)
	after, err := snapshotWith(now.agent, data)
	testkit.Must(c.T, err)
	if after.flow == nil {
		c.T.Fatalf("%s: %v", now.main, after.faults)
	}
	return after
}

func TestAnEarlierVersionComesBackByteForByte(t *testing.T) {
	c := open(t, "testdata/desk.yaml", "testdata/orders.yaml")
	text, first := c.Read("desk.yaml"), c.agent("desk").Version
	c.carryOut("desk", "removal", `"node":"verify"`)
	second := c.agent("desk").Version
	c.expect(http.StatusOK, "PATCH", "agents/desk", c.atVersion("desk", `"restore":"`+first+`"`))
	testkit.Equal(t, c.Read("desk.yaml"), text)

	c.Write("desk.yaml", text+"# theirs\n")
	c.expect(http.StatusConflict, "PATCH", "agents/desk", `{"version":"`+first+`","restore":"`+second+`"}`)
	c.expect(http.StatusGone, "PATCH", "agents/orders", c.atVersion("orders", `"restore":"`+first+`"`))
	testkit.Equal(t, c.Read("desk.yaml"), text+"# theirs\n")
}

func TestTheHistoryIsBounded(t *testing.T) {
	now, err := readSnapshot(open(t, "testdata/desk.yaml").env.Agents.Get("desk"))
	testkit.Must(t, err)
	var h history
	for range keptVersions + 1 {
		h.keep(now)
	}
	testkit.Equal(t, len(h.versions), keptVersions)
	h.keep(&snapshot{agent: now.agent, main: "big", files: map[string][]byte{"big": make([]byte, keptBytes)}})
	testkit.Equal(t, len(h.versions), 1)
}

func TestCardsShowPhoneFieldsNumbersAndEquations(t *testing.T) {
	c := open(t, "testdata/desk.yaml")
	c.Write("broken.yaml", replaced(c.Read("desk.yaml"), "next: bye", "next: nowhere"))
	for _, id := range []string{"desk", "broken"} {
		agent := c.agent(id)
		testkit.Equal(t, agent.Broken, id == "broken")
		testkit.Equal(t, agent.Nodes[1].Notes, []note{{"sets", "checked = yes"}, {"keys", "4 keys into pin, secret"}})
		testkit.Equal(t, agent.Nodes[3].Notes, []note{{"transfer", "+14155550123"}})
		testkit.Contains(t, agent.Edges[1].Label, "{{last_user_message}} == ", "0")
	}
}
