package convert

import (
	"cmp"
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/nodes"
)

// An expander writes the long forms, and the fields that Retell requires.
type expander struct {
	document.Reader
	graph *graph.Graph
	// local holds the names of the file's components.
	local map[string]bool
	known usage.Known
}

func (e *expander) report(pos document.Pos, format string, args ...any) {
	e.Warnf(pos, "not-in-retell", format, args...)
}

// ours reports the fields of in that Retell does not have. Each is a key and advice.
func (e *expander) ours(in *document.Node, advice ...string) {
	for pair := range slices.Chunk(advice, 2) {
		if value := in.Get(pair[0]); value != nil && !isIdle(pair[0], value) {
			e.report(in.Field(pair[0]).Pos, "Retell has no %s here; %s", pair[0], pair[1])
		}
	}
}

// isIdle reports whether a field of callflow's own asks for nothing, so that Retell does the same without it.
func isIdle(key string, value *document.Node) bool {
	if key == "wait_until_heard" {
		return value.Text == "false"
	}
	return !isText(value) && len(value.Items)+len(value.Fields) == 0 && slices.Contains(mayBeEmpty, key)
}

// ourSecrets reports the lists of secret names, which may stand in the flow or in the agent.
func (e *expander) ourSecrets(in *document.Node) {
	const advice = "it shows every variable to its model and in its logs"
	e.ours(in, "secrets", advice, "not_secret", advice)
}

// ourVariables reports the placeholders that Retell does not fill in.
func (e *expander) ourVariables(in *document.Node, fallback document.Pos) {
	in.Transform(func(scalar *document.Node) *document.Node {
		for _, name := range template.New(scalar.Text).Names() {
			if name == "last_user_message" || name == "tool_error" {
				e.report(cmp.Or(scalar.Pos, fallback), "Retell does not set {{%s}}", name)
			} else if e.known.Behind(name) != name {
				e.report(cmp.Or(scalar.Pos, fallback), "Retell's templates have no paths or filters, so {{%s}} stays as it is typed", name)
			}
		}
		return scalar
	})
}

func (e *expander) engine(engine *document.Node) *document.Node {
	const checks = "only callflow check reads it"
	e.ours(engine, "rules", checks, "inputs", checks, "ignore", checks, "model_error_message", "it has its own way with a model that fails")
	e.ours(engine, "model_slow_message", "it has no holding line", "model_slow_after_ms", "it has no holding line")
	e.ourSecrets(engine)
	e.known = usage.KnownIn(e.graph, usage.Reads(e.graph))
	e.local = map[string]bool{}
	for _, component := range items(engine, "components") {
		for _, field := range component.Only("conversation_flow_component_id", "id", "name").Fields {
			e.local[field.Value.String()] = true
		}
	}
	start := e.graph.Start.To
	if !e.graph.PromptAgent {
		e.ours(engine, "begin_message", "make it the start node's say")
		speaker := "agent"
		if e.graph.UserStarts {
			speaker = "user"
		}
		engine = fill(fill(engine, "start_node_id", document.Text(start)), "start_speaker", document.Text(speaker))
	} else if len(items(engine, "states")) > 0 {
		engine = fill(engine, "starting_state", document.Text(start))
	}
	return e.scope(engine.Without("$schema"))
}

func (e *expander) scope(scope *document.Node) *document.Node {
	e.ourVariables(scope.Without("nodes", "components"), scope.Pos)
	layout := layoutOf(scope)
	scope = each(longModel(typed(scope.Without("layout"))), "nodes", func(node *document.Node) *document.Node {
		e.Node = node.Get("id").String()
		defer func() { e.Node = "" }()
		return e.node(node, cmp.Or(layout[e.Node], document.Object()))
	})
	scope = each(scope, "mcps", func(server *document.Node) *document.Node {
		return typed(fill(server, "name", document.Text(server.Get("id").String())))
	})
	scope = each(scope, "tools", func(tool *document.Node) *document.Node {
		return e.tool(fill(tool, "tool_id", document.Text(tool.Get("name").String())))
	})
	scope = each(scope, "states", func(state *document.Node) *document.Node {
		return each(each(typed(state), "tools", e.tool), "edges", typed)
	})
	return each(each(scope, "general_tools", e.tool), "components", e.scope)
}

func longModel(in *document.Node) *document.Node {
	if model := in.Get("model_choice"); isText(model) {
		return in.With("model_choice", document.Texts("type", "cascading", "model", model.Text))
	}
	return in
}

func (e *expander) node(node, entry *document.Node) *document.Node {
	of := typeOf(node)
	e.ours(node, "ignore", "only callflow check reads it")
	node = longLine(longModel(typed(node)), of).With("type", document.Text(of.Name))
	if of.NotInRetell != "" {
		e.report(node.Pos, "Retell has no %s nodes; %s", of, of.NotInRetell)
	}
	if of.Role == catalog.Talks {
		node = e.talkingNode(node)
	}
	if of.LineNotInRetell != "" && node.Get("speak_during_execution").String() == "true" {
		e.report(node.Pos, "%s", of.LineNotInRetell)
	}
	node = e.fields(node, of.Fields)
	if x, y := entry.Get("x"), entry.Get("y"); x != nil && y != nil {
		node = fill(node, "display_position", document.Object().With("x", x).With("y", y))
	}
	node = e.exits(node, entry)
	e.ourVariables(node.Without("edges", catalog.Set.Key, catalog.Compute.Key), node.Pos) // each has had its warning
	return ordered(node, []string{"id", "type", "name"})
}

// talkingNode gives a node the instruction and the type that Retell needs.
func (e *expander) talkingNode(node *document.Node) *document.Node {
	node = fill(node, "instruction", document.Texts("type", "prompt", "text", ""))
	switch {
	case len(items(node, "tools"))+len(items(node, "tool_ids")) == 0:
	case node.Get("instruction").Get("type").String() == "static_text":
		e.report(node.Pos, "Retell takes only a prompt on a node with tools")
	default:
		node = node.With("type", document.Text(string(nodes.NodeSubagent)))
	}
	return node
}

func longLine(node *document.Node, of *catalog.NodeType) *document.Node {
	if text := node.Get("instruction"); isText(text) {
		return node.With("instruction", document.Texts("type", "prompt").With("text", text))
	}
	for key, kind := range map[string]string{"say": "static_text", "prompt": "prompt"} {
		if text := node.Get(key); text != nil {
			node = replace(node, key, "instruction", typed(document.Texts("type", kind).With("text", text)))
			if of.Line == catalog.LineAnnouncement {
				node = fill(node, "speak_during_execution", document.Scalar("true"))
			}
		}
	}
	return node
}

func (e *expander) tool(tool *document.Node) *document.Node {
	if tool.Get("url") != nil {
		tool = fill(tool, "type", document.Text(string(nodes.ToolCustom)))
	}
	of, _ := catalog.Tool(tool.Get("type").String())
	if of.NotInRetell != "" {
		e.report(tool.Get("type").Pos, "Retell has no %s tools; %s", of.Name, of.NotInRetell)
	}
	if parameters := tool.Get("parameters"); isMap(parameters) {
		tool = tool.With("parameters", fill(parameters, "type", document.Text("object")))
	}
	return e.fields(typed(tool), of.Fields)
}
