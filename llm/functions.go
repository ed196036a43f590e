package llm

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/nodes"
)

// maxTools is OpenAI's limit.
const maxTools = 128

// giveArraysItems says of each array with no "items" that it may hold anything.
func giveArraysItems(c *completion) {
	isArray := func(kind *document.Node) bool { return kind.String() == "array" }
	for i, offered := range c.Tools {
		schema := parseSchema(offered.Function)
		eachSchema(schema, func(part *document.Node) {
			kind := part.Get("type")
			if kind != nil && part.Get("items") == nil && (isArray(kind) || slices.ContainsFunc(kind.Items, isArray)) {
				*part = *part.With("items", document.Object())
			}
		})
		c.Tools[i].Function.Parameters = schema.JSON()
	}
}

// foldTools makes the functions past the limit the properties of one function,
// so that none is lost.
func foldTools(c *completion) {
	if len(c.Tools) <= maxTools {
		return
	}
	c.folded = "more_functions"
	for slices.ContainsFunc(c.Tools, func(t tool) bool { return t.Function.Name == c.folded }) {
		c.folded += "_"
	}
	// A flow's edges come last, and stay as they are.
	surplus := len(c.Tools) - maxTools + 1
	properties := document.Object()
	for _, offered := range c.Tools[:surplus] {
		f := offered.Function
		schema := schemaAt("/properties/"+f.Name, f).With("description", document.Text(f.Description))
		properties.Fields = append(properties.Fields, document.Field{Key: f.Name, Value: schema})
	}
	c.Tools = append(c.Tools[surplus:], tool{Type: "function", Function: function{
		Name:        c.folded,
		Description: "Each property is one more function. To call one, set that property alone, to the function's arguments.",
		Parameters:  document.Texts("type", "object").With("properties", properties).JSON(),
	}})
}

// unfold turns calls of the folded function into calls of those that it stands for.
func unfold(calls []nodes.FunctionCall, folded string) []nodes.FunctionCall {
	var out []nodes.FunctionCall
	for _, call := range calls {
		before := len(out)
		if call.Name == folded && isObject(call.Arguments) {
			for name, arguments := range gjson.Parse(call.Arguments).ForEach {
				if arguments.Type != gjson.Null && len(out) < maxCalls {
					out = append(out, nodes.FunctionCall{ID: call.ID, Name: name.Str, Arguments: arguments.Raw})
				}
			}
		}
		if len(out) == before {
			out = append(out, call)
		}
	}
	return out
}

// askForCallAsText has the server hold the whole reply to a JSON schema of one call.
// Ollama ignores tool_choice, and llama.cpp allows any amount of text before the call.
func askForCallAsText(c *completion) {
	if !c.forced {
		return
	}
	calls := document.ListOf()
	for i, offered := range c.Tools {
		f := offered.Function
		name := document.Object().With("enum", document.ListOf(document.Text(f.Name)))
		if f.Name == c.none {
			// A small model names what was asked for, on offer or not. Held to the
			// names on offer, it would take the nearest edge instead of staying.
			name = document.Texts("type", "string").With("maxLength", document.Scalar("64"))
		}
		properties := document.Object().
			With("name", name).
			With("arguments", schemaAt("/anyOf/"+strconv.Itoa(i)+"/properties/arguments", f))
		required := document.ListOf(document.Text("name"), document.Text("arguments"))
		calls.Items = append(calls.Items, document.Texts("type", "object").With("properties", properties).With("required", required))
	}
	format := document.Texts("name", "function_call").With("schema", document.Object().With("anyOf", calls))
	c.overrides["response_format"] = document.Texts("type", "json_schema").With("json_schema", format).JSON()
	c.refuseProse = false
	c.callAsText = true
}

// readCallFromText moves the call that askForCallAsText asked for to its place, if it is there.
func readCallFromText(reply *nodes.ModelReply, sent *completion) {
	var call struct {
		Name      string
		Arguments json.RawMessage
	}
	if len(reply.Calls) > 0 || json.Unmarshal([]byte(reply.Text), &call) != nil || call.Name == "" || call.Arguments == nil {
		return
	}
	if sent.none != "" && !slices.ContainsFunc(sent.Tools, func(offered tool) bool { return offered.Function.Name == call.Name }) {
		call.Name = sent.none
	}
	reply.Text = ""
	reply.Calls = []nodes.FunctionCall{{Name: call.Name, Arguments: string(call.Arguments)}}
}

// parseSchema returns a copy of a function's schema. One that cannot be read allows any object.
func parseSchema(f function) *document.Node {
	schema, err := document.ParseJSON(f.Parameters)
	if err != nil || schema.Kind != document.Map {
		return document.Texts("type", "object")
	}
	return schema
}

// schemaAt returns a function's schema, for use at a JSON pointer inside another.
func schemaAt(pointer string, f function) *document.Node {
	schema := parseSchema(f)
	eachSchema(schema, func(part *document.Node) {
		ref := part.Get("$ref")
		if ref != nil && (ref.Text == "#" || strings.HasPrefix(ref.Text, "#/")) {
			ref.Text = "#" + pointer + ref.Text[1:]
		}
	})
	return schema
}

// eachSchema visits a schema and those inside it, but no value such as a default.
func eachSchema(schema *document.Node, visit func(*document.Node)) {
	for _, item := range schema.Items {
		eachSchema(item, visit)
	}
	if schema.Kind != document.Map {
		return
	}
	visit(schema)
	for _, field := range schema.Fields {
		switch field.Key {
		case "const", "default", "enum", "examples":
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			for _, named := range field.Value.Fields {
				eachSchema(named.Value, visit)
			}
		default:
			eachSchema(field.Value, visit)
		}
	}
}
