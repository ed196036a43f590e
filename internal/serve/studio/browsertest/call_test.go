package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/callflow/callflow/internal/testkit"
)

func TestTestCallsInChromium(t *testing.T) {
	b := newBrowser(t)
	t.Run("phone features", func(t *testing.T) {
		testPhoneFeatures(b.serve(testkit.NewFolder(t, "../testdata/phone.yaml"), withKey))
	})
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
	p.see("Saved phone-paid.scenario.yaml")
	if script := p.Read("phone-paid.scenario.yaml"); strings.Contains(script, card) {
		p.T.Errorf("the card is saved:\n%s", script)
	}
}
