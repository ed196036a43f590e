package flow

import (
	"cmp"
	"strconv"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

// singlePromptNode is the id of the only node of an agent without states.
const singlePromptNode = "main"

// promptAgent compiles a Retell LLM: each state becomes a subagent node.
func (c *compiler) promptAgent() {
	source := c.Graph.Source
	c.WarnUnknown(source, promptAgentFields)
	c.Graph.Prompt = c.Template(source, "general_prompt")
	c.model = c.modelChoice(source, c.Text(source, "model"))
	in := &loader.Scope{Nodes: map[string]*graph.Node{}, Servers: c.Servers(source)}
	c.Scope = in
	var general []*graph.Tool
	for _, definition := range loader.Bounded(c.Loader, c.Maps(source, "general_tools"), loader.MaxToolsOnNode, source, "general_tools") {
		general = append(general, behaviour.LoadTool(c.Loader, definition, "general_tools"))
	}
	states := c.Maps(source, "states")
	if len(states) == 0 {
		state := &document.Node{Kind: document.Map, Pos: source.Pos}
		states = []*document.Node{state.With("name", document.Text(singlePromptNode))}
		source = source.With("starting_state", document.Text(singlePromptNode))
	}
	for _, state := range states {
		c.declare(state, "name", "a state")
	}
	for _, node := range c.Graph.Nodes {
		c.state(node, general)
	}
	c.Node = ""
	if len(in.NodeIDs) > 0 {
		c.Graph.Start = graph.FixedEdge(graph.EdgeStart, nil, c.startOf(source, in, "starting_state"))
		c.warnUnreachable()
	}
}

func (c *compiler) state(node *graph.Node, general []*graph.Tool) {
	c.BeginNode(node)
	c.WarnUnknown(node.Source, stateFields)
	node.Name = node.ID
	node.Type = graph.NodeType(nodes.NodeSubagent)
	node.Model = c.model
	node.Temperature = c.flowTemperature
	node.Speech = c.speech
	node.Instruction = &graph.Line{Text: c.Template(node.Source, "state_prompt")}
	for _, definition := range c.Maps(node.Source, "tools") {
		c.Offer(node, behaviour.LoadTool(c.Loader, definition, node.ID))
	}
	for _, tool := range general {
		c.Offer(node, tool)
	}
	behaviour.OfferKnowledge(c.Loader, node, c.Knowledge)
	for i, source := range c.Maps(node.Source, "edges") {
		c.WarnUnknown(source, stateEdgeFields)
		c.warnEach(source, []unapplied{{"speak_during_transition", "the agent speaks once it is in the next state"}})
		if c.Text(source, "destination_state_name") == "" {
			c.Warnf(source.Pos, "unwired-edge", "an edge has no destination, so it is ignored")
			continue
		}
		target := cmp.Or(c.findNode(source.Get("destination_state_name"), "an edge"), node)
		edge := graph.FixedEdge(graph.EdgePrompt, node, target)
		edge.Key = node.ID + "#" + strconv.Itoa(i+1)
		edge.Source = source
		edge.Prompt = c.Template(source, "description")
		edge.Parameters = c.Parameters(source)
		node.Edges = append(node.Edges, edge)
	}
}
