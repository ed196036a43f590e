package studio

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// patience is generous: it is used up only by a test that fails.
const patience = 30 * time.Second

// A browser is Chromium, and the built command for it to talk to.
type browser struct {
	ctx     context.Context
	program string
}

func newBrowser(t *testing.T) browser {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		missing(t, "chromium on the PATH")
	}
	program := filepath.Join(t.TempDir(), "callflow")
	if output, err := exec.Command("go", "build", "-o", program, "../../../cmd/callflow").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.WindowSize(1440, 1000), chromedp.WSURLReadTimeout(patience))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(stop)
	must(t, chromedp.Do(ctx))
	return browser{ctx, program}
}

// A page is a tab on a running `callflow serve`.
type page struct {
	folder
	ctx        context.Context
	link       string
	stopServer func()
}

// serve starts the server, and opens the link that it prints with this after it.
func (b browser) serve(flows folder, fragment string, flags ...string) *page {
	t := flows.t
	command := exec.Command(b.program, append([]string{"serve", "--flows", flows.path, "--listen", "127.0.0.1:0", "--drain", "1s"}, flags...)...)
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "CALLFLOW_API_KEY="+editorKey)
	output, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	p := &page{folder: flows, stopServer: sync.OnceFunc(func() { _, _ = command.Process.Kill(), command.Wait() })}
	t.Cleanup(p.stopServer)
	line, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	p.link = strings.TrimSpace(strings.TrimPrefix(line, "studio:"))

	var closeTab context.CancelFunc
	p.ctx, closeTab = chromedp.NewContext(b.ctx)
	must(t, chromedp.Do(p.ctx))
	var watching sync.WaitGroup
	messages := chromedp.Console(p.ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// Refusals are expected. Exceptions and breaches of the content policy are not.
			if !strings.Contains(message.Text, "Failed to load resource") && message.Type != "debug" {
				t.Errorf("the console says: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() { closeTab(); watching.Wait() })
	must(t, chromedp.Do(p.ctx, chromedp.Navigate(p.link+fragment)))
	return p
}

// finder finds what a person can see and use by the words that they know it by.
const finder = `
	const seen = (selector) => [...(document.querySelector("dialog") ?? document).querySelectorAll(selector)].filter((e) => e.checkVisibility());
	const named = (selector, name) => seen(selector).find((e) => !e.disabled && e.ariaBusy !== "true" &&
		[e.ariaLabel, e.labels?.[0]?.textContent, e.textContent, e.querySelector("strong, .clip")?.textContent].some((text) => text?.trim() === name));
	const control = (name) => named("input, textarea, select", name);`

// wait returns the first value of the script that is not empty.
func wait[T any](p *page, script string, args ...any) T {
	p.t.Helper()
	quoted := make([]any, len(args))
	for i, arg := range args {
		quoted[i], _ = json.Marshal(arg)
	}
	script = fmt.Sprintf(script, quoted...)
	value, err := chromedp.Run(p.ctx, chromedp.Poll[T]("(() => {"+finder+script+"})()",
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(patience)))
	if err != nil {
		text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		p.t.Fatalf("%s: %v; the page says:\n%s", script, err, text)
	}
	return value
}

func (p *page) until(condition string, args ...any) {
	p.t.Helper()
	wait[bool](p, "return Boolean("+condition+")", args...)
}

func (p *page) see(text string) {
	p.t.Helper()
	p.until("document.body.innerText.includes(%s)", text)
}

func (p *page) press(keys string) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.ctx, chromedp.KeyEvent(keys)))
}

// click waits until the thing is at rest and uncovered, and clicks it with the mouse.
func (p *page) click(name string) {
	p.t.Helper()
	at := wait[[2]float64](p, `const e = named("button, summary, label, a, .card", %s);
		if (!e) return;
		if (!e.closest(".card")) e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2], last = e.lastSeenAt;
		e.lastSeenAt = String(at);
		return last === e.lastSeenAt && e.contains(document.elementFromPoint(...at)) && at`, name)
	must(p.t, chromedp.Do(p.ctx, chromedp.MouseClickXY(at[0], at[1])))
}

func (p *page) fill(name, text string) {
	p.t.Helper()
	wait[bool](p, `const e = control(%s); e?.focus(); e?.select(); return e && !e.readOnly`, name)
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	must(p.t, err)
}

func (p *page) choose(name, option string) {
	p.t.Helper()
	wait[bool](p, `const e = control(%s); e?.focus();
		const option = [...(e?.options ?? [])].find((o) => o.text === %s);
		if (option) { e.value = option.value; e.dispatchEvent(new Event("change", {bubbles: true})) }
		return Boolean(option)`, name, option)
}

// save clicks the button, and waits for its form to go.
func (p *page) save(button string) {
	p.t.Helper()
	p.click(button)
	p.until(`!document.querySelector("dialog") && seen(".actions").length === 0`)
}
