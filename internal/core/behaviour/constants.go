package behaviour

import (
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
)

// A property with const is filled in by the flow, at any depth, and the model
// neither sees it nor can change it.

// maxInlined bounds the references that are followed in one schema.
const maxInlined = 1000

// inlineConstants replaces each $ref that leads to a constant with its target,
// where the functions below can see it. A cycle is followed once.
func inlineConstants(root *document.Node) *document.Node {
	in := inliner{root: root}
	inlined, _ := in.inline(root, []*document.Node{root})
	return inlined
}

type inliner struct {
	root     *document.Node
	followed int
}

func (in *inliner) inline(part *document.Node, within []*document.Node) (_ *document.Node, hasConstant bool) {
	if target := schema.Target(in.root, part); target != nil && !slices.Contains(within, target) && in.followed < maxInlined {
		in.followed++
		merged := target
		for _, field := range part.Without("$ref").Fields {
			merged = merged.With(field.Key, field.Value)
		}
		if inlined, found := in.inline(merged, append(slices.Clip(within), target)); found {
			return inlined, true
		}
	}
	hasConstant = part.Get("const") != nil
	if items, found := in.inlineField(part, "items", within); found {
		part, hasConstant = items, true
	}
	if properties := part.Get("properties"); properties != nil {
		for _, field := range properties.Fields {
			if changed, found := in.inlineField(part.Get("properties"), field.Key, within); found {
				part, hasConstant = part.With("properties", changed), true
			}
		}
	}
	return part, hasConstant
}

func (in *inliner) inlineField(parent *document.Node, key string, within []*document.Node) (_ *document.Node, hasConstant bool) {
	if parent.Get(key) == nil {
		return parent, false
	}
	inlined, found := in.inline(parent.Get(key), within)
	if !found {
		return parent, false
	}
	return parent.With(key, inlined), true
}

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
