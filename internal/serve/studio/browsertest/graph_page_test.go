package browsertest

import (
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/callflow/callflow/internal/testkit"
)

type point [2]float64

// spot returns the middle of a part of the graph, once that is at rest.
func (p *page) spot(selector string) point {
	p.T.Helper()
	return wait[point](p, `const e = document.querySelector(%s);
		if (!e?.checkVisibility({visibilityProperty: true})) return;
		const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2], last = e.lastSpot;
		e.lastSpot = String(at);
		return last === e.lastSpot && at`, selector)
}

func card(id string) string { return `.react-flow__node[data-id="` + id + `"]` }

func (p *page) mouse(kind input.DispatchMouseEventType, at point, held bool) {
	p.T.Helper()
	event := input.DispatchMouseEventParams{Type: kind, X: at[0], Y: at[1]}
	if held {
		event.Button = input.MouseButtonLeft
		event.ClickCount = 1
	}
	_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, event)
	testkit.Must(p.T, err)
}

func (p *page) hover(selector string) {
	p.T.Helper()
	p.mouse(input.DispatchMouseEventTypeMouseMoved, p.spot(selector), false)
}

// pull moves the mouse with its button down, and leaves it down.
func (p *page) pull(from, to point) {
	p.T.Helper()
	p.mouse(input.DispatchMouseEventTypeMouseMoved, from, false)
	p.mouse(input.DispatchMouseEventTypeMousePressed, from, true)
	const steps = 20
	for step := 1.0; step <= steps; step++ {
		p.mouse(input.DispatchMouseEventTypeMouseMoved, point{from[0] + (to[0]-from[0])*step/steps, from[1] + (to[1]-from[1])*step/steps}, true)
	}
}

func (p *page) drop(at point) {
	p.T.Helper()
	p.mouse(input.DispatchMouseEventTypeMouseReleased, at, true)
}

func (p *page) drag(from, to point) {
	p.T.Helper()
	p.pull(from, to)
	p.drop(to)
}

// dragBy returns where the node then is.
func (p *page) dragBy(id string, across, down float64) point {
	p.T.Helper()
	from := p.spot(card(id) + " header")
	p.drag(from, point{from[0] + across, from[1] + down})
	return p.spot(card(id) + " header")
}

func (p *page) drawEdge(from, to string) {
	p.T.Helper()
	p.hover(card(from) + " header")
	p.drag(p.spot(card(from)+" .connector"), p.spot(card(to)+" header"))
}

// pressOn gives a node the focus, and presses a key with modifiers held.
func (p *page) pressOn(id, key string, held ...kb.Modifier) {
	p.T.Helper()
	p.until(`!document.querySelector("dialog") && (document.querySelector(%[1]s)?.focus(), document.activeElement.matches(%[1]s))`, card(id))
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.KeyEvent(key, chromedp.KeyModifiers(held...))))
}

// fileWhere returns a file once it passes a test. Each look at the page is the pause between two at the file.
func (p *page) fileWhere(name string, passes func(text string) bool) string {
	p.T.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if text := p.Read(name); passes(text) {
			return text
		}
		p.spot("body")
	}
	p.T.Fatalf("%s did not become what was expected:\n%s", name, p.Read(name))
	return ""
}

func (p *page) fileHas(name, part string) string {
	p.T.Helper()
	return p.fileWhere(name, func(text string) bool { return strings.Contains(text, part) })
}

func (p *page) fileIs(name, want string) {
	p.T.Helper()
	p.fileWhere(name, func(text string) bool { return text == want })
}
