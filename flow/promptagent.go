package flow

import (
	"cmp"
	"strconv"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// singlePromptNode is the id of the only node of an agent without states.
const singlePromptNode = "main"

// promptAgent compiles a Retell LLM: each state becomes a subagent node.
func (c *compiler) promptAgent() {
	source := c.g.Source
	c.unknown(source, promptAgentFields)
	c.g.Prompt = c.template(source, "general_prompt")
	c.model = c.modelChoice(source, c.Text(source, "model"))
	in := &scope{nodes: map[string]*graph.Node{}, servers: c.servers(source)}
	var general []*graph.Tool
	for _, definition := range bounded(c, c.Maps(source, "general_tools"), maxToolsOnNode, source, "general_tools") {
		general = append(general, c.tool(definition, in, "general_tools"))
	}
	states := c.Maps(source, "states")
	if len(states) == 0 {
		state := &document.Node{Kind: document.Map, Pos: source.Pos}
		states = []*document.Node{state.With("name", document.Text(singlePromptNode))}
		source = source.With("starting_state", document.Text(singlePromptNode))
	}
	for _, state := range states {
		c.declare(state, in, "name", "a state")
	}
	for _, node := range c.g.Nodes {
		c.state(node, in, general)
	}
	c.Node = ""
	if len(in.ids) > 0 {
		c.g.Start = fixedEdge(graph.EdgeStart, nil, c.startOf(source, in, "starting_state"))
		c.warnUnreachable()
	}
}

func (c *compiler) state(node *graph.Node, in *scope, general []*graph.Tool) {
	c.Node = node.ID
	clear(c.offered)
	c.unknown(node.Source, stateFields)
	node.Name, node.Type, node.Talks, node.Model, node.Speech = node.ID, graph.Subagent, true, c.model, c.speech
	node.Instruction = &graph.Line{Text: c.template(node.Source, "state_prompt")}
	for _, definition := range c.Maps(node.Source, "tools") {
		c.offer(node, c.tool(definition, in, node.ID))
	}
	for _, tool := range general {
		c.offer(node, tool)
	}
	c.offer(node, c.knowledge)
	for i, source := range c.Maps(node.Source, "edges") {
		c.unknown(source, stateEdgeFields)
		if c.Text(source, "destination_state_name") == "" {
			c.Warnf(source.Pos, "unwired-edge", "an edge has no destination, so it is ignored")
			continue
		}
		target := cmp.Or(c.findNode(source.Get("destination_state_name"), in, "an edge"), node)
		edge := fixedEdge(graph.EdgePrompt, node, target)
		edge.Key, edge.Source, edge.Prompt = node.ID+"#"+strconv.Itoa(i+1), source, c.template(source, "description")
		var carrier graph.Tool
		c.parameters(&carrier, source)
		edge.Parameters = carrier.Parameters
		node.Edges = append(node.Edges, edge)
	}
}
