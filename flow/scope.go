package flow

import (
	"cmp"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
)

const (
	// maxNodes counts a component's nodes once for each node that uses it.
	maxNodes    = 20000
	maxIDLength = 1000
)

func (c *compiler) conversationFlow() {
	source := c.Graph.Source
	c.WarnUnknown(source, flowFields)
	c.Graph.Prompt = c.Template(source, "global_prompt")
	c.model = c.modelChoice(source, "")
	c.indexComponents(append(c.Maps(source, "components"), c.Graph.Siblings...))
	main := c.scope(source, nil)
	if len(main.NodeIDs) == 0 {
		if !c.Failed() {
			c.Errorf(source.Pos, "no-nodes", "the flow has no nodes")
		}
		return
	}
	start := c.startOf(source, main, "start_node_id")
	if source.Get("start_speaker") == nil && start.Source.Get("start_speaker").String() == "user" {
		c.Graph.UserStarts = true
	}
	c.Graph.Start = graph.FixedEdge(graph.EdgeStart, nil, start)
	c.warnUnreachable()
}

func (c *compiler) startOf(source *document.Node, in *loader.Scope, key string) *graph.Node {
	first := in.Nodes[in.NodeIDs[0]]
	id := c.Text(source, key)
	if id == "" {
		if len(in.NodeIDs) > 1 {
			c.Warnf(source.Pos, "no-start", "there is no %s; starting at the first, %q", key, in.NodeIDs[0])
		}
		return first
	}
	if in.Nodes[id] == nil {
		c.Errorf(source.Get(key).Pos, "unknown-node", "%s is %q, which does not exist%s", key, id, c.Hint(id, in.NodeIDs))
		return first
	}
	return in.Nodes[id]
}

// scope compiles the servers, tools and nodes of the main flow or a component.
func (c *compiler) scope(source *document.Node, parent *graph.Node) *loader.Scope {
	in := &loader.Scope{Outer: c.Scope, Parent: parent, Nodes: map[string]*graph.Node{}, Tools: map[string]*graph.Tool{}}
	c.Scope = in
	defer func() { c.Scope = in.Outer }()
	in.Flex = in.Outer != nil && in.Outer.Flex
	if c.Bool(source, "flex_mode", false) {
		in.Flex = true
		c.Warnf(source.Get("flex_mode").Pos, "flex-mode", "in flex mode the model may jump to any node after a turn, but it sees one node's prompt at a time, not all in one as on Retell")
	}
	in.Servers = c.Servers(source)
	firstUse := map[string]int{}
	for _, definition := range c.Maps(source, "tools") {
		tool := behaviour.LoadTool(c.Loader, definition, in.Qualify("tools"))
		id := cmp.Or(c.Text(definition, "tool_id"), tool.Name)
		if line, repeated := firstUse[id]; repeated {
			c.Warnf(definition.Pos, "duplicate-tool", "tool %q is also defined on line %d; the first is used", id, line)
			continue
		}
		firstUse[id] = definition.Pos.Line
		if in.Tools[tool.Name] == nil {
			in.Tools[tool.Name] = tool
		}
		in.Tools[id] = tool
		in.ToolIDs = append(in.ToolIDs, id)
	}
	for _, definition := range c.Maps(source, "nodes") {
		c.declare(definition, "id", "a node")
	}
	for _, id := range in.NodeIDs {
		c.node(in.Nodes[id])
	}
	if in.Flex {
		c.openFlex(in)
	}
	c.Node = ""
	return in
}

// declare adds an empty node, so that edges can point to it before it is read.
func (c *compiler) declare(source *document.Node, key, what string) {
	in := c.Scope
	c.Node = ""
	id := c.Required(source, key, what)
	if len(id) > maxIDLength {
		c.Errorf(source.Get(key).Pos, "too-large", "the %s is longer than the limit of %d bytes", key, maxIDLength)
		return
	}
	node := &graph.Node{ID: in.Qualify(id), Index: len(c.Graph.Nodes), File: c.File, Source: source, Parent: in.Parent}
	switch first := c.Graph.ByID[node.ID]; {
	case id == "":
	case first != nil:
		c.Errorf(source.Get(key).Pos, "duplicate-node", "duplicate node %s %q; it is first used on line %d", key, id, first.Source.Pos.Line)
	case len(c.Graph.Nodes) == maxNodes:
		c.Errorf(c.Graph.Source.Pos, "too-large", "the flow has more than the limit of %d nodes", maxNodes)
	default:
		in.Nodes[id] = node
		in.NodeIDs = append(in.NodeIDs, id)
		c.Graph.ByID[node.ID] = node
		c.Graph.Nodes = append(c.Graph.Nodes, node)
	}
}

func (c *compiler) warnUnreachable() {
	if c.Failed() {
		return // a broken edge would make half of the flow look unreachable
	}
	reached := make([]bool, len(c.Graph.Nodes))
	queue := []*graph.Edge{c.Graph.Start}
	for _, global := range c.Graph.Globals {
		queue = append(queue, global.Global.Jump)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if edge := queue[0]; edge != nil && edge.Target != nil && !reached[edge.Target.Index] {
			reached[edge.Target.Index] = true
			queue = append(append(queue, edge.Target.Exits()...), edge.Target.Inward)
		}
	}
	for _, node := range c.Graph.Nodes {
		if !reached[node.Index] && (node.Parent == nil || reached[node.Parent.Index]) {
			c.File, c.Node = node.File, node.ID
			c.Warnf(node.Source.Pos, "unreachable", "no edge leads here from the start")
		}
	}
}
