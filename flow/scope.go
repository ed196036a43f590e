package flow

import (
	"cmp"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

const (
	// maxNodes counts a component's nodes once for each node that uses it.
	maxNodes    = 20000
	maxIDLength = 1000
)

// A scope is the main flow or one use of a component: the nodes, tools and
// servers that its names refer to.
type scope struct {
	outer   *scope
	parent  *graph.Node
	nodes   map[string]*graph.Node
	ids     []string
	tools   map[string]*graph.Tool // by tool_id and by name
	toolIDs []string
	servers []*graph.Server
}

// qualify returns the id that a node of this scope has in the whole flow.
func (s *scope) qualify(id string) string {
	if s.parent == nil {
		return id
	}
	return s.parent.ID + "/" + id
}

func (c *compiler) conversationFlow() {
	source := c.g.Source
	c.unknown(source, flowFields)
	c.g.Prompt = c.template(source, "global_prompt")
	c.model = c.modelChoice(source, "")
	c.indexComponents(append(c.Maps(source, "components"), c.g.Siblings...))
	main := c.scope(source, nil, nil)
	if len(main.ids) == 0 {
		if !c.Failed() {
			c.Errorf(source.Pos, "no-nodes", "the flow has no nodes")
		}
		return
	}
	start := c.startOf(source, main, "start_node_id")
	if source.Get("start_speaker") == nil && start.Source.Get("start_speaker").String() == "user" {
		c.g.UserStarts = true
	}
	c.g.Start = fixedEdge(graph.EdgeStart, nil, start)
	c.warnUnreachable()
}

func (c *compiler) startOf(source *document.Node, in *scope, key string) *graph.Node {
	first := in.nodes[in.ids[0]]
	id := c.Text(source, key)
	if id == "" {
		if len(in.ids) > 1 {
			c.Warnf(source.Pos, "no-start", "there is no %s; starting at the first, %q", key, in.ids[0])
		}
		return first
	}
	if in.nodes[id] == nil {
		c.Errorf(source.Get(key).Pos, "unknown-node", "%s is %q, which does not exist%s", key, id, c.Hint(id, in.ids))
		return first
	}
	return in.nodes[id]
}

func (c *compiler) modelChoice(source *document.Node, inherited string) string {
	choice := cmp.Or(source.Get("model_choice"), source.Get("model_config"))
	if choice != nil && choice.Kind == document.String {
		return choice.Text
	}
	c.Map(source, "model_choice") // for its error
	return cmp.Or(c.Text(choice, "model"), c.Text(choice.Get("primary"), "model"), inherited)
}

// scope compiles the servers, tools and nodes of the main flow or a component.
func (c *compiler) scope(source *document.Node, outer *scope, parent *graph.Node) *scope {
	in := &scope{outer: outer, parent: parent, nodes: map[string]*graph.Node{}, tools: map[string]*graph.Tool{}}
	if c.Bool(source, "flex_mode", false) {
		c.Warnf(source.Get("flex_mode").Pos, "flex-mode", "flex mode runs as an ordinary graph here: the model follows the edges")
	}
	in.servers = c.servers(source)
	firstUse := map[string]int{}
	for _, definition := range c.Maps(source, "tools") {
		tool := c.tool(definition, in, in.qualify("tools"))
		id := cmp.Or(c.Text(definition, "tool_id"), tool.Name)
		if line, repeated := firstUse[id]; repeated {
			c.Warnf(definition.Pos, "duplicate-tool", "tool %q is also defined on line %d; the first is used", id, line)
			continue
		}
		firstUse[id] = definition.Pos.Line
		if in.tools[tool.Name] == nil {
			in.tools[tool.Name] = tool
		}
		in.tools[id], in.toolIDs = tool, append(in.toolIDs, id)
	}
	for _, definition := range c.Maps(source, "nodes") {
		c.declare(definition, in, "id", "a node")
	}
	for _, id := range in.ids {
		c.node(in.nodes[id], in)
	}
	c.Node = ""
	return in
}

// declare adds an empty node, so that edges can point to it before it is read.
func (c *compiler) declare(source *document.Node, in *scope, key, what string) {
	c.Node = ""
	id := c.Required(source, key, what)
	if len(id) > maxIDLength {
		c.Errorf(source.Get(key).Pos, "too-large", "the %s is longer than the limit of %d bytes", key, maxIDLength)
		return
	}
	node := &graph.Node{ID: in.qualify(id), Index: len(c.g.Nodes), File: c.File, Source: source, Parent: in.parent}
	switch first := c.g.ByID[node.ID]; {
	case id == "":
	case first != nil:
		c.Errorf(source.Get(key).Pos, "duplicate-node", "duplicate node %s %q; it is first used on line %d", key, id, first.Source.Pos.Line)
	case len(c.g.Nodes) == maxNodes:
		c.Errorf(c.g.Source.Pos, "too-large", "the flow has more than the limit of %d nodes", maxNodes)
	default:
		in.nodes[id], in.ids = node, append(in.ids, id)
		c.g.ByID[node.ID], c.g.Nodes = node, append(c.g.Nodes, node)
	}
}

func (c *compiler) warnUnreachable() {
	if c.Failed() {
		return // a broken edge would make half of the flow look unreachable
	}
	reached := make([]bool, len(c.g.Nodes))
	queue := []*graph.Edge{c.g.Start}
	for _, global := range c.g.Globals {
		queue = append(queue, global.Global.Jump)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if edge := queue[0]; edge != nil && edge.Target != nil && !reached[edge.Target.Index] {
			reached[edge.Target.Index] = true
			queue = append(append(queue, edge.Target.Exits()...), edge.Target.Inward)
		}
	}
	hint := ""
	if c.Bool(c.g.Source, "flex_mode", false) {
		hint = "; flex mode needs an edge or a global_node_setting to get here"
	}
	for _, node := range c.g.Nodes {
		if !reached[node.Index] && (node.Parent == nil || reached[node.Parent.Index]) {
			c.File, c.Node = node.File, node.ID
			c.Warnf(node.Source.Pos, "unreachable", "no edge leads here from the start%s", hint)
		}
	}
}
