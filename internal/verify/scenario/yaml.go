package scenario

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/callflow/callflow/internal/core/document"
)

// oneLine is the longest JSON of a map or list that is written between braces or brackets.
const oneLine = 80

// A mapping is built key by key, and leaves out what is empty.
type mapping struct{ *yaml.Node }

func newMapping() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode}} }

func (m mapping) add(key string, value *yaml.Node) {
	m.Content = append(m.Content, toYAML(document.Text(key)), value)
}

func (m mapping) nest(key string, value *yaml.Node) {
	if len(value.Content) > 0 {
		m.add(key, value)
	}
}

func (m mapping) value(key string, value *document.Node) {
	if value != nil {
		m.add(key, toYAML(value))
	}
}

func (m mapping) text(key, text string) {
	if text != "" {
		m.value(key, document.Text(text))
	}
}

func (m mapping) flag(key string, set bool) {
	if set {
		m.add(key, plain("true"))
	}
}

func sequence[T any](items []T, convert func(*T) *yaml.Node) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for i := range items {
		list.Content = append(list.Content, convert(&items[i]))
	}
	return list
}

func plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func toYAML(value *document.Node) *yaml.Node {
	var out *yaml.Node
	switch value.Kind {
	case document.Map:
		fields := newMapping()
		for _, field := range value.Fields {
			fields.value(field.Key, field.Value)
		}
		out = fields.Node
	case document.List:
		out = sequence(value.Items, func(item **document.Node) *yaml.Node { return toYAML(*item) })
	case document.String:
		out = plain(strings.ToValidUTF8(value.Text, "\uFFFD"))
		if out.Tag = "!!str"; document.Scalar(value.Text).Kind != document.String || value.Text == "<<" || strings.ContainsAny(value.Text, "\n\r\t\u0085\u2028\u2029") {
			out.Style = yaml.DoubleQuotedStyle
		}
		return out
	default:
		return plain(string(value.JSON()))
	}
	if len(value.JSON()) <= oneLine {
		out.Style = yaml.FlowStyle
	}
	return out
}
