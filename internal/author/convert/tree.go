package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
)

// These return changed copies. They pass over a value of the wrong kind, which
// can stand in a component that no node uses.

func isMap(node *document.Node) bool { return node != nil && node.Kind == document.Map }

func isText(node *document.Node) bool { return node != nil && node.Kind < document.List }

func items(in *document.Node, key string) []*document.Node {
	return cmp.Or(in.Get(key), document.ListOf()).Items
}

func fields(in *document.Node, key string) []document.Field {
	return cmp.Or(in.Get(key), document.ListOf()).Fields
}

// holdsOnly reports whether in is a map with no other keys than these.
func holdsOnly(in *document.Node, keys ...string) bool {
	return isMap(in) && len(in.Without(keys...).Fields) == 0
}

// fill sets a key that has no value.
func fill(in *document.Node, key string, value *document.Node) *document.Node {
	if in.Get(key) != nil {
		return in
	}
	return in.With(key, value)
}

// replace puts a new key and value in the place of an old key.
func replace(in *document.Node, old, key string, value *document.Node) *document.Node {
	changed := in.Filter(func(field document.Field) bool { return field.Key == old || field.Key != key }).With(old, value)
	changed.Field(old).Key = key
	return changed
}

// each changes the maps in the list under key.
func each(in *document.Node, key string, change func(*document.Node) *document.Node) *document.Node {
	changed := slices.Clone(items(in, key))
	if len(changed) == 0 {
		return in
	}
	for i, item := range changed {
		if isMap(item) {
			changed[i] = change(item)
		}
	}
	return in.With(key, document.ListOf(changed...))
}

// ordered puts some keys first and some last; the others keep their order.
func ordered(in *document.Node, first []string, last ...string) *document.Node {
	rank := func(field document.Field) int {
		if i := slices.Index(first, field.Key); i >= 0 {
			return i - len(first)
		}
		return slices.Index(last, field.Key) + 1
	}
	sorted := in.Without()
	slices.SortStableFunc(sorted.Fields, func(a, b document.Field) int { return rank(a) - rank(b) })
	return sorted
}

var typeFields = catalog.AllFields()

// The fields in which the loader takes more spellings than Retell does: those of
// the types, and those of the other parts of a flow.
var (
	textKeys = slices.Concat(
		typeFields.Keys(catalog.Text, catalog.ToolRef, catalog.ServerRef, catalog.RemoteTool, catalog.ComponentRef),
		strings.Fields(`id name description start_node_id global_prompt general_prompt state_prompt starting_state begin_message
			destination_node_id destination_state_name extension into termination_key condition text prompt left right execution_message_description`))
	textListKeys = slices.Concat(
		typeFields.Keys(catalog.TextMap, catalog.Paths, catalog.ToolRefs),
		strings.Fields(`default_dynamic_variables choices examples`))
	switchKeys = slices.Concat(
		typeFields.Keys(catalog.Switch),
		strings.Fields(`speak_during_execution speak_after_execution required flex_mode enable_typing_sound allow_user_dtmf allow_dtmf_interruption secret`))
)

// typed gives those fields the JSON type that Retell wants.
func typed(in *document.Node) *document.Node {
	asText := func(value *document.Node) *document.Node {
		if value.Kind == document.Null {
			return value
		}
		return &document.Node{Kind: document.String, Pos: value.Pos, Text: value.String()}
	}
	out := in.Without()
	for i, field := range out.Fields {
		switch value := field.Value; {
		case isText(value) && slices.Contains(textKeys, field.Key):
			out.Fields[i].Value = asText(value)
		case value.Kind == document.String && value.Text != "" && slices.Contains(switchKeys, field.Key):
			out.Fields[i].Value = document.Scalar("false")
			if new(document.Reader).Bool(in, field.Key, false) {
				out.Fields[i].Value = document.Scalar("true")
			}
		case !isText(value) && slices.Contains(textListKeys, field.Key):
			changed := &document.Node{Kind: value.Kind, Pos: value.Pos}
			for _, item := range value.Items {
				changed.Items = append(changed.Items, asText(item))
			}
			for _, entry := range value.Fields {
				entry.Value = asText(entry.Value)
				changed.Fields = append(changed.Fields, entry)
			}
			out.Fields[i].Value = changed
		}
	}
	return out
}
