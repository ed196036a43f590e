package browsertest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

func TestTestCallsInChromium(t *testing.T) {
	b := newBrowser(t)
	t.Run("phone features", func(t *testing.T) {
		testPhoneFeatures(b.serve(testkit.NewFolder(t, "../testdata/phone.yaml"), withKey))
	})
	errands := func(t *testing.T) *page {
		return b.serve(testkit.NewFolder(t, "../testdata/errands.yaml"), withKey, "--var", "url=https://example.com", "--var", "guest name=Ada Byron")
	}
	t.Run("slips of the hand", func(t *testing.T) { testSlips(errands(t)) })
	t.Run("nothing is lost", func(t *testing.T) { testNothingIsLost(errands(t)) })
	t.Run("junk in the storage", func(t *testing.T) { testJunkInStorage(errands(t)) })
	t.Run("hanging up", func(t *testing.T) { testHangingUp(b, t) })
	t.Run("phone width", func(t *testing.T) { testPhoneWidth(errands(t)) })
}

func (p *page) say(words string) {
	p.T.Helper()
	p.fill("What the caller says", words)
	p.press(kb.Enter)
}

func testPhoneFeatures(p *page) {
	const card = "4242424242424241"
	p.click("Start call")
	p.click("A machine answers")
	p.see("Call ended")
	p.click("Go back and answer again")
	p.click("Sit out the reminders")
	p.see("on silence: the reminders were used up")
	p.click("Go back and answer again")
	p.see("Sit out the reminders")

	p.say("Yes")
	p.see("Up to 16 keys for card")
	p.say(card)
	p.see("Let the line play out")
	p.say("stop")
	p.see("The caller heard only “I will now charge your”")
	p.see("Call ended")
	p.until(`(seen('[aria-label="Go back and answer again"]').at(-1).click(), true)`)
	p.click("Let the line play out")
	p.click("Continue")
	p.see("Call ended")
	p.until(`!JSON.stringify([sessionStorage, localStorage, document.body.innerHTML]).includes(%s)`, card[:8])

	p.click("Save as scenario")
	p.save("Save")
	p.see("Saved phone-paid.scenario.yaml")
	if script := p.Read("phone-paid.scenario.yaml"); strings.Contains(script, card) {
		p.T.Errorf("the card is saved:\n%s", script)
	}
}

func (p *page) reloadCall() {
	p.T.Helper()
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.Reload()))
}

// clickAgain is the second half of a double click, on whatever has taken the first one's place.
func (p *page) clickAgain(name string) {
	p.T.Helper()
	at := wait[[2]float64](p, `const box = named("button", %s)?.getBoundingClientRect(); return box && [box.x + 9, box.y + 9]`, name)
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2))))
}

func testSlips(p *page) {
	p.click("Start call")
	p.click("Stay and reply")
	p.say("A table, please")
	p.click("Go to reserve")
	p.fill("day *", " ")
	p.click("Continue")
	p.see("This argument is required.")
	p.fill("day *", "Monday")
	p.fill("seats", "many")
	p.click("Continue")
	p.see("The arguments do not fit")
	p.fill("seats", "2")
	p.click("Continue")

	p.fill("What the tool gives", `{"code": "A1",}`)
	p.click("Continue")
	p.see("This is not JSON")
	p.fill("What the tool gives", `{"code": "A1"}`)
	p.click("Continue")
	p.see("What does note give?")
	p.clickAgain("Continue")
	p.fill("What the tool gives", "all fine")
	p.click("Continue")
	p.click("Give it as plain text")
	p.until(`seen(".tool_result pre").at(-1).textContent === "all fine"`)
}

func testNothingIsLost(p *page) {
	p.click("Start call")
	p.click("Stay and reply")
	p.until(`seen(".bubble")[0]?.innerText.endsWith("Greeting\nGreet Ada Byron, and ask what they need.")`)
	p.say("A table, please")
	p.click("Go to reserve")
	p.fill("day *", "Monday")
	p.click("Continue")
	p.fill("What the tool gives", `{"code": "A1"}`)
	p.click("Continue")
	p.see("What does note give?")
	p.fill("What the tool gives", `{"half`)

	p.reloadCall()
	p.holds("What the tool gives", `{"half`)
	p.until(`(seen('.user [aria-label="Go back and answer again"]')[0].click(), true)`)
	p.until(`control("What the caller says")?.value === "A table, please" && !control("What the caller says").readOnly`)
	p.press(kb.Enter)
	p.click("Go to reserve")
	p.until(`control("day *")?.value === "Monday"`)
	p.click("Continue")
	p.holds("What the tool gives", `{"code": "A1"}`)

	p.click("New call")
	p.click("“A table, please”")
	p.see("What does book give?")
	p.click("Save as scenario")
	p.fill("Name", "Half a booking")
	p.save("Save")
	p.reloadCall()
	p.see("Saved half-a-booking.scenario.yaml")
}

func testHangingUp(b browser, t *testing.T) {
	var calls atomic.Int32
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer shop.Close()
	mayAnswer := make(chan struct{})
	model := llmtest.Func(t, func(llmtest.Request) llmtest.Reply {
		reply := llmtest.Call("book", `{"day": "Monday"}`)
		reply.Text, reply.Wait = "Let me see.", mayAnswer
		return reply
	})
	t.Setenv("OPENAI_BASE_URL", model.URL)
	p := b.serve(testkit.NewFolder(t, "../testdata/errands.yaml"), withKey,
		"--model", "stand-in", "--var", "url="+shop.URL, "--allow-host", shop.Listener.Addr().String())
	p.click("Live")
	p.click("Start call")
	p.until(`seen(".waiting").length === 1`)
	p.click("Hang up")
	p.see("Call ended: user hangup")
	close(mayAnswer)
	p.click("Save as scenario")
	p.save("Save")
	testkit.Equal(t, calls.Load(), 0)
}

func testPhoneWidth(p *page) {
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.EmulateViewport(390, 750)))
	p.click("Start call")
	p.click("Stay and reply")
	p.until(`control("What the caller says") && seen(".steps")[0].clientHeight > 400 && document.documentElement.scrollWidth <= 390`)
}

func testJunkInStorage(p *page) {
	p.click("Start call")
	p.click("Stay and reply")
	p.say("A table, please")
	p.click("Go to reserve")
	p.fill("day *", "Monday")
	spoil := func(prefix, junk string) {
		p.T.Helper()
		p.until(`Object.keys(sessionStorage).filter((item) => item.startsWith(%s)).map((item) => sessionStorage.setItem(item, %s)).length`, prefix, junk)
		p.reloadCall()
	}
	junk := []string{`{`, `null`, `"older"`, `{"version":1,"value":7}`, `{"version":1,"value":[7]}`, `{"version":1,"value":{"kind":"result"}}`}
	for _, text := range append(junk, `{"version":2,"value":[["day","Friday"]]}`) {
		spoil("callflow-typed-1", text)
		p.until(`control("day *")?.value === ""`)
	}
	p.fill("day *", "Monday")
	p.click("Continue")
	p.fill("What the tool gives", "half")
	for _, text := range junk {
		spoil("callflow-typed-1", text)
		p.until(`control("What the tool gives")?.value.includes("code")`)
	}
	for _, text := range append(junk, `{"version":1,"value":".."}`) {
		spoil("callflow-test-call", text)
		p.until(`named("button", "Start call") && !seen(".alert").some((alert) => alert.textContent)`)
	}
}
