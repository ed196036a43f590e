package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/jsonpath"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func (d *describer) isGeneral(tool *graph.Tool) bool {
	return d.graph.PromptAgent && strings.HasPrefix(tool.Key, "general_tools:")
}

// offeredTools is the same whether a node defines a tool or names one of the flow's.
func (d *describer) offeredTools(node *graph.Node) *part {
	tools := group(collection, "tools")
	for _, tool := range node.Tools {
		if tool.Kind() != nodes.ToolKnowledgeBase && !d.isGeneral(tool) {
			tools.add(d.tool(tool.Source, tool))
		}
	}
	for _, source := range node.Knowledge {
		if source.Server != nil {
			tools.add(usedAs(source.Name, d.server(source.Server.Source)))
		}
	}
	return tools
}

func (d *describer) generalTools() *part {
	tools := group(collection, "general_tools")
	for _, node := range d.graph.Nodes {
		for _, tool := range node.Tools {
			if d.isGeneral(tool) && d.definitions[tool.Source] == nil {
				described := d.tool(tool.Source, tool)
				described.path = "general_tools[" + tool.Name + "]"
				tools.add(described)
			}
		}
	}
	return tools
}

// tool describes a definition. compiled is nil for one that no node uses.
func (d *describer) tool(source *document.Node, compiled *graph.Tool) *part {
	if described := d.definitions[source]; described != nil {
		return described
	}
	r := read("", source)
	r.skip(toolLabels...)
	typeName := r.take("type").String()
	if typeName == "" && source.Get("url") != nil {
		typeName = string(nodes.ToolCustom)
	}
	of, _ := catalog.Tool(typeName)
	r.add(text("type", typeName), paths(r.take("response_variables")))
	d.typeFields(r, of.Fields, compiled)
	name := r.take("name").String()
	r.rest(usualTool.
		With("speak_during_execution", document.Scalar(strconv.FormatBool(of.Announces))).
		With("speak_after_execution", document.Scalar(strconv.FormatBool(!of.Mute))))
	return d.define(r, "tools", source.Get("tool_id").String(), name)
}

func (d *describer) server(source *document.Node) *part {
	if described := d.definitions[source]; described != nil {
		return described
	}
	r := read("", source)
	r.add(address(r.take("url")), pairs("headers", r), pairs("query_params", r))
	id, name := r.take("id").String(), r.take("name").String()
	r.rest(usualServer)
	return d.define(r, "mcps", id, cmp.Or(name, id))
}

// define finishes a tool or a server. It stays the same one while it keeps its id, its name or all the rest.
func (d *describer) define(r *reading, list, id, name string) *part {
	content := group(record, "", r.children...).fingerprint()
	rest := r.children
	r.children = nil
	r.add(text("name", name))
	r.add(rest...)
	r.aliases = []string{id, name, content}
	r.distinct = true
	r.name = name
	r.definition, r.path = r.source, list+"["+name+"]"
	d.definitions[r.source] = r.part
	return r.part
}

// usedAs returns a definition as a field of what uses it.
func usedAs(key string, definition *part) *part {
	used := *definition
	used.key, used.name = key, ""
	return &used
}

// typeFields describes the fields that the catalog gives a type of node or tool, by their kinds.
func (d *describer) typeFields(r *reading, fields catalog.Fields, compiled *graph.Tool) {
	for _, field := range fields {
		if !r.taken[field.Key] && field.Kind != catalog.Examples {
			r.skip(field.Key)
			r.add(d.typeField(r, field, compiled))
		}
	}
}

func (d *describer) typeField(r *reading, field catalog.Field, compiled *graph.Tool) *part {
	value := r.source.Get(field.Key)
	listed := compiled != nil && compiled.Kind() == nodes.ToolMCP && compiled.Server != nil && compiled.Server.Source != r.source
	switch {
	case field.Kind == catalog.ToolRef && compiled != nil && compiled.Source != nil:
		return usedAs(field.Key, d.tool(compiled.Source, compiled))
	case field.Kind == catalog.ServerRef && listed:
		return usedAs(field.Key, d.server(compiled.Server.Source))
	case field.Key == "timeout_ms" && listed:
		return setting(field.Key, value, milliseconds(compiled.Server.Timeout))
	case field.Kind == catalog.RemoteTool && field.Required == "":
		return orUsual(text(field.Key, value.String()), text(field.Key, r.source.Get("name").String()))
	case field.Kind == catalog.Schema:
		return schemaField(r)
	case field.Kind == catalog.TextMap:
		return pairs(field.Key, r)
	case field.Kind == catalog.Paths:
		return paths(value)
	case field.Kind == catalog.Variables:
		return extractions(value)
	case field.Kind == catalog.Destination:
		return destination(field.Key, r)
	case field.Kind == catalog.Message:
		return message(field.Key, value)
	case field.Kind == catalog.Code:
		return prose(field.Key, value.String())
	case field.Kind == catalog.Text && field.Choices != nil:
		return orUsual(text(field.Key, strings.ToUpper(value.String())), text(field.Key, usualOf(field).String()))
	case field.Key == "url":
		return address(value)
	case field.Key == "arguments":
		return data(field.Key, value)
	case field.Kind == catalog.Text || field.Kind == catalog.RemoteTool:
		return text(field.Key, value.String())
	default:
		return setting(field.Key, value, usualOf(field))
	}
}

func address(value *document.Node) *part { return text("url", strings.TrimSpace(value.String())) }

// pairs describes headers, whose names have no case, or query parameters.
func pairs(key string, owner *reading) *part {
	return texts(key, owner.take(key), func(name string) string {
		if strings.HasSuffix(key, "headers") {
			name = strings.ToLower(name)
		}
		return strings.TrimSpace(name)
	})
}

func paths(value *document.Node) *part {
	described := texts("response_variables", value, loader.VariableName)
	for _, variable := range described.children {
		if path, err := jsonpath.New(variable.meaning); err == nil {
			if steps, plain := path.Steps(); plain {
				variable.meaning = strconv.FormatBool(path.AsList()) + "\x00" + strings.Join(steps, "\x00")
			}
		}
	}
	return described
}

func schemaField(r *reading) *part {
	// Without any, these take the function's or the server's.
	replaces := slices.Contains([]string{string(nodes.NodeFunction), string(nodes.ToolMCP)}, r.source.Get("type").String())
	return parameters(cmp.Or(r.source.Get("parameters"), r.take("input_schema")), replaces)
}

// parameters describes a schema of arguments, which may be nil. An empty one is
// the same as none, unless it replaces another.
func parameters(root *document.Node, replaces bool) *part {
	switch {
	case root == nil && replaces:
		return nil
	case len(itemsOf(root)) > 0:
		return data("parameters", root) // the steps of a connector's form
	}
	keywords := cmp.Or(root, document.Object()).Filter(func(field document.Field) bool {
		return field.Key != "type" && field.Value.Kind != document.Null && field.Value.String() != "[]"
	})
	keywords = merged(document.Object().With("properties", document.Object()), keywords)
	described := group(record, "parameters", jsonSchema("", keywords).children...)
	described.implied = described.implied && !replaces
	return described
}

func extractions(value *document.Node) *part {
	variables := group(collection, "variables")
	for _, source := range itemsOf(value) {
		r := read("", source)
		name := loader.VariableName(r.take("name").String())
		r.add(text("name", name))
		if choices := source.Get("choices"); choices != nil && choices.Kind == document.String {
			r.skip("type") // a template of choices makes an enum of any type
			r.add(exactly("type", "enum"), prose("choices", r.take("choices").Text))
		}
		r.aliases = []string{name}
		variables.add(r.rest(usualVariable).named(name))
	}
	return variables
}

func destination(key string, owner *reading) *part {
	source := cmp.Or(owner.source.Get(key), owner.take("number"), document.Object())
	if source.Kind != document.Map {
		source = document.Texts("number", source.String())
	}
	r := read(key, source)
	r.add(text("number", r.take("number").String()), text("extension", r.take("extension").String()))
	usual := "predefined"
	if source.HasAny("prompt") && !source.HasAny("number") {
		usual = "inferred"
	}
	return r.rest(document.Texts("type", usual))
}

func message(key string, source *document.Node) *part {
	r := read(key, source)
	r.add(prose("text", cmp.Or(r.take("text").String(), r.take("content").String())))
	usual := "predefined"
	switch {
	case source.HasAny("template"):
		usual = "template"
	case source.HasAny("prompt") && !source.HasAny("text", "content"):
		usual = "inferred"
	}
	return r.rest(document.Texts("type", usual))
}
