package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/internal/adapter/knowledge"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/telemetry"
	"github.com/callflow/callflow/internal/serve/threads"
	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

type serveOptions struct {
	flows, listen, db   string
	logFormat, logLevel string
	allowHosts          *[]string
	drain               time.Duration
	variables           func() (map[string]string, error)
	model               func() (nodes.Model, error)
	lookahead           func() (*interpreter.Lookahead, error)
	embedder            func() (*knowledge.Embedder, error)
	parts               []server.Part
}

func newServeCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve --flows DIR",
		Short: "Serve flows to voice platforms, the thread API and the studio",
		Long: `Serve the flows in a directory. An agent's id is its file's name without the
extension; NAME/flow.yaml is the agent NAME. A changed file serves new calls.

The first API key comes from CALLFLOW_API_KEY. CALLFLOW_SIGNING_KEY, if set,
signs webhooks and the requests of custom functions.
With OTEL_EXPORTER_OTLP_ENDPOINT, spans are sent there over HTTP.`,
		Example: "  CALLFLOW_API_KEY=$(openssl rand -hex 24) callflow serve --flows examples --model gpt-4.1",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.flows, "flows", "", "serve the flows in `DIR` and below it")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8080", "listen on `ADDR`")
	flags.StringVar(&o.db, "db", "", "keep calls, threads and keys in the SQLite file or PostgreSQL database at `PATH-or-URL` (default callflow.db)")
	flags.DurationVar(&o.drain, "drain", 30*time.Second, "at shutdown, wait this long for calls to end")
	flags.StringVar(&o.logFormat, "log-format", "text", "write logs in this `FORMAT`: text or json")
	flags.StringVar(&o.logLevel, "log-level", "info", "log from this `LEVEL` up: debug, info, warn or error")
	o.variables = varFlag(cmd)
	o.model = modelFlag(cmd)
	o.lookahead = lookaheadFlag(cmd)
	o.embedder = embeddingsFlag(cmd)
	o.allowHosts = allowHostFlag(cmd)
	// Threads come first, since they open the store. The studio comes last, so
	// that only a server that has started prints its link.
	keeper := calls.New()
	o.parts = []server.Part{threads.Part(threads.Defaults()), keeper.Part(), voice.Part(&voice.Options{Keeper: keeper}), newStudioPart()}
	for _, part := range o.parts {
		part.Flags(flags)
	}
	cobra.CheckErr(cmd.MarkFlagRequired("flows"))
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command) error {
	log, logErr := o.logger(cmd.ErrOrStderr())
	variables, varErr := o.variables()
	model, modelErr := o.model()
	lookahead, lookaheadErr := o.lookahead()
	embedder, embedderErr := o.embedder()
	box, boxErr := newLoggedToolbox(*o.allowHosts, log)
	if err := errors.Join(logErr, varErr, modelErr, lookaheadErr, embedderErr, boxErr); err != nil {
		return usageError{err}
	}
	defer box.Close()
	catalog, err := agents.Open(o.flows, log)
	if err != nil {
		return usagef("--flows: %w", err)
	}
	spans, flush, err := telemetry.Exporter(cmd.Context(), log)
	if err != nil {
		return usageError{err}
	}
	defer flush()
	measures := telemetry.New(spans)
	env := &server.Env{
		Agents: catalog, Keys: &auth.Ring{}, Model: measures.Model(model), Tools: measures.Toolbox(box), AllowHosts: *o.allowHosts,
		Lookahead: lookahead, Variables: variables, Log: log, Telemetry: measures, DB: o.db, Out: cmd.OutOrStdout(),
		Knowledge: knowledge.Library{Embedder: embedder, Log: log},
	}
	if secret := strings.TrimSpace(os.Getenv("CALLFLOW_API_KEY")); secret != "" {
		env.Keys.Add(auth.Fixed(secret))
	}
	return o.serve(cmd.Context(), env)
}

func (o *serveOptions) serve(ctx context.Context, env *server.Env) error {
	address := o.listen
	if !strings.Contains(address, ":") { // a bare port
		address = "127.0.0.1:" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	running, err := server.Start(listener, env, o.parts...)
	if errors.Is(err, server.ErrNoKey) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	if env.Model == nil {
		env.Log.Warn("no --model: prompt nodes speak a placeholder, and no prompt edge is taken")
	}
	go collectSooner(ctx)
	env.Log.Info("listening", "url", env.BaseURL, "agents", len(env.Agents.List()))
	select {
	case <-ctx.Done():
	case err = <-running.Failed():
	}
	env.Log.Info("draining; a second signal stops at once", "limit", o.drain.String())
	drain, cancel := context.WithTimeout(context.Background(), o.drain)
	defer cancel()
	return errors.Join(err, running.Shutdown(drain))
}

func (o *serveOptions) logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(o.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level is %q; want debug, info, warn or error", o.logLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); o.logFormat {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	default:
		return nil, fmt.Errorf("--log-format is %q; want text or json", o.logFormat)
	}
}
