package recordfile

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
)

var (
	// The values under these keys are the author's data, whatever their own keys are.
	dataKeys = []string{"default_dynamic_variables", "headers", "custom_sip_headers", "query_params", "arguments", "const", "right"}
	// These hold the format's words and the flow's names. A weak secret, such as
	// "test", may be spelt the same, and replacing it there would break the flow.
	structuralKeys = []string{
		"id", "type", "name", "operator", "method", "start_speaker", "timezone", "required",
		"mcp_id", "mcp_tool_name", "tool_id", "tool_ids", "component_id", "conversation_flow_component_id", "execution_message_type",
		"to", "else", "next", "always", "on_error", "on_silence", "on_voicemail", "into", "termination_key", "secrets", "not_secret",
		"destination_node_id", "start_node_id", "destination_state_name", "starting_state",
	}
	templateName = regexp.MustCompile(`\{\{[^{}]*\}\}`)
	urlPassword  = regexp.MustCompile(`^(\s*\w+://[^/:@]*:)([^/]+)(@.*)$`)
	urlParameter = regexp.MustCompile(`([?&])([^=&]+)=([^&#]+)`)

	whenOperand    = `vars\["[^"]*"\]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w.]+`
	whenTokens     = regexp.MustCompile(whenOperand)
	whenComparison = regexp.MustCompile(`(` + whenOperand + `)(\s*[!=]=\s*)(` + whenOperand + `)`)
)

// HideFiles is [Secrets.Files] worked out anew. isSecret judges a variable's name.
func (s *Secrets) HideFiles(g *graph.Graph, isSecret func(name string) bool) map[string]json.RawMessage {
	files := map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(g.Files)) {
		root := (&document.Reader{File: name}).Parse(g.Files[name]) // it has been parsed before
		files[name] = flowHider{s, isSecret}.value(root, "", "", false).JSON()
	}
	return files
}

type flowHider struct {
	*Secrets
	isSecret func(name string) bool
}

// value hides secrets in the value under key, in the map that is under owner.
func (h flowHider) value(node *document.Node, owner, key string, data bool) *document.Node {
	if node.Kind < document.List {
		return h.scalar(node, owner, key, data)
	}
	hidden := &document.Node{Kind: node.Kind}
	for _, item := range node.Items {
		hidden.Items = append(hidden.Items, h.value(item, owner, key, data))
	}
	for _, field := range node.Fields {
		inData := data || key != "properties" && slices.Contains(dataKeys, field.Key)
		value := h.value(field.Value, key, field.Key, inData)
		switch {
		case field.Key == "right" && h.comparesSecret(node):
			value = h.constant(field.Value)
		case field.Key == "left" && !data && !strings.Contains(node.String(), "{{"):
			value = field.Value // a variable's name, without its braces
		}
		hidden.Fields = append(hidden.Fields, document.Field{Key: field.Key, Value: value})
	}
	return hidden
}

func (h flowHider) scalar(node *document.Node, owner, key string, data bool) *document.Node {
	text := node.Text
	switch {
	case owner == "set" && h.isSecret(key):
		return h.constant(node)
	case node.Kind < document.Number || !data && (node.Kind == document.Number || slices.Contains(structuralKeys, key)):
		return node
	case owner == "default_dynamic_variables" && h.isSecret(key):
		text = h.Value(text)
	case holdsCredential(owner, key) && !strings.Contains(text, "{{"):
		// Also in a part that no call runs, such as a component that is not used.
		text = h.Value(text)
	case !data && (key == "when" || owner == "compute"):
		text = h.when(text)
	case !data && strings.HasSuffix(key, "url"):
		text = h.url(text)
	default:
		text = h.template(text)
	}
	if node.Kind == document.Number {
		return document.Scalar(text)
	}
	return document.Text(text)
}

func holdsCredential(owner, key string) bool {
	sent := strings.HasSuffix(owner, "headers") || owner == "query_params"
	return sent && variables.Authenticates(key) || strings.HasSuffix(owner, "tools") && strings.HasSuffix(key, "api_key")
}

// template hides secrets in text, and leaves the names of variables whole.
func (h flowHider) template(text string) string {
	var hidden strings.Builder
	from := 0
	for _, span := range templateName.FindAllStringIndex(text, -1) {
		hidden.WriteString(h.Hide(text[from:span[0]]) + text[span[0]:span[1]])
		from = span[1]
	}
	return hidden.String() + h.Hide(text[from:])
}

func (h flowHider) url(text string) string {
	literal := func(value string) string {
		if strings.Contains(value, "{{") || slices.Contains(h.fresh, value) {
			return value
		}
		return h.Value(value)
	}
	text = h.template(text)
	if parts := urlPassword.FindStringSubmatch(text); parts != nil {
		text = parts[1] + literal(parts[2]) + parts[3]
	}
	return urlParameter.ReplaceAllStringFunc(text, func(parameter string) string {
		if parts := urlParameter.FindStringSubmatch(parameter); variables.Authenticates(parts[2]) {
			return parts[1] + parts[2] + "=" + literal(parts[3])
		}
		return parameter
	})
}

// A constant that a secret variable is compared with may turn out to be its
// value, when the flow has long been written. So it is hidden from the start.

func (h flowHider) comparesSecret(equation *document.Node) bool {
	operator := strings.TrimSpace(equation.Get("operator").String())
	return (operator == "==" || operator == "!=") && h.isSecret(strings.Trim(equation.Get("left").String(), "{} "))
}

func (h flowHider) constant(node *document.Node) *document.Node {
	if node.Kind != document.Number && node.Kind != document.String || strings.Contains(node.Text, "{{") {
		return node
	}
	return document.Text(h.Value(node.Text))
}

func (h flowHider) when(source string) string {
	compared := map[string]bool{}
	for _, parts := range whenComparison.FindAllStringSubmatch(source, -1) {
		for _, sides := range [][2]string{{parts[1], parts[3]}, {parts[3], parts[1]}} {
			if _, constant := literalOf(sides[0]); !constant && h.isSecret(strings.TrimSuffix(strings.TrimPrefix(sides[0], `vars["`), `"]`)) {
				compared[sides[1]] = true
			}
		}
	}
	return whenTokens.ReplaceAllStringFunc(source, func(token string) string {
		value, constant := literalOf(token)
		hidden := h.Hide(value)
		if constant && compared[token] {
			hidden = h.Value(value)
		}
		switch {
		case !constant || hidden == value:
			return token
		case value == token:
			return hidden // a number
		default:
			quoted := strconv.Quote(hidden)
			if token[0] == '\'' && !strings.Contains(hidden, "'") {
				return "'" + quoted[1:len(quoted)-1] + "'"
			}
			return quoted
		}
	})
}

// literalOf returns the value of a token that is a string or a number.
func literalOf(token string) (value string, constant bool) {
	if token[0] != '"' && token[0] != '\'' {
		return token, numeric.MatchString(token)
	}
	inner := token[1 : len(token)-1]
	if value, err := strconv.Unquote(`"` + inner + `"`); err == nil {
		return value, true
	}
	return inner, true
}
