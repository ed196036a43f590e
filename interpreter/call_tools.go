package interpreter

import (
	"context"
	"slices"
	"sync"

	"github.com/callflow/callflow/nodes"
)

// hostTools are the tools of one live call.
type hostTools struct {
	nodes.Tools
	// describers holds the Tools that have opened a server, by its URL.
	describers sync.Map
	// The line tools that the host's Tools run, by ID: those that wait for the
	// host to read what comes before them, and those under way.
	waiting map[int]Effect
	started map[int]context.CancelFunc
}

func openTools(box nodes.Toolbox, servers []nodes.Endpoint) *hostTools {
	tools := &hostTools{waiting: map[int]Effect{}, started: map[int]context.CancelFunc{}}
	for i, server := range servers {
		servers[i].Opened = func(describer nodes.Tools) { tools.describers.Store(server.URL, describer) }
	}
	tools.Tools = box.Open(servers)
	return tools
}

// run never shows a listing to Tools that have not asked for it: they would take
// it for a call, and run the tool.
func (t *hostTools) run(ctx context.Context, call *nodes.ToolCall, ofNode bool) nodes.ToolResult {
	if nodes.Accepts(t.Tools, call) {
		return t.Call(ctx, call)
	}
	_, refused := t.Tools.(nodes.Accepter)
	if refused || call.Endpoint == nil {
		return nodes.ToolResult{}
	}
	wrapped, found := t.describers.Load(call.Endpoint.URL)
	if !found {
		return nodes.ToolResult{}
	}
	result := wrapped.(nodes.Tools).Call(ctx, call)
	if ofNode {
		result.Failure = "" // it would fail the node, though the wrapper may run this tool itself
	}
	return result
}

func (c *Call) callTool(effect Effect) {
	switch {
	case !effect.Call.Kind.OnLine():
		c.startTool(effect)
	case nodes.Accepts(c.tools.Tools, effect.Call):
		c.tools.waiting[effect.ID] = effect
	default:
		c.queue = append(c.queue, Update{Kind: UpdateAction, ID: effect.ID, Action: effect.Call})
	}
}

func (c *Call) startTool(effect Effect) context.CancelFunc {
	ofNode := c.session.flow.ByID[effect.Call.Node].Action != nil
	if !effect.Call.ReadsOnly() {
		c.acting++
	}
	return c.work(func(ctx context.Context) {
		result := c.tools.run(ctx, effect.Call, ofNode)
		c.post(func() {
			if !effect.Call.ReadsOnly() {
				c.acting--
			}
			delete(c.tools.started, effect.ID)
			c.answer(Input{Kind: InputTool, ID: effect.ID, Result: result})
		})
	})
}

// putSpeechFirst moves the events from a waiting line tool's call onwards behind
// the step's speech. Whoever reads that call has then dealt with all before it.
func (c *Call) putSpeechFirst() {
	first := slices.IndexFunc(c.queue, c.announcesWaiting)
	if first < 0 {
		return
	}
	var speech, rest []Update
	for _, update := range c.queue[first:] {
		if update.Kind == UpdateText {
			speech = append(speech, update)
		} else {
			rest = append(rest, update)
		}
	}
	c.queue = slices.Concat(c.queue[:first], speech, rest)
}

func (c *Call) announcesWaiting(update Update) bool {
	_, waiting := c.tools.waiting[update.Event.ID]
	return waiting && update.Event.Kind == EventToolCall
}

// startAfter starts the line tool whose call the host has just read.
func (c *Call) startAfter(read Update) {
	if c.suspending || !c.announcesWaiting(read) {
		return
	}
	effect := c.tools.waiting[read.Event.ID]
	delete(c.tools.waiting, effect.ID)
	c.tools.started[effect.ID] = c.startTool(effect)
}

// abandonLine answers the line tools, once there is no line. Only an SMS that is
// being sent goes on without one.
func (c *Call) abandonLine() {
	clear(c.tools.waiting)
	for _, running := range slices.Clone(c.session.state.Running) {
		cancel, started := c.tools.started[running.ID]
		if !running.Call.Kind.OnLine() || started && running.Call.Kind == nodes.ToolSMS {
			continue
		}
		if started {
			cancel()
		}
		c.answer(Input{Kind: InputTool, ID: running.ID, Result: nodes.ToolResult{Failure: "the call ended before the outcome was known"}})
	}
}

type noTools struct{}

func (noTools) Open([]nodes.Endpoint) nodes.Tools { return noTools{} }
func (noTools) Close()                            {}
func (noTools) Accepts(call *nodes.ToolCall) bool { return call.Describe }

func (noTools) Call(context.Context, *nodes.ToolCall) nodes.ToolResult {
	return nodes.ToolResult{Failure: "the host has given this call no tools"}
}
