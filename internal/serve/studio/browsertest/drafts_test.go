package browsertest

import (
	"fmt"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/callflow/callflow/internal/testkit"
)

const deskFlow = `start_node_id: ask
nodes:
  - id: ask
    say: How can I help?
    edges:
      - {prompt: The caller wants hours, to: hours}
      - {prompt: The caller is done, to: bye}
  - {id: hours, say: Nine to five., always: bye}
  - {id: bye, type: end, say: Goodbye.}
`

func TestDrafts(t *testing.T) {
	b := newBrowser(t)
	for name, test := range map[string]func(*page){
		"reload and another agent":      testDraftsOutlastThePage,
		"stored by the first version":   testStoredDraftsAreRead,
		"renamed on disk":               testDraftFollowsARename,
		"removed on disk":               testDraftOfARemovedNode,
		"a brief syntax error":          testDraftOutlastsASyntaxError,
		"typed during a save":           testTypingDuringASave,
		"merged, and in conflict":       testConflicts,
		"a conflict found by the save":  testConflictAtTheSave,
		"one's own edits":               testOwnEditsAreNoConflict,
		"a typed secret is not kept on": testSecretsLeaveTheStorage,
	} {
		t.Run(name, func(t *testing.T) { test(b.serveFile(t, "desk.yaml", deskFlow)) })
	}
}

func (b browser) serveFile(t *testing.T, name, text string, flags ...string) *page {
	flows := testkit.NewFolder(t)
	flows.Write(name, text)
	return b.serve(flows, withKey, flags...)
}

// reloadWithDrafts expects the page to ask before it goes.
func (p *page) reloadWithDrafts() {
	p.T.Helper()
	questions := chromedp.Events(p.ctx, cdppage.JavascriptDialogOpening)
	wait[bool](p, `window.isOldPage = true; setTimeout(() => location.reload()); return true`)
	for _, err := range questions {
		testkit.Must(p.T, err)
		break
	}
	reloaded := chromedp.Events(p.ctx, cdppage.LoadEventFired)
	_, err := chromedp.Call(p.ctx, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true})
	testkit.Must(p.T, err)
	for _, err := range reloaded {
		testkit.Must(p.T, err)
		break
	}
	p.until(`!window.isOldPage`)
}

// hold keeps the page's requests that match a pattern such as "^PATCH" from being sent, until release is called.
func (p *page) hold(pattern string) (release func()) {
	wait[bool](p, `const send = fetch, gate = Promise.withResolvers();
		window.release = gate.resolve;
		window.fetch = async (url, options) => {
			if (new RegExp(%s).test(options.method + " " + url)) { window.isHeld = true; await gate.promise }
			return send(url, options);
		};
		return true`, pattern)
	return func() { wait[bool](p, `release(); return true`) }
}

func (p *page) change(name, old, text string) {
	p.T.Helper()
	testkit.Contains(p.T, p.Read(name), old)
	p.Write(name, strings.ReplaceAll(p.Read(name), old, text))
}

func (p *page) holds(name, text string) {
	p.T.Helper()
	p.until(`control(%s)?.value === %s`, name, text)
}

const markedNodes = `seen(".card .unsaved").map((e) => e.closest("[data-id]").dataset.id).join()`

func testDraftsOutlastThePage(p *page) {
	p.Write("other.yaml", deskFlow)
	p.click("ask")
	p.fill("Text", "Half a thought")
	p.until(markedNodes + ` === "ask"`)
	p.click("Add node")
	p.fill("Text", "A new line")
	p.click("Close")
	p.click("Global settings")
	p.fill("Global prompt", "Be brief")
	p.click("Add")
	p.click("Custom function")
	p.fill("Name", "lookup")
	p.fill("Parameters", `{"type": `)

	p.reloadWithDrafts()
	p.choose("Agent", "other")
	p.click("ask")
	p.holds("Text", "How can I help?")
	p.until(`seen(".unsaved, .unsaved-dot").length === 0`)
	p.choose("Agent", "desk")
	p.until(markedNodes + ` === "ask"`)
	p.click("Global settings")
	p.holds("Global prompt", "Be brief")
	p.click("Edit lookup")
	p.holds("Parameters", `{"type": `)
	p.click("Cancel")
	p.click("Add node")
	p.holds("Text", "A new line")
	p.click("Cancel")
	p.click("ask")
	p.holds("Text", "Half a thought")
	p.save("Save")
	p.until(markedNodes + ` === ""`)
	testkit.Equal(p.T, p.Read("desk.yaml"), strings.Replace(deskFlow, "How can I help?", "Half a thought", 1))
}

func testStoredDraftsAreRead(p *page) {
	fixture := testkit.NewFolder(p.T, "../testdata/format1/drafts.json").Read("drafts.json")
	p.see("Nine to five.")
	// The studio would write its own drafts over them as it goes, so they are stored from another page.
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.Navigate(strings.Replace(p.link, "/desk", "/assets/licenses.txt", 1))))
	_, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](fmt.Sprintf(`sessionStorage.setItem("callflow-drafts", %q); true`, fixture)))
	testkit.Must(p.T, err)
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.Navigate(p.link)))
	p.click("hours")
	p.holds("Text", "Ten to six.")
}

func testDraftFollowsARename(p *page) {
	p.click("hours")
	p.fill("Text", "Ten to six.")
	p.change("desk.yaml", ": hours", ": opening")
	p.until(markedNodes + ` === "opening"`)
	p.holds("Text", "Ten to six.")
	p.save("Save")
	testkit.Contains(p.T, p.Read("desk.yaml"), "{id: opening, say: Ten to six., always: bye}")
}

func testDraftOfARemovedNode(p *page) {
	without := strings.NewReplacer("  - {id: hours, say: Nine to five., always: bye}\n", "", "to: hours", "to: bye").Replace(deskFlow)
	p.click("hours")
	p.fill("Text", "Ten to six.")
	p.Write("desk.yaml", without)
	p.see("hours is no longer in the file")
	p.click("Put the node back")
	p.holds("Text", "Ten to six.")
	testkit.Equal(p.T, p.Read("desk.yaml"), without+"  - {id: hours, say: Ten to six., always: bye}\n")

	p.fill("Text", "Closed.")
	p.Write("desk.yaml", without+"  - {id: times, say: Ten to six., always: ask}\n")
	p.choose("Move the edits of hours to", "times")
	p.holds("Text", "Closed.")
	p.save("Save")
	testkit.Equal(p.T, p.Read("desk.yaml"), without+"  - {id: times, say: Closed., always: ask}\n")
}

func testDraftOutlastsASyntaxError(p *page) {
	p.click("hours")
	p.fill("Text", "Ten")
	p.Write("desk.yaml", deskFlow+"  - {id: [")
	p.see("The file can't be read now")
	p.press(" to six.")
	p.click("Save")
	p.see("must be mended under Source first")
	p.reloadWithDrafts()
	p.click("Node")
	p.see("Your edits to hours are kept")
	p.Write("desk.yaml", deskFlow)
	p.click("hours")
	p.holds("Text", "Ten to six.")
	p.save("Save")
	testkit.Contains(p.T, p.Read("desk.yaml"), "say: Ten to six.")
}

func testTypingDuringASave(p *page) {
	p.click("hours")
	p.fill("Text", "Ten")
	release := p.hold("^PATCH")
	p.click("Save")
	p.until("window.isHeld")
	p.fill("Text", "Ten to six.")
	release()
	p.see("“Ten”")
	p.holds("Text", "Ten to six.")
	p.save("Save")
	testkit.Contains(p.T, p.Read("desk.yaml"), "say: Ten to six.")
}

func testConflicts(p *page) {
	p.click("ask")
	p.fill("Text", "Mine.")
	p.fill("Condition of edge 1", "My condition")
	p.Write("desk.yaml", strings.NewReplacer(
		"How can I help?", "Theirs.", "The caller wants hours", "Their condition", "is done", "has finished",
	).Replace(deskFlow))
	p.see("Pick what to keep")
	p.fill("Name", "Greeting")
	p.until(`seen(".conflicts fieldset").length === 2 && !named("button", "Save")`)
	wait[bool](p, `seen(".conflicts label").find((e) => e.textContent.includes("Their condition")).click(); return true`)
	p.click("Merge")
	p.holds("Condition of edge 2", "The caller has finished")
	p.save("Save")
	testkit.Contains(p.T, p.Read("desk.yaml"), "say: Mine.", "name: Greeting", "Their condition", "has finished")
}

// testConflictAtTheSave has the file change between two of the page's looks at it.
func testConflictAtTheSave(p *page) {
	p.click("hours")
	p.hold("^GET .*/agents$")
	p.until("window.isHeld")
	p.fill("Text", "Mine.")
	p.change("desk.yaml", "nodes:\n", "nodes:\n  - {id: first, type: end}\n")
	p.save("Save")
	testkit.Contains(p.T, p.Read("desk.yaml"), "{id: first, type: end}", "say: How can I help?", "{id: hours, say: Mine.,")

	p.fill("Text", "Mine again.")
	p.change("desk.yaml", "Mine.", "Theirs.")
	p.click("Save")
	p.see("Merge and save")
	p.save("Merge")
	testkit.Contains(p.T, p.Read("desk.yaml"), "{id: hours, say: Mine again.,")
}

func testOwnEditsAreNoConflict(p *page) {
	p.click("ask")
	p.fill("Condition of edge 2", "The caller has finished")
	p.click("Add")
	p.click("End call")
	p.fill("Name", "hang_up")
	p.press(kb.Enter)
	p.until(`!document.querySelector("dialog")`)
	p.click("hours")
	p.click("Remove node")
	p.save("Remove")
	p.click("ask")
	p.holds("Condition of edge 1", "The caller has finished")
	p.save("Save")
	testkit.Equal(p.T, p.Read("desk.yaml"), `start_node_id: ask
nodes:
  - id: ask
    say: How can I help?
    edges:
      - {prompt: The caller has finished, to: bye}
    tools:
      - type: end_call
        name: hang_up
  - {id: bye, type: end, say: Goodbye.}
`)
}

func testSecretsLeaveTheStorage(p *page) {
	const isStored = `JSON.stringify(sessionStorage).includes("typed-token")`
	p.click("Global settings")
	p.click("Add MCP server")
	p.fill("Name", "Shop")
	p.fill("URL", "https://shop.example.com/mcp?token=typed-token")
	p.until(isStored + ` && !JSON.stringify(localStorage).includes("typed-token")`)
	p.save("Save")
	p.until("!" + isStored + ` && !document.body.textContent.includes("typed-token")`)
	testkit.Contains(p.T, p.Read("desk.yaml"), "token=typed-token")
}
