// Package browsertest drives the studio in Chromium. It is a module of its own,
// so that those who embed callflow do not inherit chromedp.
package browsertest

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

	"github.com/callflow/callflow/internal/testkit"
)

const (
	repository  = "../../../.."
	orderStatus = repository + "/examples/order-status"
	ordersFlow  = "../testdata/orders.yaml"
	editorKey   = "editor-key"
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
		testkit.Missing(t, "chromium on the PATH")
	}
	program := filepath.Join(t.TempDir(), "callflow")
	build := exec.Command("go", "build", "-o", program, "./cmd/callflow")
	build.Dir = repository
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.WindowSize(1440, 1000), chromedp.WSURLReadTimeout(patience))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(stop)
	testkit.Must(t, chromedp.Do(ctx))
	return browser{ctx, program}
}

// A page is a tab on a running `callflow serve`.
type page struct {
	testkit.Folder
	ctx        context.Context
	link       string
	stopServer func()
}

// serve starts the server, and opens the link that it prints with this after it.
func (b browser) serve(flows testkit.Folder, fragment string, flags ...string) *page {
	t := flows.T
	command := exec.Command(b.program, append([]string{"serve", "--flows", flows.Path, "--listen", "127.0.0.1:0", "--drain", "1s"}, flags...)...)
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "CALLFLOW_API_KEY="+editorKey)
	output, err := command.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, command.Start())
	p := &page{Folder: flows, stopServer: sync.OnceFunc(func() { _, _ = command.Process.Kill(), command.Wait() })}
	t.Cleanup(p.stopServer)
	line, err := bufio.NewReader(output).ReadString('\n')
	testkit.Must(t, err)
	p.link = strings.TrimSpace(strings.TrimPrefix(line, "studio:"))

	var closeTab context.CancelFunc
	p.ctx, closeTab = chromedp.NewContext(b.ctx)
	testkit.Must(t, chromedp.Do(p.ctx))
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
	testkit.Must(t, chromedp.Do(p.ctx, chromedp.Navigate(p.link+fragment)))
	return p
}

// finder finds what a person can see and use by the words that they know it by.
const finder = `
	const seen = (selector) => [...([...document.querySelectorAll("dialog")].at(-1) ?? document).querySelectorAll(selector)].filter((e) => e.checkVisibility());
	const named = (selector, name) => seen(selector).find((e) => !e.disabled && e.ariaBusy !== "true" &&
		[e.ariaLabel, e.labels?.[0]?.textContent, e.textContent, e.querySelector("strong, .clip")?.textContent].some((text) => text?.trim() === name));
	const control = (name) => named("input, textarea, select", name);`

// wait returns the first value of the script that is not empty.
func wait[T any](p *page, script string, args ...any) T {
	p.T.Helper()
	quoted := make([]any, len(args))
	for i, arg := range args {
		quoted[i], _ = json.Marshal(arg)
	}
	script = fmt.Sprintf(script, quoted...)
	value, err := chromedp.Run(p.ctx, chromedp.Poll[T]("(() => {"+finder+script+"})()",
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(patience)))
	if err != nil {
		text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		p.T.Fatalf("%s: %v; the page says:\n%s", script, err, text)
	}
	return value
}

func (p *page) until(condition string, args ...any) {
	p.T.Helper()
	wait[bool](p, "return Boolean("+condition+")", args...)
}

func (p *page) see(text string) {
	p.T.Helper()
	p.until("document.body.innerText.includes(%s)", text)
}

func (p *page) press(keys string) {
	p.T.Helper()
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.KeyEvent(keys)))
}

// click waits until the thing is at rest and uncovered, and clicks it with the mouse.
func (p *page) click(name string) {
	p.T.Helper()
	at := wait[[2]float64](p, `const e = named("button, summary, label, a, .card", %s);
		if (!e) return;
		if (!e.closest(".react-flow")) e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2], last = e.lastSeenAt;
		e.lastSeenAt = String(at);
		return last === e.lastSeenAt && e.contains(document.elementFromPoint(...at)) && at`, name)
	testkit.Must(p.T, chromedp.Do(p.ctx, chromedp.MouseClickXY(at[0], at[1])))
}

func (p *page) fill(name, text string) {
	p.T.Helper()
	wait[bool](p, `const e = control(%s); e?.focus(); e?.select(); return e && !e.readOnly`, name)
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	testkit.Must(p.T, err)
}

func (p *page) choose(name, option string) {
	p.T.Helper()
	wait[bool](p, `const e = control(%s); e?.focus();
		const option = [...(e?.options ?? [])].find((o) => o.text === %s);
		if (option) { e.value = option.value; e.dispatchEvent(new Event("change", {bubbles: true})) }
		return Boolean(option)`, name, option)
}

// save clicks the button, and waits for its form to go.
func (p *page) save(button string) {
	p.T.Helper()
	p.click(button)
	p.until(`!document.querySelector("dialog") && seen(".actions").length === 0`)
}
