package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/doc"
)

// These return changed copies. They pass over a value of the wrong kind, which
// can stand in a component that no node uses.

func list(items ...*doc.Node) *doc.Node { return &doc.Node{Kind: doc.List, Items: items} }

// texts returns a map from pairs of key and text.
func texts(pairs ...string) *doc.Node {
	object := doc.Object()
	for pair := range slices.Chunk(pairs, 2) {
		object.Fields = append(object.Fields, doc.Field{Key: pair[0], Value: doc.Text(pair[1])})
	}
	return object
}

func isMap(node *doc.Node) bool { return node != nil && node.Kind == doc.Map }

func isText(node *doc.Node) bool { return node != nil && node.Kind < doc.List }

func items(in *doc.Node, key string) []*doc.Node { return cmp.Or(in.Get(key), list()).Items }

func fields(in *doc.Node, key string) []doc.Field { return cmp.Or(in.Get(key), list()).Fields }

func only(in *doc.Node, keys ...string) *doc.Node {
	return in.Filter(func(field doc.Field) bool { return slices.Contains(keys, field.Key) })
}

func without(in *doc.Node, keys ...string) *doc.Node {
	return in.Filter(func(field doc.Field) bool { return !slices.Contains(keys, field.Key) })
}

// holdsOnly reports whether in is a map with no other keys than these.
func holdsOnly(in *doc.Node, keys ...string) bool {
	return isMap(in) && len(without(in, keys...).Fields) == 0
}

// fill sets a key that has no value.
func fill(in *doc.Node, key string, value *doc.Node) *doc.Node {
	if in.Get(key) != nil {
		return in
	}
	return in.With(key, value)
}

// replace puts a new key and value in the place of an old key.
func replace(in *doc.Node, old, key string, value *doc.Node) *doc.Node {
	changed := in.Filter(func(field doc.Field) bool { return field.Key == old || field.Key != key }).With(old, value)
	changed.Field(old).Key = key
	return changed
}

// each changes the maps in the list under key.
func each(in *doc.Node, key string, change func(*doc.Node) *doc.Node) *doc.Node {
	changed := slices.Clone(items(in, key))
	if len(changed) == 0 {
		return in
	}
	for i, item := range changed {
		if isMap(item) {
			changed[i] = change(item)
		}
	}
	return in.With(key, list(changed...))
}

// ordered puts some keys first and some last; the others keep their order.
func ordered(in *doc.Node, first []string, last ...string) *doc.Node {
	rank := func(field doc.Field) int {
		if i := slices.Index(first, field.Key); i >= 0 {
			return i - len(first)
		}
		return slices.Index(last, field.Key) + 1
	}
	sorted := without(in)
	slices.SortStableFunc(sorted.Fields, func(a, b doc.Field) int { return rank(a) - rank(b) })
	return sorted
}

// The fields in which the loader takes more spellings than Retell does.
var (
	textKeys = strings.Fields(`id name description start_node_id global_prompt general_prompt state_prompt starting_state begin_message
		destination_node_id destination_state_name tool_id mcp_id mcp_tool_name component_id agent_id number extension termination_key
		condition text prompt left right execution_message_description`)
	textListKeys = strings.Fields(`default_dynamic_variables headers query_params custom_sip_headers response_variables tool_ids choices examples`)
	switchKeys   = strings.Fields(`speak_during_execution speak_after_execution wait_for_result args_at_root required flex_mode
		enable_typing_sound allow_user_dtmf allow_dtmf_interruption`)
)

// typed gives those fields the JSON type that Retell wants.
func typed(in *doc.Node) *doc.Node {
	asText := func(value *doc.Node) *doc.Node {
		if value.Kind == doc.Null {
			return value
		}
		return &doc.Node{Kind: doc.String, Pos: value.Pos, Text: value.String()}
	}
	out := without(in)
	for i, field := range out.Fields {
		switch value := field.Value; {
		case isText(value) && slices.Contains(textKeys, field.Key):
			out.Fields[i].Value = asText(value)
		case value.Kind == doc.String && value.Text != "" && slices.Contains(switchKeys, field.Key):
			out.Fields[i].Value = doc.Scalar("false")
			if new(doc.Reader).Bool(in, field.Key, false) {
				out.Fields[i].Value = doc.Scalar("true")
			}
		case !isText(value) && slices.Contains(textListKeys, field.Key):
			changed := &doc.Node{Kind: value.Kind, Pos: value.Pos}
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
