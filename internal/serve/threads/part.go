package threads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/connectedapps"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/store"
)

// DefaultDB is the database of a command without --db.
const DefaultDB = "callflow.db"

// Options configure the thread API. [Defaults] gives a set to start from.
type Options struct {
	// PlatformFile lists the MCP servers that threads may select.
	PlatformFile string
	// The timeouts apply to threads that set none.
	ClientToolTimeout, ApprovalTimeout time.Duration
	// Workers is how many model requests and tool calls run at once.
	Workers int
	// KeepFor is how long a thread is kept after its last change. Zero keeps it for ever.
	KeepFor server.Retention
	Limits  api.Limits
	Getenv  func(string) string
}

// Defaults returns the options of a server without flags.
func Defaults() *Options {
	return &Options{
		ClientToolTimeout: 5 * time.Minute, ApprovalTimeout: time.Hour, Workers: 500,
		Limits: api.Limits{Rate: 2000, Concurrent: 2000}, Getenv: os.Getenv,
	}
}

// Part returns the thread API as a part of a server. It opens the server's store, and
// adds its keys, so it starts before the other parts.
func Part(o *Options) server.Part {
	return server.Part{Name: "threads", Start: o.start, Flags: func(flags *pflag.FlagSet) {
		flags.StringVar(&o.PlatformFile, "platform", "", "read the MCP servers that threads may select from `FILE`")
		flags.DurationVar(&o.ClientToolTimeout, "client-tool-timeout", o.ClientToolTimeout, "wait this long for the result of a client tool")
		flags.DurationVar(&o.ApprovalTimeout, "approval-timeout", o.ApprovalTimeout, "wait this long for an approval")
		flags.Var(&o.KeepFor, "keep-threads", "delete a thread that has not changed for this long, such as 90d; 0 for never")
		flags.IntVar(&o.Workers, "workers", o.Workers, "run `N` model requests and tool calls of threads at once")
		flags.IntVar(&o.Limits.Rate, "rate-limit", o.Limits.Rate, "let each tenant send `N` API requests a second; 0 for any number")
		flags.IntVar(&o.Limits.Concurrent, "max-requests", o.Limits.Concurrent, "let each tenant have `N` API requests and streams open; 0 for any number")
	}}
}

func (o *Options) check() error {
	switch {
	case o.ClientToolTimeout <= 0 || o.ApprovalTimeout <= 0:
		return errors.New("--client-tool-timeout and --approval-timeout must be above zero")
	case o.Workers < 1 || o.Workers > 10_000:
		return errors.New("--workers must be from 1 to 10000")
	case o.Limits.Rate < 0 || o.Limits.Concurrent < 0:
		return errors.New("--rate-limit and --max-requests cannot be negative")
	}
	return nil
}

func (o *Options) start(ctx context.Context, env *server.Env) (server.Stop, error) {
	if err := o.check(); err != nil {
		return server.Stop{}, err
	}
	servers, err := connectedapps.New(connectedapps.Options{
		ConfigFile: o.PlatformFile, AllowHosts: env.AllowHosts, Agents: env.Agents, Variables: env.Variables, Getenv: o.Getenv, Logger: env.Log,
	})
	if err != nil {
		return server.Stop{}, err
	}
	db, err := store.Open(ctx, cmp.Or(env.DB, DefaultDB))
	if err != nil {
		servers.Close()
		return server.Stop{}, err
	}
	env.Store, env.Versions = db, agents.NewVersions(db)
	s := &service{
		Env: env, Options: *o, platform: servers, sessions: toolSessions{box: env.Tools, lookahead: env.Lookahead},
		runs: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "callflow_thread_run_seconds", Help: "Runs of threads from start to end, waits for the client included.",
			Buckets: prometheus.ExponentialBuckets(0.01, 3, 12),
		}, []string{"status"}),
	}
	s.serving, s.stop = context.WithCancel(ctx)
	s.lasting, s.giveUp = context.WithCancel(ctx)
	stop := server.Stop{Drain: s.drain, Close: func() error {
		s.giveUp()
		s.stop()
		servers.Close()
		return db.Close()
	}}
	if err := s.open(ctx); err != nil {
		return server.Stop{}, errors.Join(err, stop.Close())
	}
	return stop, nil
}

func (s *service) open(ctx context.Context) error {
	if err := s.unlock(ctx, cmp.Or(s.DB, DefaultDB)); err != nil {
		return err
	}
	s.Gate = &api.Gate{Keys: s.Keys, Limits: s.Limits, Log: s.Log}
	if err := errors.Join(s.Gate.Mount(s.Mux, s.routes()), s.Telemetry.Registry.Register(s.runs)); err != nil {
		return err
	}
	if s.Keys.Empty() {
		if secret, err := s.Store.CreateFirstKey(ctx); err != nil {
			return err
		} else if secret != "" {
			fmt.Fprintf(s.Out, "Your first API key, shown only this once: %s\n", secret)
		}
	}
	s.Keys.Add(s.Store)
	if s.KeepFor > 0 {
		s.Store.KeepThreads(time.Duration(s.KeepFor), s.Log)
	}
	return s.Store.Start(ctx, store.Workers{Max: s.Workers, Work: s.work, Log: s.Log})
}
