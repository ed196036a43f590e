package voice_test

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/telemetry"
	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/nodes"
)

const (
	apiKey   = "key-of-the-first-tenant"
	otherKey = "key-of-the-second-tenant"
	token    = "token-of-the-mcp-server"
	// tick is how long a tool takes, and each word of the model.
	tick = 100 * time.Millisecond
)

const booking = `
default_dynamic_variables: {clinic: Maple}
mcps: [{id: desk, url: "https://desk.example.com/mcp", headers: {Authorization: "Bearer {{mcp_token}}"}}]
nodes:
  - {id: ask, say: "This is {{clinic}}. Which day?", always: book}
  - id: book
    type: mcp
    say: One moment.
    mcp_id: desk
    mcp_tool_name: book
    arguments: {day: "{{last_user_message}}"}
    response_variables: {day: day}
    next: done
  - id: done
    say: "Booked {{day}}. More?"
    edges:
      - {when: last_user_message == "no", to: bye}
      - {when: last_user_message == "person", to: person}
    else: chat
  - {id: chat, prompt: Chat.}
  - {id: person, type: transfer_call, say: Putting you through., transfer_destination: "+14155550123", on_error: nobody}
  - {id: nobody, say: Nobody is free.}
  - {id: bye, type: end, say: Goodbye now.}
`

// A rig is a whole server in a bubble, reached through pipes. Time there passes
// only when all is idle, and a goroutine that is left over fails the test.
type rig struct {
	*testing.T
	dir string
	// Each new connection goes to the next of the replicas.
	replicas []replica
	dialled  atomic.Int64
	db       string
	client   *http.Client
	spans    *tracetest.SpanRecorder
	// think and work stand in for the model and the tools.
	think func(*nodes.ModelRequest) nodes.ModelReply
	work  func(*nodes.ToolCall) nodes.ToolResult

	mu        sync.Mutex
	log       bytes.Buffer
	runs      []string
	cancelled int
	open      int
}

func serve(t *testing.T, source string, options voice.Options, test func(*rig)) {
	serveWith(t, source, func(r *rig) { r.addReplica(voice.Part(&options)) }, test)
}

func serveWith(t *testing.T, source string, start, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, dir: t.TempDir(), spans: tracetest.NewSpanRecorder()}
		r.think = func(*nodes.ModelRequest) nodes.ModelReply { return nodes.ModelReply{Text: "Let us talk."} }
		r.work = func(call *nodes.ToolCall) nodes.ToolResult { return nodes.ToolResult{Text: string(call.Arguments)} }
		r.writeFlow(source)
		r.client = &http.Client{Transport: &http.Transport{DialContext: r.dial, DisableKeepAlives: true}}
		start(r)
		defer func() {
			r.shutDown(time.Minute)
			if logged := r.logged(); strings.Contains(logged, apiKey) || strings.Contains(logged, token) || strings.Contains(logged, "panic") || r.open != 0 {
				t.Errorf("%d calls have their tools open, or the log holds a secret or a panic:\n%s", r.open, logged)
			}
		}()
		test(r)
	})
}

type replica struct {
	*server.Server
	listener *pipes
}

func (r *rig) addReplica(parts ...server.Part) {
	log := slog.New(slog.NewJSONHandler(r, &slog.HandlerOptions{Level: slog.LevelDebug}))
	catalog, err := agents.Open(r.dir, log)
	r.must(err)
	if agent := catalog.Get("agent"); agent.Broken {
		r.Fatal(agent.Problems)
	}
	measures := telemetry.New(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(r.spans)))
	env := &server.Env{
		Agents: catalog, Keys: &auth.Ring{}, Model: measures.Model(r), Tools: measures.Toolbox(r), Log: log, Telemetry: measures,
		Variables: map[string]string{"mcp_token": token}, DB: r.db,
	}
	env.Keys.Add(auth.Fixed(apiKey))
	env.Keys.Add(secondTenant{})
	added := replica{listener: &pipes{conns: make(chan net.Conn), closed: make(chan struct{})}}
	added.Server, err = server.Start(added.listener, env, parts...)
	r.must(err)
	r.locked(func() { r.replicas = append(r.replicas, added) })
}

func (r *rig) dial(ctx context.Context, network, address string) (net.Conn, error) {
	var next replica
	r.locked(func() { next = r.replicas[int(r.dialled.Add(1))%len(r.replicas)] })
	return next.listener.dial(ctx, network, address)
}

type secondTenant struct{}

func (secondTenant) Check(_ context.Context, secret string) (auth.Key, error) {
	if secret != otherKey {
		return auth.Key{}, auth.ErrUnknown
	}
	return auth.Key{ID: "second", Tenant: "second", VoiceOnly: true}, nil
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) shutDown(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	for _, each := range r.replicas {
		if err := each.Shutdown(ctx); err != nil {
			r.Error(err)
		}
	}
}

func (r *rig) writeFlow(source string) {
	r.must(os.WriteFile(filepath.Join(r.dir, "agent.yaml"), []byte(source), 0o600))
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *rig) Write(line []byte) (n int, err error) {
	r.locked(func() { n, err = r.log.Write(line) })
	return n, err
}

func (r *rig) logged() (log string) {
	r.locked(func() { log = r.log.String() })
	return log
}

func (r *rig) wantLogged(text string) {
	r.Helper()
	if !strings.Contains(r.logged(), text) {
		r.Errorf("the log lacks %s:\n%s", text, r.logged())
	}
}

func (r *rig) toolRuns() (runs []string) {
	r.locked(func() { runs = slices.Clone(r.runs) })
	return runs
}

func (r *rig) wantRuns(want ...string) {
	r.Helper()
	if !slices.Equal(r.toolRuns(), want) {
		r.Errorf("the tools that ran are %q, want %q", r.toolRuns(), want)
	}
}

func waitTick(ctx context.Context) bool {
	select {
	case <-time.After(tick):
		return true
	case <-ctx.Done():
		return false
	}
}

func (r *rig) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	reply := r.think(request)
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		if !waitTick(ctx) {
			return nodes.ModelReply{}, ctx.Err()
		}
		if onText != nil {
			onText(word)
		}
	}
	return reply, nil
}

func (r *rig) Open([]nodes.Endpoint) nodes.Tools {
	r.locked(func() { r.open++ })
	return r
}

func (r *rig) Close() { r.locked(func() { r.open-- }) }

func (r *rig) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	r.locked(func() { r.runs = append(r.runs, call.Name+string(call.Arguments)) })
	if !waitTick(ctx) {
		r.locked(func() { r.cancelled++ })
		return nodes.ToolResult{Failure: "cancelled"}
	}
	return r.work(call)
}

// pipes is a listener with no socket.
type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.conns <- far:
		return near, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error   { p.once.Do(func() { close(p.closed) }); return nil }
func (p *pipes) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }
