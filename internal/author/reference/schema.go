package main

import (
	"cmp"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/nodes"
)

// editorSchema replaces the two definitions' list of types, and what depends on
// the type. The rest of the file is written by hand.
func editorSchema(root string) ([]byte, error) {
	old, err := os.ReadFile(filepath.Join(root, schemaPath))
	if err != nil {
		return nil, err
	}
	schema, err := document.ParseJSON(old)
	if err != nil {
		return nil, err
	}
	definitions := schema.Get("definitions")
	definitions = definitions.With("node", nodeDefinition(definitions.Get("node")))
	definitions = definitions.With("tool", toolDefinition(definitions.Get("tool")))
	return []byte(indented(schema.With("definitions", definitions), "", 0) + "\n"), nil
}

func nodeDefinition(old *document.Node) *document.Node {
	common := objectSchema(catalog.CommonFields).Get("properties")
	for _, slot := range catalog.CommonSlots {
		for _, key := range slot.Keys() {
			common = common.With(key, slotSchema(slot, key))
		}
	}
	parts := document.ListOf(reference("speech"), document.Object().With("properties", common))
	var names []string
	for _, of := range catalog.Nodes() {
		names = append(names, of.Name)
		own := objectSchema(of.OwnFields())
		for _, slot := range of.OwnSlots() {
			for _, key := range slot.Keys() {
				own = own.With("properties", own.Get("properties").With(key, slotSchema(slot, key)))
			}
		}
		parts.Items = appendCase(parts.Items, of.Name, of.Name == catalog.DefaultNode, own)
	}
	return withTypes(old, names).With("allOf", parts)
}

func toolDefinition(old *document.Node) *document.Node {
	parts := document.ListOf()
	var names []string
	for _, of := range catalog.Tools() {
		names = append(names, of.Name)
		parts.Items = appendCase(parts.Items, of.Name, of.Name == string(nodes.ToolCustom), objectSchema(of.Fields))
	}
	return withTypes(old, names).With("allOf", parts)
}

func withTypes(definition *document.Node, names []string) *document.Node {
	properties := definition.Get("properties")
	return definition.With("properties", properties.With("type", properties.Get("type").With("enum", jsonOf(names))))
}

// appendCase adds what holds for one type. That of the default type holds where none is given, too.
func appendCase(cases []*document.Node, name string, isDefault bool, then *document.Node) []*document.Node {
	if len(then.Get("properties").Fields) == 0 {
		return cases
	}
	test := literal(`{"properties": {"type": {"const": "` + name + `"}}}`)
	if !isDefault {
		test = test.With("required", literal(`["type"]`))
	}
	return append(cases, document.Object().With("if", test).With("then", then))
}

func objectSchema(fields catalog.Fields) *document.Node {
	schema, properties := document.Object(), document.Object()
	var required []string
	for _, field := range fields {
		properties = properties.With(field.Key, fieldSchema(field))
		if field.Required != "" {
			required = append(required, field.Key)
		}
	}
	if required != nil {
		schema = schema.With("required", jsonOf(required))
	}
	return schema.With("properties", properties)
}

// The loader reads any scalar as text, null as absent, and an empty list as an empty map.
const (
	textSchema = `{"type": ["string", "number", "boolean", "null"]}`
	mapSchema  = `{"type": ["object", "array", "null"], "maxItems": 0}`
	listSchema = `{"type": ["array", "null"], "items": {"type": ["string", "number", "boolean"]}}`
)

var kindSchemas = map[catalog.Kind]string{
	catalog.Text: textSchema, catalog.Code: textSchema,
	catalog.ToolRef: textSchema, catalog.ServerRef: textSchema, catalog.RemoteTool: textSchema, catalog.ComponentRef: textSchema,
	catalog.TextMap: mapSchema, catalog.Object: mapSchema, catalog.Paths: mapSchema, catalog.Assignments: mapSchema,
	catalog.TextList: listSchema, catalog.ToolRefs: listSchema,
	catalog.Number:      `{"type": ["number", "null"]}`,
	catalog.Switch:      `{"type": ["boolean", "string", "null"], "pattern": "^(true|false|yes|no|on|off)$"}`,
	catalog.Schema:      `{"type": ["object", "array", "null"]}`,
	catalog.Variables:   `{"type": ["array", "null"], "items": {"$ref": "#/definitions/variable"}}`,
	catalog.ToolList:    `{"type": ["array", "null"], "items": {"$ref": "#/definitions/tool"}}`,
	catalog.Examples:    `{"type": ["array", "null"], "items": {"$ref": "#/definitions/example"}}`,
	catalog.Destination: `{"type": ["string", "number", "object"]}`,
	catalog.Group:       `{"type": ["object", "null"], "additionalProperties": false, "patternProperties": {"^(x-|_)": {}}}`,
	catalog.Message:     `{"type": ["object", "null"]}`,
}

func fieldSchema(field catalog.Field) *document.Node {
	schema := document.Texts("description", field.Help)
	schema.Fields = append(schema.Fields, literal(cmp.Or(kindSchemas[field.Kind], "{}")).Fields...)
	if field.Kind == catalog.Choice {
		schema = schema.With("enum", document.ListOf(append(jsonOf(field.Choices).Items, literal("null"))...))
	} else if field.Choices != nil {
		schema = schema.With("examples", jsonOf(field.Choices))
	}
	if field.Default != nil {
		schema = schema.With("default", jsonOf(field.Default))
	}
	if field.Parts != nil {
		schema.Fields = append(schema.Fields, objectSchema(field.Parts).Fields...)
	}
	return schema
}

func slotSchema(slot catalog.Slot, key string) *document.Node {
	description := slot.Label + " (" + slot.When + "): the node to go to."
	if key != slot.Short && slot.Short != "" {
		description = "Retell's form of " + slot.Short + "."
	}
	return document.Texts("description", description).With("allOf", document.ListOf(reference("edge")))
}

func reference(definition string) *document.Node {
	return document.Texts("$ref", "#/definitions/"+definition)
}

// literal and jsonOf take only what this program and the catalog spell out.
func literal(text string) *document.Node {
	value, err := document.ParseJSON([]byte(text))
	if err != nil {
		log.Fatalf("%s: %v", text, err)
	}
	return value
}

func jsonOf(value any) *document.Node {
	text, err := json.Marshal(value)
	if err != nil {
		log.Fatal(err)
	}
	return literal(string(text))
}

const lineWidth = 170

// indented writes JSON with each value on one line where it fits.
func indented(value *document.Node, indent string, column int) string {
	if line := oneLine(value); value.Kind < document.List || column+len(line) <= lineWidth {
		return line
	}
	inner := indent + "  "
	return joined(value, "\n"+inner, ",\n"+inner, "\n"+indent, func(key string, member *document.Node) string {
		return key + indented(member, inner, len(inner)+len(key))
	})
}

func oneLine(value *document.Node) string {
	if value.Kind < document.List {
		return string(value.JSON())
	}
	return joined(value, "", ", ", "", func(key string, member *document.Node) string { return key + oneLine(member) })
}

// joined writes a map or a list. write gets each member, and its key with the colon.
func joined(value *document.Node, before, between, after string, write func(key string, member *document.Node) string) string {
	var members []string
	for _, item := range value.Items {
		members = append(members, write("", item))
	}
	for _, field := range value.Fields {
		members = append(members, write(string(document.Text(field.Key).JSON())+": ", field.Value))
	}
	body := before + strings.Join(members, between) + after
	if value.Kind == document.List {
		return "[" + body + "]"
	}
	return "{" + body + "}"
}
