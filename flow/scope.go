package flow

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/callflow/callflow/internal/doc"
	"github.com/callflow/callflow/internal/graph"
)

// maxNodes counts a component's nodes once for each node that uses it.
const maxNodes = 20000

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

type component struct {
	source *doc.Node
	file   string
}

func (c *compiler) conversationFlow() {
	source := c.g.Source
	c.Unknown(source, flowFields, c.Warnf)
	c.g.Prompt = c.template(source, "global_prompt")
	c.model = c.modelChoice(source, "")
	for _, local := range c.Maps(source, "components") {
		c.components = append(c.components, component{local, c.File})
	}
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

func (c *compiler) startOf(source *doc.Node, in *scope, key string) *graph.Node {
	first := in.nodes[in.ids[0]]
	id := c.Text(source, key)
	if id == "" {
		if len(in.ids) > 1 {
			c.Warnf(source.Pos, "no-start", "there is no %s; starting at the first node, %q", key, in.ids[0])
		}
		return first
	}
	if in.nodes[id] == nil {
		c.Errorf(source.Get(key).Pos, "unknown-node", "%s is %q, which does not exist%s", key, id, c.Hint(id, in.ids))
		return first
	}
	return in.nodes[id]
}

func (c *compiler) modelChoice(source *doc.Node, inherited string) string {
	choice := source.Get("model_choice")
	if choice != nil && choice.Kind == doc.String {
		return choice.Text
	}
	if model := c.Text(c.Map(source, "model_choice"), "model"); model != "" {
		return model
	}
	return inherited
}

// scope compiles the servers, tools and nodes of the main flow or a component.
func (c *compiler) scope(source *doc.Node, outer *scope, parent *graph.Node) *scope {
	in := &scope{outer: outer, parent: parent, nodes: map[string]*graph.Node{}, tools: map[string]*graph.Tool{}}
	if c.Bool(source, "flex_mode", false) {
		c.Warnf(source.Get("flex_mode").Pos, "flex-mode", "flex mode runs as an ordinary graph here: the model follows the edges")
	}
	in.servers = c.servers(source)
	for _, definition := range c.Maps(source, "tools") {
		tool := c.tool(definition, in, in.qualify("tools"))
		id := c.Text(definition, "tool_id")
		if id == "" {
			id = tool.Name
		}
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
func (c *compiler) declare(source *doc.Node, in *scope, key, what string) {
	c.Node = ""
	id := c.Required(source, key, what)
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

func (c *compiler) componentNode(node *graph.Node, in *scope) {
	id := c.Required(node.Source, "component_id", "a component node")
	if id == "" || len(c.g.Nodes) == maxNodes {
		return
	}
	pos := node.Source.Get("component_id").Pos
	if in.parent != nil {
		c.Errorf(pos, "nested-component", "a component cannot use another component")
		return
	}
	found, names := c.findComponent(id)
	if found.source == nil {
		c.Warnf(pos, "unknown-component", "component %q is not in this file, so entering it gives an Error: result; save it beside the flow as %s.json%s", id, id, c.Hint(id, names))
		node.Action = missingTool(node.ID, id, "component "+id+" is not in this flow")
		return
	}
	file := c.File
	c.File = found.file
	inner := c.scope(found.source, in, node)
	if len(inner.ids) > 0 && c.Text(found.source, "start_node_id") != "" {
		node.Inward = fixedEdge(graph.EdgeInward, node, c.startOf(found.source, inner, "start_node_id"))
	} else {
		c.Warnf(found.source.Pos, "no-start", "component %q has no start_node_id, so a call passes straight through it", id)
	}
	c.File, c.Node = file, node.ID
}

func (c *compiler) findComponent(id string) (found component, names []string) {
	for _, key := range []string{"conversation_flow_component_id", "id", "name"} {
		for _, candidate := range c.components {
			name := candidate.source.Get(key).String()
			if name == id {
				return candidate, nil
			}
			names = append(names, name)
		}
	}
	base := id + ".json"
	if filepath.Base(base) != base || c.g.Files[base] != nil {
		return component{}, names
	}
	file := c.File
	defer func() { c.File = file }()
	c.File = filepath.Join(filepath.Dir(file), base)
	data, err := doc.ReadFile(c.open, c.File)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			c.Warnf(doc.Pos{}, "unreadable", "%v", err)
		}
		return component{}, names
	}
	c.g.Files[base] = data
	if root := c.Parse(data); c.Expect(root, doc.Map, "a component") {
		found = component{root.With("conversation_flow_component_id", doc.Text(id)), c.File}
		c.components = append(c.components, found)
	}
	return found, names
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
	for _, node := range c.g.Nodes {
		if !reached[node.Index] && (node.Parent == nil || reached[node.Parent.Index]) {
			c.File, c.Node = node.File, node.ID
			c.Warnf(node.Source.Pos, "unreachable", "no edge leads here from the start")
		}
	}
}
