package scenario

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/interpreter"
)

// YAML returns the scenario as a file.
func (s *Scenario) YAML() []byte {
	w := &writer{blocks: map[*document.Node]bool{}}
	root := w.mapping()
	root.text("flow", s.Flow)
	root.text("description", s.Description)
	root.value("variables", textMap(s.Call.Variables))
	root.value("secrets", textList(s.Call.Secrets))
	if !s.Now.IsZero() {
		root.text("now", s.Now.Format(time.RFC3339Nano))
	}
	root.text("call_id", s.Call.CallID)
	if metadata, err := document.ParseJSON(s.Call.Metadata); err == nil {
		root.value("metadata", metadata)
	}
	root.flag("chat", s.Call.Chat)
	root.text("start_node", s.Call.StartNode)
	tools := w.mapping()
	for _, tool := range s.Tools {
		tools.nest(tool.Name, sequence(tool.Calls, w.mock))
	}
	root.nest("tools", tools.Node)
	root.nest("start", w.turn(&s.Start))
	root.nest("turns", sequence(s.Turns, w.turn))
	expect := w.mapping()
	expect.value("node", s.Expect.Node)
	expect.value("ended", s.Expect.Ended)
	expect.value("variables", s.Expect.Variables)
	expect.claims(s.Expect.Claims)
	root.nest("expect", expect.Node)
	return append(document.YAMLStyle{Block: w.isBlock}.Write(root.Node), w.unmet(s.Unmet)...)
}

func (m mapping) claims(claims []Claim) {
	for _, key := range claimKeys {
		var texts []string
		for _, claim := range claims {
			if claim.Key == key {
				texts = append(texts, claim.Text)
			}
		}
		m.value(key, textList(texts))
	}
}

// unmet returns comments that become entries of expect, the last key, once their # is taken out.
func (w *writer) unmet(claims []Claim) []byte {
	if len(claims) == 0 {
		return nil
	}
	entries := w.mapping()
	entries.claims(claims)
	text := []byte("# The call breaks these. Take out each # to have this test demand them.\n")
	for line := range bytes.Lines(document.YAMLStyle{Block: w.isBlock}.Write(entries.Node)) {
		text = append(append(text, "  # "...), line...)
	}
	return text
}

func (w *writer) mock(m *Mock) *document.Node {
	out, result := w.mapping(), m.Result
	out.value("args", m.Args)
	structured, structuredErr := document.ParseJSON(result.Structured)
	parsed, textErr := document.ParseJSON([]byte(result.Text))
	switch {
	case result.Failure != "":
		out.text("fail", result.Failure)
	case result.IsError:
		out.value("error", document.Text(cmp.Or(result.Text, string(result.Structured))))
	case structuredErr != nil && len(result.Blocks) > 0:
		blocks := document.ListOf()
		for _, block := range result.Blocks {
			blocks.Items = append(blocks.Items, document.Text(block))
		}
		out.value("blocks", blocks)
		if result.Text != strings.Join(result.Blocks, "\n") {
			out.value("text", document.Text(result.Text))
		}
	case structuredErr == nil && structured.Kind >= document.List && (result.Text == "" || textErr == nil && sameJSON(parsed, structured, true)):
		out.value("result", structured)
	case structuredErr == nil:
		out.value("result", structured)
		out.value("text", document.Text(result.Text))
	case textErr == nil && parsed.Kind >= document.List && parsed.String() == result.Text && sameJSON(parsed, parsed, true):
		out.value("result", parsed)
	default:
		out.value("text", document.Text(result.Text))
	}
	if m.Delay > 0 {
		out.value("delay", document.Scalar(strconv.Itoa(m.Delay)))
	}
	return out.Node
}

func (w *writer) turn(t *Turn) *document.Node {
	out := w.mapping()
	if t.After > 0 {
		out.text("after", t.After.String())
	}
	for _, input := range t.Inputs {
		switch input.Kind {
		case interpreter.InputVariables:
			out.value("set", cmp.Or(textMap(input.Variables), document.Object()))
		case interpreter.InputKeypad:
			out.value("dtmf", document.Text(input.Text))
		case interpreter.InputSilence:
			out.text("silence", input.Duration.String())
		case interpreter.InputSpeaking, interpreter.InputVoicemail, interpreter.InputHangUp:
			out.value(string(input.Kind), document.Scalar(cmp.Or(input.Text, "true")))
		default:
			out.value(string(input.Kind), document.Text(input.Text))
			out.flag("replace", input.Replace)
		}
	}
	out.flag("unstarted", len(t.Inputs) > 0 && t.Inputs[0].Unstarted != nil)
	if t.fitsOwnKeys() {
		for i := range t.Steps {
			out.Fields = append(out.Fields, w.step(&t.Steps[i]).Fields...)
		}
	} else {
		out.nest("steps", sequence(t.Steps, w.step))
	}
	out.value("extract", t.Extract)
	return out.Node
}

// fitsOwnKeys reports whether the steps are at most a call, a go and a node's reply, in that order.
func (t *Turn) fitsOwnKeys() bool {
	last := -1
	for _, step := range t.Steps {
		keys := []bool{step.Calls != nil, step.Go != "", step.Reply != nil}
		rank := slices.Index(keys, true)
		if rank <= last || slices.Contains(keys[rank+1:], true) || step.Reply != nil && !step.forNode ||
			step.Extract != nil || step.Fail != "" || step.Pending || step.Args != nil && step.Calls == nil {
			return false
		}
		last = rank
	}
	return true
}

func (w *writer) step(s *Step) *document.Node {
	out := w.mapping()
	if len(s.Calls) == 1 {
		out.text("call", s.Calls[0])
	} else {
		out.value("call", textList(s.Calls))
	}
	out.value("args", s.Args)
	out.text("go", s.Go)
	out.value("extract", s.Extract)
	if s.Reply != nil {
		out.value("reply", document.Text(*s.Reply))
	}
	out.text("fail", s.Fail)
	out.flag("pending", s.Pending)
	return out.Node
}

func textMap(values map[string]string) (object *document.Node) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		object = object.With(name, document.Text(values[name]))
	}
	return object
}

func textList(texts []string) *document.Node {
	if len(texts) == 0 {
		return nil
	}
	list := &document.Node{Kind: document.List}
	for _, text := range texts {
		list.Items = append(list.Items, document.Text(text))
	}
	return list
}

// A writer builds a scenario's tree. The scenario's own maps are written a key to
// a line, and the data inside them between braces where it is short.
type writer struct{ blocks map[*document.Node]bool }

func (w *writer) isBlock(_ string, value *document.Node) bool { return w.blocks[value] }

// A mapping is built key by key, and leaves out what is empty.
type mapping struct{ *document.Node }

func (w *writer) mapping() mapping {
	object := document.Object()
	w.blocks[object] = true
	return mapping{object}
}

func (m mapping) value(key string, value *document.Node) {
	if value != nil {
		m.Fields = append(m.Fields, document.Field{Key: key, Value: value})
	}
}

func (m mapping) nest(key string, value *document.Node) {
	if len(value.Fields)+len(value.Items) > 0 {
		m.value(key, value)
	}
}

func (m mapping) text(key, text string) {
	if text != "" {
		m.value(key, document.Text(text))
	}
}

func (m mapping) flag(key string, set bool) {
	if set {
		m.value(key, document.Scalar("true"))
	}
}

func sequence[T any](items []T, write func(*T) *document.Node) *document.Node {
	list := document.ListOf()
	for i := range items {
		list.Items = append(list.Items, write(&items[i]))
	}
	return list
}
