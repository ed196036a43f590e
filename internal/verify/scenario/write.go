package scenario

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/interpreter"
)

// YAML returns the scenario as a file.
func (s *Scenario) YAML() []byte {
	root := newMapping()
	root.text("flow", s.Flow)
	root.text("description", s.Description)
	root.value("variables", textMap(s.Call.Variables))
	root.value("secrets", textList(s.Call.Secrets))
	if !s.Now.IsZero() {
		root.add("now", plain(s.Now.Format(time.RFC3339Nano)))
	}
	root.text("call_id", s.Call.CallID)
	if metadata, err := document.ParseJSON(s.Call.Metadata); err == nil {
		root.value("metadata", metadata)
	}
	root.flag("chat", s.Call.Chat)
	root.text("start_node", s.Call.StartNode)
	tools := newMapping()
	for _, tool := range s.Tools {
		tools.nest(tool.Name, sequence(tool.Calls, (*Mock).yaml))
	}
	root.nest("tools", tools.Node)
	root.nest("start", s.Start.yaml())
	root.nest("turns", sequence(s.Turns, (*Turn).yaml))
	expect := newMapping()
	expect.value("node", s.Expect.Node)
	expect.value("ended", s.Expect.Ended)
	expect.value("variables", s.Expect.Variables)
	root.nest("expect", expect.Node)

	var file bytes.Buffer
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	_ = encoder.Encode(root.Node) // a tree of valid text, written to memory
	return file.Bytes()
}

func (m *Mock) yaml() *yaml.Node {
	out, result := newMapping(), m.Result
	out.value("args", m.Args)
	structured, structuredErr := document.ParseJSON(result.Structured)
	parsed, textErr := document.ParseJSON([]byte(result.Text))
	switch {
	case result.Failure != "":
		out.text("fail", result.Failure)
	case result.IsError:
		out.value("error", document.Text(cmp.Or(result.Text, string(result.Structured))))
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
		out.add("delay", plain(strconv.Itoa(m.Delay)))
	}
	return out.Node
}

func (t *Turn) yaml() *yaml.Node {
	out := newMapping()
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
		case interpreter.InputSpeaking, interpreter.InputHangUp:
			out.add(string(input.Kind), plain(cmp.Or(input.Text, "true")))
		default:
			out.value(string(input.Kind), document.Text(input.Text))
			out.flag("replace", input.Replace)
		}
	}
	if t.fitsOwnKeys() {
		for i := range t.Steps {
			out.Content = append(out.Content, t.Steps[i].yaml().Content...)
		}
	} else {
		out.nest("steps", sequence(t.Steps, (*Step).yaml))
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

func (s *Step) yaml() *yaml.Node {
	out := newMapping()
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
