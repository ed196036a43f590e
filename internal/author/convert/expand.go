package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/jsonpath"
	"github.com/callflow/callflow/internal/core/template"
)

// An expander writes the long forms, and the fields that Retell requires.
type expander struct {
	document.Reader
	graph *graph.Graph
	// local holds the names of the file's components.
	local map[string]bool
}

func (e *expander) report(pos document.Pos, format string, args ...any) {
	e.Warnf(pos, "not-in-retell", format, args...)
}

// ours reports the fields of in that Retell does not have. Each is a key and advice.
func (e *expander) ours(in *document.Node, advice ...string) {
	for pair := range slices.Chunk(advice, 2) {
		if in.Get(pair[0]) != nil {
			e.report(in.Field(pair[0]).Pos, "Retell has no %s here; %s", pair[0], pair[1])
		}
	}
}

// ourVariables reports the system variables that Retell does not set.
func (e *expander) ourVariables(in *document.Node, fallback document.Pos) {
	in.Transform(func(scalar *document.Node) *document.Node {
		for _, name := range template.New(scalar.Text).Names() {
			if name == "last_user_message" || name == "tool_error" {
				e.report(cmp.Or(scalar.Pos, fallback), "Retell does not set {{%s}}", name)
			}
		}
		return scalar
	})
}

func (e *expander) engine(engine *document.Node) *document.Node {
	const checks = "only callflow check reads it"
	e.ours(engine, "rules", checks, "inputs", checks, "ignore", checks, "model_error_message", "it has its own way with a model that fails")
	e.local = map[string]bool{}
	for _, component := range items(engine, "components") {
		for _, field := range only(component, "conversation_flow_component_id", "id", "name").Fields {
			e.local[field.Value.String()] = true
		}
	}
	start := e.graph.Start.To
	if !e.graph.PromptAgent {
		e.ours(engine, "begin_message", "make it the start node's say")
		speaker := map[bool]string{false: "agent", true: "user"}[e.graph.UserStarts]
		engine = fill(fill(engine, "start_node_id", document.Text(start)), "start_speaker", document.Text(speaker))
	} else if len(items(engine, "states")) > 0 {
		engine = fill(engine, "starting_state", document.Text(start))
	}
	return e.scope(without(engine, "$schema"))
}

func (e *expander) scope(scope *document.Node) *document.Node {
	e.ourVariables(without(scope, "nodes", "components"), scope.Pos)
	layout := layoutOf(scope)
	scope = each(longModel(typed(without(scope, "layout"))), "nodes", func(node *document.Node) *document.Node {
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
		return in.With("model_choice", texts("type", "cascading", "model", model.Text))
	}
	return in
}

func (e *expander) node(node, entry *document.Node) *document.Node {
	of := typeOf(node)
	e.ours(node,
		"arguments", "its model fills them, but for the const values in a custom function's parameters",
		"parameters", "give them on the function, or let the MCP server list them",
		"ignore", "only callflow check reads it")
	node = longLine(longModel(typed(node)), of).With("type", document.Text(string(of)))
	switch of {
	case graph.Conversation, graph.Subagent:
		node = fill(each(node, "tools", e.tool), "instruction", texts("type", "prompt", "text", ""))
		if len(items(node, "tools"))+len(items(node, "tool_ids")) > 0 && node.Get("instruction").Get("type").String() == "static_text" {
			e.report(node.Pos, "Retell takes only a prompt on a node with tools")
		} else if len(items(node, "tools"))+len(items(node, "tool_ids")) > 0 {
			node = node.With("type", document.Text(string(graph.Subagent)))
		}
	case graph.Function:
		const move = "move it to the function"
		e.ours(node, "response_variables", move, "execution_status_variable", move)
		node = fill(fill(node, "tool_type", document.Text("local")), "wait_for_result", document.Scalar("true"))
	case graph.MCP:
		e.ours(node, "timeout_ms", "set it on the server")
		node = fill(node, "wait_for_result", document.Scalar("true"))
	case graph.Code:
		node = fill(node, "wait_for_result", document.Scalar("true"))
	case graph.Extract:
		if node.Get("speak_during_execution").String() == "true" {
			e.report(node.Pos, "Retell's extraction is silent; say this line in a node before it")
		}
	case graph.Component:
		node = fill(node, "component_type", document.Text(map[bool]string{true: "local", false: "shared"}[e.local[node.Get("component_id").String()]]))
	}
	if x, y := entry.Get("x"), entry.Get("y"); x != nil && y != nil {
		node = fill(node, "display_position", document.Object().With("x", x).With("y", y))
	}
	node = e.exits(e.action(node, string(of)), entry)
	e.ourVariables(without(node, "edges"), node.Pos)
	return ordered(node, []string{"id", "type", "name"})
}

func longLine(node *document.Node, of graph.NodeType) *document.Node {
	if text := node.Get("instruction"); isText(text) {
		return node.With("instruction", texts("type", "prompt").With("text", text))
	}
	for key, kind := range map[string]string{"say": "static_text", "prompt": "prompt"} {
		if text := node.Get(key); text != nil {
			node = replace(node, key, "instruction", typed(texts("type", kind).With("text", text)))
			if announces(of) {
				node = fill(node, "speak_during_execution", document.Scalar("true"))
			}
		}
	}
	return node
}

func (e *expander) tool(tool *document.Node) *document.Node {
	if tool.Get("url") != nil {
		tool = fill(tool, "type", document.Text("custom"))
	}
	kind := tool.Get("type").String()
	switch kind {
	case "host", "client":
		e.report(tool.Get("type").Pos, "Retell has no %s tools; serve it as a custom function", kind)
	case "mcp":
		e.ours(tool, "url", "list the server under mcps", "parameters", "it takes them from the server's list")
		if remote := tool.Get("mcp_tool_name"); remote != nil && remote.String() != tool.Get("name").String() {
			e.ours(tool, "mcp_tool_name", "name the tool as the server does")
		}
	}
	if parameters := tool.Get("parameters"); isMap(parameters) {
		tool = tool.With("parameters", fill(parameters, "type", document.Text("object")))
	}
	return e.action(typed(tool), kind)
}

// action expands what a tool and a node of one type have in common.
func (e *expander) action(in *document.Node, kind string) *document.Node {
	for _, field := range fields(in, "response_variables") {
		if path, err := jsonpath.New(field.Value.String()); err == nil {
			if steps, plain := path.Steps(); !plain || slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, "-") }) {
				e.report(field.Pos, "Retell's paths have only keys and indexes, so it cannot read %s", path)
			}
		}
	}
	switch kind {
	case string(graph.Transfer):
		if number := in.Get("transfer_destination"); isText(number) {
			in = in.With("transfer_destination", texts("type", "predefined", "number", number.Text))
		} else if isMap(number) {
			kind := map[bool]string{true: "inferred", false: "predefined"}[number.Get("number") == nil && number.Get("prompt") != nil]
			in = in.With("transfer_destination", typed(fill(number, "type", document.Text(kind))))
		}
		return fill(in, "transfer_option", texts("type", "cold_transfer"))
	case "send_sms":
		if content := in.Get("sms_content"); isMap(content) {
			kind := "predefined"
			if content.Get("template") != nil {
				kind = "template"
			} else if content.Get("prompt") != nil && content.Get("text") == nil && content.Get("content") == nil {
				kind = "inferred"
			}
			in = in.With("sms_content", typed(fill(content, "type", document.Text(kind))))
		}
		return in
	case string(graph.AgentSwap):
		return fill(in, "post_call_analysis_setting", document.Text("both_agents"))
	default:
		return each(in, "variables", func(variable *document.Node) *document.Node {
			if variable.Get("type").String() == "integer" {
				e.report(variable.Get("type").Pos, "Retell has no integer variables; use number")
			}
			return typed(fill(fill(variable, "type", document.Text("string")), "description", document.Text("")))
		})
	}
}
