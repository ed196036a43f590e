package browsertest

import (
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	tab "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/callflow/callflow/internal/testkit"
)

const (
	payDeskFlow = "../testdata/desk.yaml"
	exportFlow  = "../testdata/export.json"
)

func TestAuthoringInChromium(t *testing.T) {
	b := newBrowser(t)
	for name, test := range map[string]struct {
		run     func(*page)
		sources []string
	}{
		"new flows":              {testNewFlows, nil},
		"dragging in short YAML": {testDraggingShortYAML, []string{payDeskFlow}},
		"an export":              {testAuthoringAnExport, []string{exportFlow}},
		"drawing edges":          {testDrawingEdges, []string{payDeskFlow}},
		"rename and duplicate":   {testRenameAndDuplicate, []string{payDeskFlow}},
		"removal":                {testRemoval, []string{payDeskFlow}},
		"undo beside others":     {testUndoBesideOthers, []string{payDeskFlow}},
		"finding things":         {testFindingThings, []string{payDeskFlow}},
	} {
		t.Run(name, func(t *testing.T) { test.run(b.serve(testkit.NewFolder(t, test.sources...), withKey)) })
	}
	t.Run("undo after a restart", func(t *testing.T) { testUndoAfterARestart(b, t) })
	t.Run("states", func(t *testing.T) { testAuthoringStates(b, t) })
}

func testNewFlows(p *page) {
	begin := func(origin string) {
		p.click("New flow")
		p.click(origin)
	}
	p.see("There is no flow here yet")
	begin("Blank")
	p.fill("Name", "front desk")
	p.click("Create")
	p.spot(card("greet"))
	p.see("No findings")
	testkit.Contains(p.T, p.Read("front-desk.yaml"), "id: greet")

	begin("An example")
	p.click("payment")
	p.fill("Name", "front-desk")
	p.click("Create")
	p.see("There is already an agent")
	p.fill("Name", "bills")
	p.click("Create")
	p.see("bills/bills.yaml")

	downloads := testkit.NewFolder(p.T, exportFlow)
	downloads.Write("notes.json", `{"a": 1}`)
	downloads.Write("Agent (2).json", "\uFEFF"+strings.ReplaceAll(downloads.Read("export.json"), "\n", "\r\n"))
	upload := func(name string) {
		testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.SetUploadFiles(chromedp.CSS("dialog input[type=file]"), []string{filepath.Join(downloads.Path, name)})))
		p.see(name)
		p.click("Create")
	}
	begin("An export")
	upload("notes.json")
	p.see("This is not a flow")
	upload("Agent (2).json")
	p.spot(card("check"))
	testkit.Equal(p.T, p.Read("agent-2.json"), downloads.Read("Agent (2).json"))
}

func near(t *testing.T, got, want point) {
	t.Helper()
	if math.Hypot(got[0]-want[0], got[1]-want[1]) > 2 {
		t.Errorf("it is at %v, want %v", got, want)
	}
}

var layoutTable = regexp.MustCompile(`^layout:\n(  \w+: \{x: -?\d+, y: -?\d+\}\n){5}$`)

func testDraggingShortYAML(p *page) {
	before := p.Read("desk.yaml")
	other, start := p.spot(card("ask")), p.spot(card("bye")+" header")
	dropped := p.dragBy("bye", 120, 20)
	table, kept := strings.CutPrefix(p.fileHas("desk.yaml", "layout:"), before)
	if !kept || !layoutTable.MatchString(table) || dropped[0] < start[0]+100 {
		p.T.Fatalf("the node went from %v to %v, and the file has:\n%s", start, dropped, table)
	}
	p.until(`named("button", "Undo")`)
	near(p.T, p.spot(card("bye")+" header"), dropped)
	near(p.T, p.spot(card("ask")), other)

	// Presses in quick succession are no conflict with each other.
	var x int
	_, err := fmt.Sscanf(table[strings.Index(table, "bye:"):], "bye: {x: %d", &x)
	testkit.Must(p.T, err)
	for range 3 {
		p.pressOn("bye", kb.ArrowLeft, kb.ModifierShift)
	}
	p.fileHas("desk.yaml", fmt.Sprintf("bye: {x: %d,", x-120))

	p.click("Automatic")
	p.click("Forget positions")
	p.fileIs("desk.yaml", before)
}

func testAuthoringAnExport(p *page) {
	before, other := p.Read("export.json"), p.spot(card("greet"))
	dropped := p.dragBy("check", 0, 90)
	moved := p.fileWhere("export.json", func(text string) bool { return text != before })
	testkit.Equal(p.T, regexp.MustCompile(`"x": 0, "y": \d+`).ReplaceAllString(moved, `"x": 0, "y": 400`), before)
	p.until(`named("button", "Undo")`)
	near(p.T, p.spot(card("check")+" header"), dropped)
	near(p.T, p.spot(card("greet")), other)

	p.pressOn("greet", "d", kb.ModifierCtrl)
	p.spot(card("greet_2"))
	testkit.Equal(p.T, strings.Count(p.fileHas("export.json", `"name": "Greet 2"`), `"id": "member"`), 1)
	testkit.Equal(p.T, strings.Count(p.Read("export.json"), "12345678901234567890"), 2)

	p.click("Open component")
	p.drawEdge("check/zip", "check/out")
	p.fill("Condition", "The caller has no postcode")
	p.save("Add")
	testkit.Contains(p.T, strings.Join(strings.Fields(p.Read("export.json")), ""), `"prompt":"Thecallerhasnopostcode"},"destination_node_id":"out"`)
	p.dragBy("check/out", 150, 0)
	p.fileWhere("export.json", func(text string) bool { return strings.Count(text, "display_position") == 6 })

	for range 4 {
		p.pressOn("check/zip", "z", kb.ModifierCtrl)
	}
	p.fileIs("export.json", before)
}

func testDrawingEdges(p *page) {
	p.drawEdge("verify", "human")
	p.click("Add")
	p.see("Say when the edge is taken.")
	p.choose("Kind of edge", "If this is true")
	p.fill("Condition", "!exists(pin)")
	p.save("Add")
	p.fileHas("desk.yaml", "      - {when: exists(pin), to: pay}\n      - {when: \"!exists(pin)\", to: human}\n")

	p.pressOn("pay", "e")
	p.choose("Go to", "human")
	p.choose("Kind of edge", "Next: at once")
	p.see("It takes the place of the edge to bye.")
	p.save("Add")
	p.fileHas("desk.yaml", "{id: pay, say: That is paid., next: human}")

	p.hover(`.link-label[title="exists(pin)"]`)
	p.click("Remove the edge exists(pin)")
	p.see("No call will reach 1 node\npay")
	p.save("Remove")
	p.fileHas("desk.yaml", "    edges:\n      - {when: \"!exists(pin)\", to: human}\n")
}

func testRenameAndDuplicate(p *page) {
	before := p.Read("desk.yaml")
	p.Write("pays.scenario.yaml", "flow: desk.yaml\nturns: [{user: Yes., go: verify}]")
	p.pressOn("verify", kb.F2)
	p.fill("Id", "pay")
	p.press(kb.Enter)
	p.see(`Another node has the id "pay"`)
	p.fill("Id", "pin")
	p.press(kb.Enter)
	p.see("1 scenario will fail until edited\npays.scenario.yaml")
	testkit.Equal(p.T, p.Read("desk.yaml"), before)
	p.save("Rename anyway")
	renamed := strings.ReplaceAll(before, "verify", "pin")
	p.fileIs("desk.yaml", renamed)

	p.spot(card("pin") + ".chosen")
	p.until(`document.activeElement.matches(%s)`, card("pin"))
	p.click("Duplicate")
	p.spot(card("pin_2") + ".chosen")
	copied, kept := strings.CutPrefix(p.Read("desk.yaml"), renamed)
	testkit.Equal(p.T, kept, true)
	testkit.Contains(p.T, copied, "id: pin_2", "name: Check the PIN 2", "into: pin", "to: pay")
}

func testRemoval(p *page) {
	before := p.Read("desk.yaml")
	p.pressOn("ask", kb.Delete)
	p.see("make another the start first")
	p.press(kb.Escape)

	p.pressOn("verify", kb.Delete)
	for _, effect := range []string{
		"1 edge into it will go\nFrom ask: The caller wants to pay",
		"2 rules will go\npay only after Check the PIN\nFew tries: verify at most once",
		"No call will reach 1 node\npay",
		"No node will set 1 variable that the flow reads\nchecked",
	} {
		p.see(effect)
	}
	p.save("Remove")
	removed := p.fileWhere("desk.yaml", func(text string) bool { return !strings.Contains(text, "verify") })
	p.click("Undo")
	p.fileIs("desk.yaml", before)
	p.pressOn("verify", "z", kb.ModifierCtrl, kb.ModifierShift)
	p.fileIs("desk.yaml", removed)
}

// An undo takes back a form's save too, and leaves what somebody else has written since.
func testUndoBesideOthers(p *page) {
	before := p.Read("desk.yaml")
	theirs := func(text string) string { return strings.Replace(text, "Key in your PIN.", "Your PIN, please.", 1) }
	saveName := func() {
		p.click("pay")
		p.fill("Name", "Paid")
		p.save("Save")
	}
	saveName()
	p.Write("desk.yaml", theirs(p.Read("desk.yaml")))
	p.click("Undo")
	p.see("Undone. Other changes to the file are kept.")
	p.fileIs("desk.yaml", theirs(before))

	// Where both changed one value, it asks.
	saveName()
	clashing := strings.Replace(p.Read("desk.yaml"), "name: Paid", "name: Settled", 1)
	p.Write("desk.yaml", clashing)
	p.click("Undo")
	p.until(`document.querySelector("dialog")?.innerText.includes("Settled")`)
	p.press(kb.Escape)
	p.until(`!document.querySelector("dialog") && named("button", "Undo")`)
	testkit.Equal(p.T, p.Read("desk.yaml"), clashing)
}

// The server has lost its versions, and has numbered the secrets anew.
func testUndoAfterARestart(b browser, t *testing.T) {
	flows := testkit.NewFolder(t)
	const tool = "  - {id: %s, prompt: Help., tools: [{name: t, url: 'https://example.com', headers: {Authorization: Bearer hidden-%[1]s}}]}\n"
	flows.Write("a.yaml", "nodes:\n  - {id: hello, say: Hi.}\n"+fmt.Sprintf(tool, "one")+fmt.Sprintf(tool, "two"))
	p := b.serve(flows, withKey)
	p.pressOn("one", kb.Delete)
	p.save("Remove")
	removed := p.Read("a.yaml")
	p.pressOn("hello", "d", kb.ModifierCtrl)
	p.spot(card("hello_2"))

	link, err := url.Parse(p.link)
	testkit.Must(t, err)
	p.stopServer()
	p.see("The server can't be reached.")
	b.serve(flows, withKey, "--listen", link.Host).spot(card("two"))
	_, err = chromedp.Call(p.ctx, tab.BringToFront, cdp.Empty{})
	testkit.Must(t, err)
	p.until(`!document.querySelector(".banner")`)
	p.click("Undo")
	p.see("Undone.")
	p.click("Undo")
	p.see("holds a secret that the server forgot")
	testkit.Equal(t, p.Read("a.yaml"), removed)
}

func testAuthoringStates(b browser, t *testing.T) {
	flows := testkit.NewFolder(t)
	flows.Write("a.yaml", "general_prompt: Help.\nstarting_state: one\nstates:\n  - {name: one, state_prompt: Ask.}\n")
	p := b.serve(flows, withKey)
	p.pressOn("one", "d", kb.ModifierCtrl)
	p.spot(card("one_2"))
	p.drawEdge("one", "one_2")
	p.fill("Condition", "Done")
	p.save("Add")
	p.pressOn("one_2", kb.F2)
	p.fill("Id", "two")
	p.save("Rename")
	testkit.Contains(t, p.Read("a.yaml"), "{description: Done, destination_state_name: two}", "{name: two, state_prompt: Ask.}")
}

func testFindingThings(p *page) {
	for _, text := range []string{"+14155550123", `{{last_user_message}} == "0"`, "4 keys into pin, secret", "checked = yes", "on silence"} {
		p.until(`document.querySelector(".frame")?.innerText.includes(%s)`, text)
	}

	var flow strings.Builder
	flow.WriteString("nodes:\n")
	for n := 1; n <= 37; n++ {
		fmt.Fprintf(&flow, "  - {id: n%d, name: Ask, say: Question %[1]d., always: n%d}\n", n, n%37+1)
	}
	p.Write("desk.yaml", flow.String())
	p.pressOn("n1", "S", kb.ModifierShift)
	p.fileHas("desk.yaml", "start_node_id: n1\n")

	p.press("/")
	p.until(`document.activeElement === control("Search nodes")`)
	p.fill("Search nodes", "ask")
	p.see("37 nodes")
	p.see("n2 · Question 2.")
	p.press(kb.ArrowUp)
	p.until(`(({x, y}) => document.elementFromPoint(x + 9, y + 9).closest("button")?.innerText.includes("n37"))(document.querySelector("#found-36").getBoundingClientRect())`)
	p.press(kb.Enter)
	p.spot(card("n37") + ".chosen")
}
