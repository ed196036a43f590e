package schema

import (
	"cmp"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
)

// Sample returns a value of the schema's type, with its required properties, or if
// there are none its first. It may still break a pattern or a bound.
func Sample(schema *document.Node) *document.Node {
	if choices := schema.Get("enum"); choices != nil && len(choices.Items) > 0 {
		return choices.Items[0]
	}
	kind := schema.Get("type")
	if kind != nil && len(kind.Items) > 0 {
		kind = kind.Items[0]
	}
	switch name := kind.String(); {
	case name == "object" || schema.Get("properties") != nil:
		return sampleObject(schema)
	case name == "array":
		return document.ListOf()
	case name == "boolean":
		return document.Scalar("true")
	case name == "integer" || name == "number":
		return cmp.Or(schema.Get("minimum"), document.Scalar("1"))
	default:
		return document.Text("sample")
	}
}

func sampleObject(schema *document.Node) *document.Node {
	required := cmp.Or(schema.Get("required"), document.ListOf()).Items
	value := document.Object()
	for i, property := range cmp.Or(schema.Get("properties"), document.Object()).Fields {
		needed := slices.ContainsFunc(required, func(name *document.Node) bool { return name.Text == property.Key })
		if needed || i == 0 && len(required) == 0 {
			value = value.With(property.Key, Sample(property.Value))
		}
	}
	return value
}
