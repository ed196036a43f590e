package telemetry

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/callflow/callflow/nodes"
)

// Model returns a model that measures each request of inner. For nil it returns nil.
func (t *Telemetry) Model(inner nodes.Model) nodes.Model {
	if inner == nil {
		return nil
	}
	return model{t, inner}
}

type model struct {
	*Telemetry
	inner nodes.Model
}

func (m model) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	start, purpose := time.Now(), string(request.Purpose)
	ctx, span := m.tracer.Start(ctx, "model", trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "chat"), attribute.String("callflow.purpose", purpose), attribute.String("callflow.node", request.Node),
		attribute.Bool("callflow.speculative", request.Speculative)))
	if pass := onText; pass != nil {
		first := sync.OnceFunc(func() { m.firstToken.WithLabelValues(purpose).Observe(time.Since(start).Seconds()) })
		onText = func(text string) { first(); pass(text) }
	}
	reply, err := m.inner.Complete(ctx, request, onText)
	usage, outcome := reply.Usage, outcomeOf(ctx, err != nil)
	span.SetAttributes(attribute.String("gen_ai.response.model", usage.Model),
		attribute.Int("gen_ai.usage.input_tokens", usage.InputTokens), attribute.Int("gen_ai.usage.output_tokens", usage.OutputTokens),
		attribute.Int("gen_ai.usage.cache_read.input_tokens", usage.CachedTokens))
	finish(span, outcome)
	m.models.WithLabelValues(purpose, outcome).Observe(time.Since(start).Seconds())
	m.tokens.WithLabelValues("input").Add(float64(max(usage.InputTokens, 0)))
	m.tokens.WithLabelValues("output").Add(float64(max(usage.OutputTokens, 0)))
	m.tokens.WithLabelValues("cached").Add(float64(max(usage.CachedTokens, 0)))
	if request.Speculative {
		m.guesses.WithLabelValues(outcome).Inc()
	}
	return reply, err
}

// Toolbox returns a toolbox that measures each call of inner's tools.
func (t *Telemetry) Toolbox(inner nodes.Toolbox) nodes.Toolbox { return toolbox{t, inner} }

type toolbox struct {
	telemetry *Telemetry
	inner     nodes.Toolbox
}

func (b toolbox) Open(warm []nodes.Endpoint) nodes.Tools {
	return tools{b.inner.Open(warm), b.telemetry}
}

type tools struct {
	nodes.Tools
	telemetry *Telemetry
}

func (t tools) Accepts(call *nodes.ToolCall) bool { return nodes.Accepts(t.Tools, call) }

func (t tools) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	start, kind := time.Now(), string(call.Kind)
	if call.Describe {
		kind = "mcp_list"
	}
	ctx, span := t.telemetry.tracer.Start(ctx, "tool", trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "execute_tool"), attribute.String("gen_ai.tool.name", call.Name),
		attribute.String("callflow.tool.kind", kind), attribute.String("callflow.node", call.Node)))
	result := t.Tools.Call(ctx, call)
	outcome := outcomeOf(ctx, result.IsError || result.Failure != "")
	finish(span, outcome)
	t.telemetry.tools.WithLabelValues(kind, call.Name, outcome).Observe(time.Since(start).Seconds())
	return result
}
