package main

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/internal/testkit/storetest"
	"github.com/callflow/callflow/nodes"
)

const threadsKey = "sk_threads_test"

// A replica is `callflow serve` as a real process, which can be started many times.
type replica struct {
	t     *testing.T
	args  []string
	model string
	url   atomic.Value // "" while it is down
	kill  func()
	// prepare, if set, may change the command before it starts as process.
	prepare func(*exec.Cmd)
	process *os.Process
}

func newReplica(t *testing.T, model, db string, args ...string) *replica {
	r := &replica{t: t, model: model, kill: func() {}, args: append([]string{"serve", "--listen", "127.0.0.1:0", "--model", "test", "--db", db}, args...)}
	r.url.Store("")
	t.Cleanup(func() { r.kill() })
	return r
}

// address is "" while the server is down.
func (r *replica) address() string { return r.url.Load().(string) }

var listeningAt = regexp.MustCompile(`msg=listening url=(\S+)`)

// start returns a channel that closes once the server listens, or has ended.
func (r *replica) start() <-chan struct{} {
	cmd := exec.Command("callflow", r.args...)
	cmd.Env = append(os.Environ(), "CALLFLOW_API_KEY="+threadsKey, "OPENAI_BASE_URL="+r.model, "OPENAI_API_KEY=")
	if r.prepare != nil {
		r.prepare(cmd)
	}
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		r.t.Fatal(err)
	}
	r.process = cmd.Process
	ready := make(chan struct{})
	var reading sync.WaitGroup
	reading.Go(func() {
		announce := sync.OnceFunc(func() { close(ready) })
		defer announce()
		for lines := bufio.NewScanner(log); lines.Scan(); {
			if match := listeningAt.FindStringSubmatch(lines.Text()); match != nil {
				r.url.Store(match[1])
				announce()
			} else if !strings.Contains(lines.Text(), "level=INFO") && !strings.Contains(lines.Text(), "level=WARN") {
				r.t.Error("the server said: ", lines.Text())
			}
		}
	})
	r.kill = sync.OnceFunc(func() {
		r.url.Store("")
		_ = cmd.Process.Kill()
		reading.Wait()
		_ = cmd.Wait()
		r.url.Store("")
	})
	return ready
}

func (r *replica) mustStart() {
	<-r.start()
	if r.address() == "" {
		r.t.Fatal("the server did not start")
	}
}

// A printedCall is a curl command from a page, with the response that follows it there.
type printedCall struct{ command, response string }

// followPage runs a page's commands in a shell, changing only the host, the key and
// the thread's id. Each response must have all that the page shows.
func followPage(t *testing.T, host string, calls []printedCall) {
	model := llmtest.Func(t, func(request llmtest.Request) llmtest.Reply {
		if request.Messages[len(request.Messages)-1].Role == "tool" {
			return llmtest.Say("Taking you to your profile.")
		}
		return llmtest.Reply{Calls: []nodes.FunctionCall{{ID: "call_abc123", Name: "navigate_to", Arguments: `{"screen": "/profile"}`}}}
	})
	server := newReplica(t, model.URL, storetest.New(t, "sqlite"), "--flows", "../../examples")
	<-server.start()
	if len(calls) < 3 {
		t.Fatalf("the page has %d commands", len(calls))
	}
	changes := []string{host, server.url.Load().(string), "sk_your_key_here", threadsKey}
	for _, call := range calls {
		shell := exec.CommandContext(t.Context(), "sh", "-c", strings.NewReplacer(changes...).Replace(call.command))
		shell.Env = append(os.Environ(), "no_proxy=*")
		output, err := shell.Output()
		if err != nil {
			t.Fatalf("%s: %v", call.command, err)
		}
		got, want := gjson.ParseBytes(output), gjson.Parse(call.response)
		if id := want.Get("thread.threadId"); id.Exists() {
			changes = append(changes, id.String(), got.Get("thread.threadId").String())
		}
		if !gjson.Valid(call.response) || !holdsAll(got, want) {
			t.Errorf("%s\ngave %s\nThe page shows %s", call.command, output, call.response)
		}
	}
}

var idOrTime = regexp.MustCompile(`^[0-9a-f]{8}-|^\d{4}-\d\d-\d\dT`)

func holdsAll(got, want gjson.Result) bool {
	switch {
	case want.IsArray() && len(got.Array()) != len(want.Array()):
		return false
	case want.IsArray() || want.IsObject():
		same := true
		want.ForEach(func(key, value gjson.Result) bool {
			same = holdsAll(got.Get(key.String()), value)
			return same
		})
		return same
	case idOrTime.MatchString(want.Str):
		return idOrTime.MatchString(got.Str)
	default:
		return got.Raw == want.Raw
	}
}

func printedCalls(page []byte, pattern string) (calls []printedCall) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(page), -1) {
		calls = append(calls, printedCall{match[1], match[2]})
	}
	return calls
}

func TestTheSpecificationsCommandsWorkAsPrinted(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../shared/spec/client-tools.txt")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("the specification is not here: ", err)
	} else if err != nil {
		t.Fatal(err)
	}
	host := regexp.MustCompile(`curl -X POST (https://[^/]+)`).FindSubmatch(page)
	followPage(t, string(host[1]), printedCalls(page, `(?ms)^(curl .*?^\}')$.*?^(\{$.*?^\})$`))
}

func TestTheThreadManualsCommandsWorkAsPrinted(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/threads.md")
	if err != nil {
		t.Fatal(err)
	}
	followPage(t, "http://127.0.0.1:8080", printedCalls(page, "(?ms)^```sh\n(curl .*?)^```$.*?^```json\n(.*?)^```$"))
}
