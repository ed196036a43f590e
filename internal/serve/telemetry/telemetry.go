// Package telemetry measures turns, model requests and tool calls, as Prometheus
// metrics and OpenTelemetry spans. It records names and outcomes, and never
// words, arguments, results or error texts, which may hold secrets.
package telemetry

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// Outcomes of a turn, a model request or a tool call.
const (
	OK        = "ok"
	Failed    = "error"
	Cancelled = "cancelled"
)

// Telemetry belongs to one server. It is safe for concurrent use.
type Telemetry struct {
	// Registry takes further metrics.
	Registry *prometheus.Registry

	tracer                                       trace.Tracer
	active                                       *prometheus.GaugeVec
	ended, tokens                                *prometheus.CounterVec
	waits, guesses                               *prometheus.CounterVec
	turns, firstWords, models, firstToken, tools *prometheus.HistogramVec
}

// New returns telemetry whose spans go to provider, or nowhere if that is nil.
func New(provider trace.TracerProvider) *Telemetry {
	if provider == nil {
		provider = noop.NewTracerProvider()
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	seconds := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{.001, .005, .025, .1, .25, .5, .75, 1, 1.5, 2.5, 5, 10, 30}
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Telemetry{
		Registry: registry, tracer: provider.Tracer("github.com/callflow/callflow"),
		active:     with.NewGaugeVec(prometheus.GaugeOpts{Name: "callflow_calls_active", Help: "Calls held, with those that wait for a reconnect or a resend."}, []string{"channel", "agent"}),
		ended:      with.NewCounterVec(prometheus.CounterOpts{Name: "callflow_calls_ended_total", Help: "Calls that have ended."}, []string{"channel", "agent", "reason"}),
		waits:      with.NewCounterVec(prometheus.CounterOpts{Name: "callflow_wait_seconds_total", Help: "Time that callers waited for a first word."}, []string{"agent", "cause"}),
		guesses:    with.NewCounterVec(prometheus.CounterOpts{Name: "callflow_model_guesses_total", Help: "Model requests started by --lookahead."}, []string{"outcome"}),
		tokens:     with.NewCounterVec(prometheus.CounterOpts{Name: "callflow_model_tokens_total", Help: "Tokens that the model reported."}, []string{"type"}),
		turns:      seconds("callflow_turn_seconds", "Time from a turn to the end of its reply.", "channel", "agent", "outcome"),
		firstWords: seconds("callflow_turn_first_words_seconds", "Time from a turn to the first words of its reply.", "channel", "agent"),
		models:     seconds("callflow_model_seconds", "Duration of model requests.", "purpose", "outcome"),
		firstToken: seconds("callflow_model_first_token_seconds", "Time from a model request to its first text.", "purpose"),
		tools:      seconds("callflow_tool_seconds", "Duration of tool calls.", "kind", "tool", "outcome"),
	}
}

// Handler serves the metrics.
func (t *Telemetry) Handler() http.Handler {
	return promhttp.HandlerFor(t.Registry, promhttp.HandlerOpts{})
}

// StartCall counts a call as active until end is called with the reason.
func (t *Telemetry) StartCall(channel, agent string) (end func(reason string)) {
	active := t.active.WithLabelValues(channel, agent)
	active.Inc()
	return func(reason string) {
		active.Dec()
		t.ended.WithLabelValues(channel, agent, reason).Inc()
	}
}

// A Turn is the work between a caller's words and the end of the reply.
type Turn struct {
	telemetry      *Telemetry
	channel, agent string
	span           trace.Span
	start          time.Time
	spoke          sync.Once
}

// StartTurn opens a turn's span. Model requests and tool calls made with the
// returned context are its children.
func (t *Telemetry) StartTurn(ctx context.Context, channel, agent, conversation string) (context.Context, *Turn) {
	ctx, span := t.tracer.Start(ctx, "turn", trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(
		attribute.String("callflow.channel", channel), attribute.String("gen_ai.agent.id", agent), attribute.String("gen_ai.conversation.id", conversation)))
	return ctx, &Turn{telemetry: t, channel: channel, agent: agent, span: span, start: time.Now()}
}

// Spoke notes that words of the reply have gone out. Only the first time counts.
func (t *Turn) Spoke() {
	t.spoke.Do(func() {
		t.span.AddEvent("first words")
		t.telemetry.firstWords.WithLabelValues(t.channel, t.agent).Observe(time.Since(t.start).Seconds())
	})
}

// Waited notes what the time to the turn's first word went on.
func (t *Turn) Waited(byCause map[string]time.Duration) {
	for cause, duration := range byCause {
		t.span.SetAttributes(attribute.Int64("callflow.wait."+cause+"_ms", duration.Milliseconds()))
		t.telemetry.waits.WithLabelValues(t.agent, cause).Add(duration.Seconds())
	}
}

// End closes the turn at a node, with OK, Failed or Cancelled.
func (t *Turn) End(node, outcome string) {
	t.span.SetAttributes(attribute.String("callflow.node", node))
	finish(t.span, outcome)
	t.telemetry.turns.WithLabelValues(t.channel, t.agent, outcome).Observe(time.Since(t.start).Seconds())
}

func finish(span trace.Span, outcome string) {
	span.SetAttributes(attribute.String("callflow.outcome", outcome))
	if outcome == Failed {
		span.SetStatus(codes.Error, "")
	}
	span.End()
}

func outcomeOf(ctx context.Context, failed bool) string {
	switch {
	case !failed:
		return OK
	case ctx.Err() == context.Canceled:
		return Cancelled
	default:
		return Failed
	}
}
