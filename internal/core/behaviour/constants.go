package behaviour

import (
	"slices"

	"github.com/callflow/callflow/internal/core/document"
)

// A property with const is filled in by the flow, at any depth, and the model
// neither sees it nor can change it.

// isConstant also holds for an object whose properties are all constant.
func isConstant(schema *document.Node) bool {
	if schema.Get("const") != nil {
		return true
	}
	properties := schema.Get("properties")
	return properties != nil && len(properties.Fields) > 0 &&
		!slices.ContainsFunc(properties.Fields, func(field document.Field) bool { return !isConstant(field.Value) })
}

func withoutConstants(schema *document.Node) *document.Node {
	if items := schema.Get("items"); items != nil {
		schema = schema.With("items", withoutConstants(items))
	}
	properties := schema.Get("properties")
	if properties == nil {
		return schema
	}
	open := document.Object()
	for _, field := range properties.Fields {
		if !isConstant(field.Value) {
			field.Value = withoutConstants(field.Value)
			open.Fields = append(open.Fields, field)
		}
	}
	if required := schema.Get("required"); required != nil {
		names := slices.DeleteFunc(slices.Clone(required.Items), func(name *document.Node) bool { return isConstant(properties.Get(name.Text)) })
		schema = schema.With("required", &document.Node{Kind: document.List, Items: names})
	}
	return schema.With("properties", open)
}

// withConstants returns nil for a value that is absent and has no constant in it.
func withConstants(schema, value *document.Node) *document.Node {
	if constant := schema.Get("const"); constant != nil {
		return constant
	}
	if value != nil && value.Kind == document.List {
		list := &document.Node{Kind: document.List}
		for _, item := range value.Items {
			list.Items = append(list.Items, withConstants(schema.Get("items"), item))
		}
		return list
	}
	if properties := schema.Get("properties"); properties != nil && (value == nil || value.Kind == document.Map) {
		for _, field := range properties.Fields {
			if filled := withConstants(field.Value, value.Get(field.Key)); filled != nil {
				value = value.With(field.Key, filled)
			}
		}
	}
	return value
}
