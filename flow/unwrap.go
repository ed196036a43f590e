package flow

import (
	"cmp"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// contents are the parts of a file that matter, however deep they lie.
type contents struct {
	flows      []wrapped
	components []*document.Node
	// pointers are agents that only name their response engine.
	pointers []*document.Node
}

// A wrapped is a flow or a Retell LLM, and the map that holds its agent's fields.
type wrapped struct{ engine, agent *document.Node }

// unwrap finds the flow inside whatever an export, an API or a script put round it.
func (c *compiler) unwrap(root *document.Node) bool {
	var found contents
	found.search(root, nil)
	c.Graph.Siblings = found.components
	if len(found.flows) > 1 {
		found.flows = slices.DeleteFunc(found.flows, func(w wrapped) bool { return !hasSteps(w.engine) })
	}
	if len(found.flows) != 1 {
		c.explainContents(root, found)
		return false
	}
	engine, agent := found.flows[0].engine, found.flows[0].agent
	if agent == engine && len(found.pointers) == 1 {
		agent = found.pointers[0]
	}
	c.Graph.Source = engine
	c.Graph.Agent = agent
	c.Graph.PromptAgent = engine.Get("nodes") == nil && engine != agent.Get("conversationFlow")
	c.gatherAgent()
	return true
}

func (found *contents) search(value, parent *document.Node) {
	engine := exportedEngine(value)
	switch {
	case value.Get("conversation_flow_component_id") != nil:
		found.components = append(found.components, value)
	case engine != nil:
		found.flows = append(found.flows, wrapped{engine, value})
	case isEngine(value) && isAgent(parent):
		found.flows = append(found.flows, wrapped{value, parent})
	case isEngine(value):
		found.flows = append(found.flows, wrapped{value, value})
	default:
		found.searchInside(value)
	}
}

func (found *contents) searchInside(value *document.Node) {
	if value.Get("response_engine") != nil {
		found.pointers = append(found.pointers, value)
	}
	for _, item := range value.Items {
		found.search(item, nil)
	}
	for _, field := range value.Fields {
		// A pointer has an llm_id, and nothing to run.
		if field.Key != "response_engine" || field.Value.HasAny("nodes", "general_prompt", "states") {
			found.search(field.Value, value)
		}
	}
}

// exportedEngine returns the flow or LLM of a dashboard export, which may hold both.
func exportedEngine(agent *document.Node) *document.Node {
	keys := []string{"conversationFlow", "retellLlmData"}
	if agent.Get("response_engine").Get("type").String() == "retell-llm" {
		slices.Reverse(keys)
	}
	for _, key := range keys {
		if engine := agent.Get(key); engine != nil && len(engine.Fields) > 0 {
			return engine
		}
	}
	return nil
}

func isEngine(source *document.Node) bool {
	if source.HasAny("nodes", "general_prompt", "general_tools", "states") {
		return true
	}
	// A wrapper may name the LLM that it holds.
	holdsOne := slices.ContainsFunc(source.Fields, func(field document.Field) bool { return isEngine(field.Value) })
	return source.Get("llm_id") != nil && source.Get("type").String() != "retell-llm" && !holdsOne
}

// hasSteps tells a flow from other data that has a key such as nodes or states.
func hasSteps(engine *document.Node) bool {
	isStep := func(item *document.Node) bool {
		return item.HasAny("type", "instruction", "say", "prompt", "state_prompt")
	}
	steps := cmp.Or(engine.Get("nodes"), engine.Get("states"), document.ListOf())
	return engine.HasAny("start_node_id", "general_prompt", "general_tools", "llm_id") || slices.ContainsFunc(steps.Items, isStep)
}

func isAgent(source *document.Node) bool {
	return source.HasAny("agent", "agent_id", "agent_name", "response_engine", "voice_id") || source.HasAny(graph.AgentFields...)
}

// explainContents says why a file has no one flow to run.
func (c *compiler) explainContents(root *document.Node, found contents) {
	switch {
	case len(found.flows) > 1:
		c.Errorf(found.flows[1].agent.Pos, "not-a-flow", "the file holds %d flows; save each in a file of its own", len(found.flows))
	case len(found.components) > 0:
		c.Errorf(root.Pos, "not-a-flow", "this is a shared component; load the flow that uses it, with this file beside it as ID.json")
	case len(found.pointers) > 0:
		c.Errorf(found.pointers[0].Field("response_engine").Pos, "not-a-flow",
			"this agent only points to its response engine; export it from the dashboard, or fetch the conversation flow or LLM itself")
	case root.Field("nodes") != nil:
		c.Errorf(root.Field("nodes").Pos, "no-nodes", "the flow has no nodes")
	default:
		c.Errorf(root.Pos, "not-a-flow", "this is not a flow: it has no nodes, general_prompt or states%s", c.guessAt(root))
	}
}

func (c *compiler) guessAt(root *document.Node) string {
	if root.Get("flow") != nil && root.Get("turns") != nil {
		return "; it looks like a scenario"
	}
	if root.Get("flow") != nil && root.Get("caller") != nil {
		return "; it looks like an eval"
	}
	for _, field := range root.Fields {
		if c.Hint(field.Key, []string{"nodes"}) != "" {
			return "; rename " + field.Key + " to nodes"
		}
	}
	return ""
}

// gatherAgent puts the agent's fields in one map. Those of the export beat those
// under "agent", which beat any that stand in the flow itself.
func (c *compiler) gatherAgent() {
	g := c.Graph
	outer := g.Agent.Fields
	var nested *document.Node
	if g.Agent.Get("agent") != g.Source {
		nested = c.Map(g.Agent, "agent")
	}
	if g.Agent == g.Source {
		outer = nil
		if nested == nil {
			return
		}
	}
	fields := slices.Concat(g.Source.Only(graph.AgentFields...).Fields, cmp.Or(nested, document.Object()).Fields, outer)
	gathered := &document.Node{Pos: g.Agent.Pos, Fields: fields}
	g.Agent = gathered.Filter(func(field document.Field) bool { return field.Value != g.Source && field.Value != nested })
}
