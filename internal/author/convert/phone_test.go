package convert

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/testkit"
)

const payment = `
start_node_id: ask
secrets: [ssn]
agent:
  not_secret: token_number
  voicemail_option: {action: {type: static_text, text: "You owe {{debt | money}}."}}
tools: [{name: find, url: "https://x.test", response_variables: {times: "times[]"}}]
nodes:
  - id: ask
    compute: {tries: (tries ?? 0) + 1, gone: null}
    set: {name: 007, required: yes, price: 1.50, old: null, tools: [], note: "{{tries | digits}}"}
    say: Your card?
    collect: {into: card, digits: 16, secret: yes, termination_key: 0}
    on_silence: bye
    on_voicemail: bye
    always: warn
  - {id: warn, say: Say stop., wait_until_heard: yes, next: find, edges: [{prompt: Stop, to: idle}]}
  - {id: idle, say: Well?, wait_until_heard: no, set: {}, compute: null, collect: null, always: bye}
  - {id: find, type: function, tool_id: find, next: pick}
  - {id: pick, type: extract_dynamic_variables, variables: [{name: time, choices: "{{times}}"}], next: bye}
  - {id: bye, type: end}
`

// phoneMeaning spells what the loader made of the fields that Retell lacks.
func phoneMeaning(f *flow.Flow) string {
	g := graph.Of(f)
	meaning := fmt.Sprintln(g.Declared.SecretNames, g.Declared.NotSecret, g.Voicemail.Text.Source())
	for _, node := range g.Nodes {
		meaning += fmt.Sprintln(node.ID, node.Collect, node.WaitUntilHeard, node.OnSilence != nil, node.OnVoicemail != nil)
		for _, assignment := range node.Assignments {
			meaning += fmt.Sprintln(assignment.Name, assignment.Expression)
			if assignment.Template != nil {
				meaning += fmt.Sprintln(assignment.Template.Root)
			}
		}
	}
	return meaning
}

func TestAPhoneFlowKeepsItsMeaning(t *testing.T) {
	original := parse(t, "flow.yaml", []byte(payment))
	long := viaJSON(t, original)
	for _, converted := range []*flow.Flow{long, viaYAML(t, long), viaYAML(t, original)} {
		testkit.Equal(t, phoneMeaning(converted), phoneMeaning(original))
	}
	testkit.Contains(t, string(ToYAML(long)), `{into: card, digits: 16, secret: true, termination_key: "0"}`, `choices: "{{times}}"`, "times[]")
}

func TestEachPhoneFieldGetsOneWarning(t *testing.T) {
	_, problems := ToJSON(parse(t, "flow.yaml", []byte(payment)))
	warnings := fmt.Sprint([]flow.Problem(problems))
	about := []string{
		"no secrets", "no not_secret", "{{debt | money}}", "times[]", "no compute", "no set", "no collect", "no on_silence", "no on_voicemail",
		"no wait_until_heard", "list of choices",
	}
	for _, words := range about {
		if strings.Count(warnings, words) != 1 {
			t.Errorf("%q is not once in %s", words, warnings)
		}
	}
	testkit.Equal(t, len(problems), len(about))
}

func TestTheSchemaAgreesWithTheLoaderOnPhoneFields(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../schema/flow.schema.json")
	testkit.Must(t, err)
	validate := func(source []byte) error {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(new(document.Reader).Parse(source).JSON()))
		testkit.Must(t, err)
		return schema.Validate(value)
	}
	long, _ := ToJSON(parse(t, "flow.yaml", []byte(payment)))
	testkit.Must(t, validate(long))

	var sources []string
	for _, fields := range []string{
		"set: {a: 1, b: [x], c: null}", "set: [a]", "set: a", "compute: {a: 1, b: null}", "compute: a",
		"collect: {into: a}", "collect: {into: 1, digits: 100, termination_key: '', timeout_ms: 100, secret: on, x-note: a}", "collect: null",
		"collect: {}", "collect: a", "collect: {into: a, secert: true}", "collect: {into: a, digits: 0}", "collect: {into: a, digits: 101}",
		"collect: {into: a, digits: 1.5}", "collect: {into: a, digits: null}",
		"collect: {into: a, timeout_ms: 99}", "collect: {into: a, secret: maybe}", "collect: {into: a, termination_key: 5}",
		"wait_until_heard: yes", "wait_until_heard: 2", "on_silence: a", "on_silence: {to: a}", "on_silence: [a]", "on_voicemail: a", "on_voicemail: null",
		`tools: [{type: extract_dynamic_variable, name: t, variables: [{name: v, choices: "{{a}}"}]}]`,
		`tools: [{type: extract_dynamic_variable, name: t, variables: [{name: v, choices: a}]}]`,
	} {
		sources = append(sources, "nodes: [{id: a, prompt: Hi, "+fields+"}]")
	}
	for _, fields := range []string{
		"secrets: a", "secrets: [a]", "secrets: null", "secrets: {a: b}", "secrets: [[a]]", "not_secret: a", "not_secret: [1]", "agent: {secrets: [a]}",
		"voicemail_option: {action: {type: hangup}}", "voicemail_option: null", "voicemail_option: a",
	} {
		sources = append(sources, fields+"\nnodes: [{id: a, prompt: Hi}]")
	}
	for _, source := range sources {
		_, loadErr := flow.Parse("flow.yaml", []byte(source))
		if schemaErr := validate([]byte(source)); (loadErr == nil) != (schemaErr == nil) {
			t.Errorf("%s\nloader: %v\nschema: %v", source, loadErr, schemaErr)
		}
	}
}
