// Package tools runs every kind of tool that a flow can call: MCP tools, custom
// functions over HTTP, JavaScript code, and the host's own Go functions.
//
// Code runs in a child process, which is the host's own executable. That process
// initialises some of the host's packages, but never reaches package main.
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"time"

	"github.com/callflow/callflow/internal/adapter/fair"
	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/mcpnode"
	"github.com/callflow/callflow/nodes"
)

const (
	defaultTimeout    = 2 * time.Minute
	defaultMaxScripts = 32
	// processesPerScript allows for the scripts that wait on fetch.
	processesPerScript = 8
)

// Options configure a Box. Each may be left out.
type Options struct {
	// AllowHosts lists the private hosts, addresses or CIDR ranges that tools may reach.
	AllowHosts []string
	// SigningKey signs the requests of custom functions in X-Retell-Signature.
	// Without it they are not signed.
	SigningKey string
	// Funcs run the tools of these names, whatever their kind.
	Funcs map[string]Func
	// Handlers run all other tools of these kinds, such as knowledge bases.
	Handlers map[nodes.ToolKind]Func
	// MaxScripts is how many pieces of code may compute at once. The default is 32.
	// With those that wait on fetch, eight times as many may be under way.
	MaxScripts int
	// Console receives what code prints, which may hold secrets. If it is nil,
	// the lines are dropped. It must not block.
	Console func(call *nodes.ToolCall, line string)
	// Logger is told of retries and panics. If it is nil, nothing is logged.
	Logger *slog.Logger
}

// A Box is a [nodes.Toolbox]. Any number of conversations may share it.
type Box struct {
	options Options
	web     *http.Client
	mcp     *mcpnode.Client
	// A script holds one of the processes while it lasts, and one of the processors until it fetches.
	processes, processors *fair.Places
}

// New checks the options and returns a box. It starts and contacts nothing.
func New(options Options) (*Box, error) {
	if options.MaxScripts < 0 {
		return nil, errors.New("MaxScripts cannot be negative")
	}
	options.Funcs = maps.Clone(options.Funcs)
	options.Handlers = maps.Clone(options.Handlers)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	client, err := guard.NewClient(options.AllowHosts)
	if err != nil {
		return nil, err
	}
	mcp, err := mcpnode.New(mcpnode.Options{HTTPClient: client, Logger: options.Logger})
	if err != nil {
		return nil, err
	}
	scripts := cmp.Or(options.MaxScripts, defaultMaxScripts)
	return &Box{options: options, web: client, mcp: mcp, processes: fair.NewPlaces(scripts * processesPerScript), processors: fair.NewPlaces(scripts)}, nil
}

// Open implements [nodes.Toolbox].
func (b *Box) Open(warm []nodes.Endpoint) nodes.Tools {
	if b.options.Handlers[nodes.ToolMCP] != nil {
		warm = nil
	}
	opened := &conversation{box: b, mcp: b.mcp.Open(warm)}
	for _, endpoint := range warm {
		if endpoint.Opened != nil {
			endpoint.Opened(opened)
		}
	}
	return opened
}

// Close waits up to two seconds for closed conversations to end their MCP
// sessions, and drops idle connections. Call it before the program exits.
func (b *Box) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	b.mcp.Flush(ctx)
	b.web.CloseIdleConnections()
}

type conversation struct {
	box *Box
	mcp nodes.Tools
}

func (c *conversation) Close() { c.mcp.Close() }

// Accepts implements [nodes.Accepter].
func (c *conversation) Accepts(call *nodes.ToolCall) bool {
	return call.Describe || c.box.funcFor(call) != nil
}

func (b *Box) funcFor(call *nodes.ToolCall) Func {
	if f := b.options.Funcs[call.Name]; f != nil {
		return f
	}
	return b.options.Handlers[call.Kind]
}

func (c *conversation) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	f := c.box.funcFor(call)
	switch {
	case f == nil && call.Kind == nodes.ToolMCP:
		return c.mcp.Call(ctx, call)
	case call.Describe:
		return nodes.ToolResult{} // any arguments
	case ctx.Err() != nil:
		return stopped(ctx)
	case f != nil:
		return c.box.callFunc(ctx, f, call)
	case call.Kind == nodes.ToolCustom && call.Endpoint != nil:
		return c.box.callCustom(ctx, call)
	case call.Kind == nodes.ToolCode && call.Script != nil:
		return c.box.callCode(ctx, call)
	case call.Kind == nodes.ToolHost:
		return failure("the host has registered no function named %s", call.Name)
	default:
		return failure("the host has registered no handler for %s, a tool of type %s", call.Name, call.Kind)
	}
}

func failure(format string, args ...any) nodes.ToolResult {
	return nodes.ToolResult{Failure: fmt.Sprintf(format, args...)}
}

// withUnknownOutcome has a failed result say that the tool may have run.
func withUnknownOutcome(result nodes.ToolResult) nodes.ToolResult {
	switch {
	case result.Failure != "":
		result.Failure = guard.UnknownOutcome(result.Failure)
	case result.IsError:
		result.Text = guard.UnknownOutcome(result.Text)
	}
	return result
}

// A timeout is a tool's own limit, as the cause of a context's end.
type timeout time.Duration

func (t timeout) Error() string { return "timed out after " + time.Duration(t).String() }

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, timeout(limit))
}

// stopped is the result of a call whose context has ended.
func stopped(ctx context.Context) nodes.ToolResult {
	if limit, ok := errors.AsType[timeout](context.Cause(ctx)); ok {
		return nodes.ToolResult{Failure: limit.Error()}
	}
	return nodes.ToolResult{Failure: guard.Describe(ctx.Err())}
}
