package scenario

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/adapter/knowledge"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// This file plays what surrounds the walk: session tools, and the search of knowledge bases.

// library is shared by all plays, which would otherwise index a folder once each.
var library knowledge.Library

// retrieves reports whether there is anything to search before a reply. A script in
// which the model calls the search itself is played as it is written.
func (p *player) retrieves() bool {
	callsSearch := func(turn Turn) bool {
		return slices.ContainsFunc(turn.Steps, func(step Step) bool { return slices.Contains(step.Calls, behaviour.KnowledgeSearch) })
	}
	if !p.graph.HasKnowledge() || callsSearch(p.scenario.Start) || slices.ContainsFunc(p.scenario.Turns, callsSearch) {
		return false
	}
	mocked := slices.ContainsFunc(p.graph.Nodes, func(node *graph.Node) bool { return p.mocksAny(node.Knowledge) })
	return mocked || p.live != nil || knowledge.Finds(p.graph)
}

func (p *player) mocksAny(tools []*graph.Tool) bool {
	return slices.ContainsFunc(tools, func(tool *graph.Tool) bool {
		_, found := p.mocks.find(&graph.Node{}, tool)
		return found
	})
}

// search answers a retrieval that has no mock. A folder is searched by words, which needs no network.
func (p *player) search(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	switch {
	case call.Kind == nodes.ToolKnowledgeBase && knowledge.Finds(p.graph):
		return library.Search(ctx, p.graph.File, call)
	case p.live != nil:
		return p.live.Call(ctx, call)
	default:
		return nodes.ToolResult{}
	}
}

// runs reports whether session tools are played. A scenario that mocks none gives their variables itself.
func (p *player) runs(waves [][]graph.SessionTool) bool {
	return len(waves) > 0 && (p.live != nil || p.mocksAny(graph.ToolsIn(waves)))
}

func (p *player) beforeCall(ctx context.Context) (err error) {
	if p.runs(p.graph.Report.Before) {
		p.Options, p.Events, err = interpreter.BeforeCall(ctx, p.flow, p.Options, p.sessionHost())
	}
	return err
}

// afterCall runs the tools of the agent that the call ended with, as the server does.
func (p *player) afterCall(ctx context.Context) {
	if p.Session.Ended() != "" && p.runs(p.graph.Report.After) {
		p.Events = append(p.Events, interpreter.AfterCall(ctx, p.Session, nil, p.sessionHost())...)
	}
}

func (p *player) sessionHost() interpreter.Host {
	tools := &sessionTools{player: p}
	return interpreter.Host{Model: p.options.Model, Tools: tools, Clock: tools}
}

// sessionTools gives a play's mocks and time to tools that run side by side.
type sessionTools struct {
	mu     sync.Mutex
	player *player
}

func (t *sessionTools) Open([]nodes.Endpoint) nodes.Tools { return t }
func (t *sessionTools) Close()                            {}

func (t *sessionTools) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	t.mu.Lock()
	defer t.mu.Unlock()
	result, _ := t.player.call(ctx, call)
	return result
}

func (t *sessionTools) Now() time.Time { return t.player.driver.Now() }

func (*sessionTools) AfterFunc(time.Duration, func()) (stop func()) { return func() {} }
