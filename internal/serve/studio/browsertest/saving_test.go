package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/callflow/callflow/internal/testkit"
)

const guardedFlow = `rules:
  - {reach: refund, only_after: verify}
mcps: [{id: shop, url: "https://shop.example.com/mcp", headers: {X-PAT: hidden-token}}]
start_node_id: ask
nodes:
  - {id: ask, say: What can I do for you?, always: verify}
  - {id: verify, say: What is your postcode?, always: refund}
  - {id: refund, type: end, say: Refunded.}
`

func TestSaving(t *testing.T) {
	b := newBrowser(t)
	guarded := func(t *testing.T) *page { return b.serveFile(t, "refund.yaml", guardedFlow) }
	t.Run("the diff", func(t *testing.T) { testTheDiffIsShown(guarded(t)) })
	t.Run("a broken rule", func(t *testing.T) { testABrokenRuleAsks(guarded(t)) })
	t.Run("own keys in an export", func(t *testing.T) {
		testOwnKeysAsk(b.serve(testkit.NewFolder(t, "../testdata/export.json"), withKey))
	})
	t.Run("source", func(t *testing.T) { testSource(guarded(t)) })
	t.Run("source on one line", func(t *testing.T) { testMinifiedSource(b, t) })
	t.Run("source that does not parse", func(t *testing.T) {
		testMendingSource(b.serveFile(t, "refund.yaml", strings.Replace(guardedFlow, "Refunded.}", "Refunded.", 1)))
	})
}

func testTheDiffIsShown(p *page) {
	p.click("verify")
	p.fill("Text", "What is your name?")
	p.click("1 change")
	p.until(`seen("del")[0]?.textContent === "postcode?" && seen("ins")[0]?.textContent === "name?"`)
	p.save("Save")
	testkit.Contains(p.T, p.Read("refund.yaml"), "What is your name?")
}

func testABrokenRuleAsks(p *page) {
	p.click("ask")
	p.choose("Always", "refund")
	p.see("1 rule would fail")
	p.click("Save")
	p.until(`document.querySelector("dialog")?.innerText.includes("refund only after verify is broken: ask -> refund")`)
	p.click("Don't save")
	p.until(`named("button", "Save") && control("Always").value === "refund" && seen(".alert").length === 0`)
	testkit.Equal(p.T, p.Read("refund.yaml"), guardedFlow)
	p.click("Save")
	p.save("Save anyway")
	testkit.Contains(p.T, p.Read("refund.yaml"), "for you?, always: refund")
}

func testOwnKeysAsk(p *page) {
	p.click("Greet")
	p.choose("On silence", "Check")
	p.click("Save")
	p.until(`document.querySelector("dialog")?.innerText.includes("Retell has no on_silence")`)
	p.save("Save anyway")
	testkit.Contains(p.T, p.Read("export.json"), `"on_silence": "check"`)
}

const editor = `document.querySelector(".editor")?.shadowRoot`

// typeOnLine types at the end of the source's line that has this text.
func (p *page) typeOnLine(line, text string) {
	p.T.Helper()
	at := wait[[2]float64](p, `const box = [...(`+editor+`?.querySelectorAll(".cm-line") ?? [])]
		.find((e) => e.textContent.includes(%s))?.getBoundingClientRect();
		return box?.width && [box.right - 4, box.bottom - 4]`, line)
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.MouseClickXY(at[0], at[1])))
	p.press(kb.End)
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	testkit.Must(p.T, err)
}

func testSource(p *page) {
	p.click("Source")
	p.until(editor + `?.querySelector(".cm-lintRange-warning")?.closest(".cm-line").textContent.includes("X-PAT: ***(1)")`)
	p.typeOnLine("start_node_id", "x")
	p.see("The flow would not run")
	p.until(editor + `.querySelector(".cm-lintRange-error")?.closest(".cm-line").textContent === "start_node_id: askx"`)
	p.click("Save")
	p.see("would no longer run")
	p.typeOnLine("start_node_id", "")
	p.press(kb.Backspace + " # and/or")

	p.change("refund.yaml", "Refunded.", "Done.")
	p.until(editor + `.textContent.includes("say: Done.")`)
	p.reloadWithDrafts()
	p.click("Source")
	p.save("Save")
	testkit.Equal(p.T, p.Read("refund.yaml"), strings.NewReplacer("Refunded.", "Done.", "_id: ask", "_id: ask # and/or").Replace(guardedFlow))
}

func testMendingSource(p *page) {
	p.until(editor + `?.querySelector(".cm-lintRange-error") && !` + editor + `.textContent.includes("hidden-token")`)
	p.typeOnLine("Refunded.", "}")
	p.see("The flow would run again")
	withControl := chromedp.KeyModifiers(kb.ModifierCtrl)
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.KeyEvent("s", withControl), chromedp.KeyEvent("f", withControl)))
	p.until(`seen(".card").length === 3 && seen(".actions").length === 0 && ` + editor + `.querySelector(".cm-search")`)
	testkit.Equal(p.T, p.Read("refund.yaml"), guardedFlow)

	p.click("Node")
	wait[bool](p, `const finding = seen(".findings-list button")[0]; finding?.click(); return Boolean(finding)`)
	p.until(editor + `.querySelector(".cm-focused .cm-activeLine")?.textContent.startsWith("mcps:")`)
}

func testMinifiedSource(b browser, t *testing.T) {
	long := strings.Repeat("Goodbye. ", 40)
	p := b.serveFile(t, "small.json", `{"x-rate":1.10,"nodes":[{"id":"bye","type":"end","say":"`+long+`"}]}`)
	p.click("Source")
	p.click("Spread it over lines")
	p.see("no change of behaviour")
	p.save("Save")
	testkit.Contains(t, p.Read("small.json"), "{\n  \"x-rate\": 1.10,\n", long)
}
