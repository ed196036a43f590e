// Package convert rewrites a flow between Retell's JSON and short YAML. It works
// on the file's own tree, so whatever it does not know passes through.
package convert

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

var shortStyle = document.YAMLStyle{
	Block:  func(key string, _ *document.Node) bool { return key == "layout" },
	Spaced: func(key string) bool { return key == "nodes" || key == "states" },
}

// ToYAML returns the flow in its short form.
func ToYAML(f *flow.Flow) []byte {
	engine, agent := split(graph.Of(f))
	short := shortScope(engine)
	if agent != nil {
		short = short.With("agent", agent)
	}
	return shortStyle.Write(ordered(short, scopeOrder, "agent", "layout"))
}

// ToJSON returns the flow in Retell's form, and a warning for each thing that
// Retell cannot express. Such things stay in the file, so it runs here as before.
func ToJSON(f *flow.Flow) ([]byte, flow.Problems) {
	g := graph.Of(f)
	e := &expander{Reader: document.Reader{File: g.File}, graph: g}
	engine, agent := split(g)
	root := e.engine(engine)
	if agent != nil {
		e.ourSecrets(agent)
		e.ourVariables(agent.Only("voicemail_option", "voicemail_message"), agent.Pos)
	}
	if own := root.Only(graph.AgentFields...); agent != nil || len(own.Fields) > 0 {
		if agent == nil {
			agent = root.Only(slices.Concat(graph.AgentFields, []string{"agent_id", "agent_name", "version"})...)
		}
		root = export(typed(agent), root.Without(graph.AgentFields...), g.PromptAgent)
	}
	var out bytes.Buffer
	_ = json.Indent(&out, root.JSON(), "", "  ") // a tree's JSON is valid
	var problems flow.Problems
	for _, problem := range e.Problems() {
		problems = append(problems, flow.Problem(problem))
	}
	return append(out.Bytes(), '\n'), problems
}

// split returns the flow or LLM, and the agent round it if there is one.
func split(g *graph.Graph) (engine, agent *document.Node) {
	engine = g.Source
	if len(g.Siblings) > 0 {
		engine = engine.With("components", document.ListOf(slices.Concat(items(engine, "components"), g.Siblings)...))
	}
	if g.Agent == g.Source {
		return engine, nil
	}
	last := map[string]*document.Node{}
	for _, field := range g.Agent.Fields {
		last[field.Key] = field.Value
	}
	return engine.Without("agent"), g.Agent.Filter(func(field document.Field) bool { return last[field.Key] == field.Value })
}

// export wraps an engine as Retell's dashboard does.
func export(agent, engine *document.Node, promptAgent bool) *document.Node {
	key, kind := "conversationFlow", "conversation-flow"
	if promptAgent {
		key, kind = "retellLlmData", "retell-llm"
	}
	return fill(agent, "response_engine", document.Texts("type", kind)).With(key, engine)
}

func typeOf(node *document.Node) *catalog.NodeType {
	of, _ := catalog.Node(node.Get("type").String())
	return of
}
