// Package server runs the parts of `callflow serve` behind one listener.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"github.com/callflow/callflow/internal/adapter/knowledge"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/operator"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/serve/telemetry"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// ErrNoKey stops a server that nobody could use.
var ErrNoKey = errors.New("the server needs a key: set CALLFLOW_API_KEY")

// An Env is what the parts of one server share.
type Env struct {
	// Mux has no check of keys in front of it: each part checks its own routes.
	Mux    *Mux
	Agents *agents.Catalog
	Keys   *auth.Ring
	// Store, Versions and Gate are set by the part that opens the database, and nil without one.
	Store     *store.Store
	Versions  *agents.Versions
	Gate      *api.Gate
	Knowledge knowledge.Library
	// Lookahead is nil unless requests may be started on a guess.
	Lookahead *interpreter.Lookahead
	// Model is nil if the server has none. It and Tools report to Telemetry.
	Model      nodes.Model
	Tools      nodes.Toolbox
	AllowHosts []string
	// Variables are given to every conversation.
	Variables operator.Variables
	Log       *slog.Logger
	Telemetry *telemetry.Telemetry
	// BaseURL is where the server listens, such as http://127.0.0.1:8080.
	BaseURL string
	// DB is the value of --db, which may hold a password.
	DB string
	// Out is standard output, for what the operator must see and no log may hold.
	Out io.Writer
}

// SecretVariables names the operator's variables that any agent uses as a
// credential. A conversation with another agent must not show them either.
func (env *Env) SecretVariables() (names []string) {
	if len(env.Variables) == 0 {
		return nil
	}
	for _, agent := range env.Agents.List() {
		if agent.Flow != nil {
			names = append(names, env.Variables.SecretIn(agent.Flow)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A Mux is an [http.ServeMux] that can list its routes.
type Mux struct {
	http.ServeMux
	patterns []string
}

// Handle adds a route, before any request is served.
func (m *Mux) Handle(pattern string, handler http.Handler) {
	m.patterns = append(m.patterns, pattern)
	m.ServeMux.Handle(pattern, handler)
}

// HandleFunc is Handle for a function.
func (m *Mux) HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request)) {
	m.Handle(pattern, http.HandlerFunc(handler))
}

// A Part is one set of routes, with what runs behind them.
type Part struct {
	Name string
	// Flags adds the part's flags to the command.
	Flags func(*pflag.FlagSet)
	// Start mounts the part before any request is served. Its ctx lasts until
	// every part has stopped.
	Start func(ctx context.Context, env *Env) (Stop, error)
}

// Stop says how a part shuts down. Either function may be nil.
type Stop struct {
	// Drain refuses new work, ends endless streams, and waits for the work under
	// way, until ctx ends. Requests are still served meanwhile.
	Drain func(ctx context.Context)
	// Close releases what the part holds, once no request is being served.
	Close func() error
}

// A Server is a running set of parts.
type Server struct {
	env      *Env
	http     *http.Server
	stops    []Stop
	cancel   context.CancelFunc
	watching sync.WaitGroup
	draining atomic.Bool
	failed   chan error
}

// Start fills in env's Mux and BaseURL, starts the parts in order, and serves on
// the listener, which it takes over. If it fails, it leaves nothing running.
func Start(listener net.Listener, env *Env, parts ...Part) (*Server, error) {
	ctx, cancel := context.WithCancel(context.Background())
	env.Mux = &Mux{}
	env.BaseURL = baseURL(listener.Addr())
	s := &Server{env: env, cancel: cancel, failed: make(chan error, 1), http: &http.Server{
		Handler: env.Mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(env.Log.Handler(), slog.LevelWarn),
	}}
	env.Mux.HandleFunc("GET /healthz", s.health)
	env.Mux.HandleFunc("GET /readyz", s.ready)
	env.Mux.HandleFunc("GET /metrics", s.metrics)
	if err := s.startParts(ctx, parts); err != nil {
		now, stop := context.WithTimeout(ctx, time.Second)
		defer stop()
		return nil, errors.Join(err, listener.Close(), s.Shutdown(now))
	}
	env.Log.Debug("routes mounted", "routes", env.Mux.patterns)
	s.watching.Go(func() { env.Agents.Watch(ctx, time.Second) })
	s.watching.Go(func() { s.warmKnowledge(ctx) })
	s.watching.Go(func() { s.failed <- s.http.Serve(listener) })
	return s, nil
}

func (s *Server) startParts(ctx context.Context, parts []Part) error {
	for _, part := range parts {
		stop, err := part.Start(ctx, s.env)
		if err != nil {
			return fmt.Errorf("%s: %w", part.Name, err)
		}
		s.stops = append(s.stops, stop)
	}
	if s.env.Keys.Empty() {
		return ErrNoKey
	}
	return nil
}

func (s *Server) warmKnowledge(ctx context.Context) {
	for _, agent := range s.env.Agents.List() {
		if agent.Flow != nil && ctx.Err() == nil {
			s.env.Knowledge.Warm(graph.Of(agent.Flow))
		}
	}
}

func baseURL(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(tcp.Port)
	}
	return "http://" + address.String()
}

// Failed yields the error of a listener that has stopped.
func (s *Server) Failed() <-chan error { return s.failed }

// Shutdown drains every part until ctx ends, and then cuts off what is left.
// The listener stays open while they drain, so that a call can reconnect.
func (s *Server) Shutdown(ctx context.Context) error {
	s.draining.Store(true)
	var drains sync.WaitGroup
	for _, stop := range s.stops {
		if stop.Drain != nil {
			drains.Go(func() { stop.Drain(ctx) })
		}
	}
	drains.Wait()
	var err error
	if s.http.Shutdown(ctx) != nil {
		err = s.http.Close()
	}
	for _, stop := range slices.Backward(s.stops) {
		if stop.Close != nil {
			err = errors.Join(err, stop.Close())
		}
	}
	s.cancel()
	s.watching.Wait()
	s.env.Knowledge.Close()
	return err
}

// health stays 200 without the database, since a restart would only lose the calls in memory.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) { s.tellStatus(w, http.StatusOK) }

func (s *Server) ready(w http.ResponseWriter, _ *http.Request) {
	s.tellStatus(w, http.StatusServiceUnavailable)
}

func (s *Server) tellStatus(w http.ResponseWriter, withoutDatabase int) {
	code, status := http.StatusOK, "ok"
	if s.draining.Load() {
		code, status = http.StatusServiceUnavailable, "draining"
	} else if s.env.Store != nil && !s.env.Store.Reachable() {
		code, status = withoutDatabase, "database_unreachable"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, "{\"status\":%q}\n", status)
}

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) {
	switch key, err := s.env.Keys.Check(r.Context(), auth.Secret(r)); {
	case errors.Is(err, auth.ErrUnknown):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, err.Error(), http.StatusUnauthorized)
	case err != nil:
		http.Error(w, "the key cannot be checked now", http.StatusServiceUnavailable)
	case key.VoiceOnly:
		http.Error(w, "this key is for the voice endpoints only", http.StatusForbidden)
	default:
		s.env.Telemetry.Handler().ServeHTTP(w, r)
	}
}
