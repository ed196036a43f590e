package diff

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/convert"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/analysis"
)

const payment = `
start_node_id: ask
secrets: [ssn, dob]
not_secret: token_number
voicemail_option: {action: {type: static_text, text: Call us.}}
tools: [{name: find, url: "https://x.test", response_variables: {times: "times[]"}}]
nodes:
  - id: ask
    say: Your card?
    set: {tier: gold, level: 2, old: null}
    compute: {tries: (tries ?? 0) + 1}
    collect: {into: code, digits: 16}
    on_silence: bye
    always: warn
  - {id: warn, say: Say stop., wait_until_heard: true, next: find}
  - {id: find, type: function, tool_id: find, next: pick}
  - {id: pick, type: extract_dynamic_variables, variables: [{name: time, choices: "{{times}}"}], next: sum}
  - {id: sum, type: code, code: return 1, next: bye}
  - {id: bye, type: end}
`

func editedPayment(t *testing.T, pairs ...string) *flow.Flow {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		testkit.Contains(t, payment, pairs[i])
	}
	return parse(t, "flow.yaml", strings.NewReplacer(pairs...).Replace(payment))
}

func TestChangesToAPhoneFlow(t *testing.T) {
	const set, compute = "set: {tier: gold, level: 2, old: null}", "compute: {tries: (tries ?? 0) + 1}"
	for name, test := range map[string]struct{ edit, want []string }{
		"a value":          {[]string{"gold", "tin"}, []string{`ask set.tier: "gold" -> "tin"`}},
		"an empty value":   {[]string{"old: null", `old: ""`}, []string{`ask set.old: "(unset)" -> ""`}},
		"no longer unset":  {[]string{", old: null", ""}, []string{`ask set.old: "(unset)" -> null`}},
		"a first variable": {[]string{"id: bye,", "id: bye, set: {done: yes},"}, []string{`bye set.done: null -> "yes"`}},
		"an expression":    {[]string{"+ 1", "+ 2"}, []string{`ask compute.tries: "(tries ?? 0) + 1" -> "(tries ?? 0) + 2"`}},
		"the order in set": {[]string{"tier: gold, level: 2", "level: 2, tier: gold"}, []string{
			`ask set and compute: ["set.tier","set.level","set.old","compute.tries"] -> ["set.level","set.tier","set.old","compute.tries"]`,
		}},
		"compute before set": {[]string{set, compute, compute, set}, []string{
			`ask set and compute: ["set.tier","set.level","set.old","compute.tries"] -> ["compute.tries","set.tier","set.level","set.old"]`,
		}},
		"digits":             {[]string{"16", "15"}, []string{`ask collect.digits: 16 -> 15`}},
		"no end key":         {[]string{"16", `16, termination_key: ""`}, []string{`ask collect.termination_key: "#" -> ""`}},
		"a time-out":         {[]string{"16", "16, timeout_ms: 900"}, []string{`ask collect.timeout_ms: 5000 -> 900`}},
		"secret keys":        {[]string{"16", "16, secret: yes"}, []string{`ask collect.secret: false -> true`}},
		"no collect":         {[]string{"collect: {into: code, digits: 16}", ""}, []string{`ask collect: {"into":"code","digits":16} -> null`}},
		"silence":            {[]string{"on_silence: bye", "on_silence: warn"}, []string{`ask on_silence: "bye" -> "warn"`}},
		"a machine":          {[]string{"always:", "on_voicemail: bye\n    always:"}, []string{`ask on_voicemail: null -> "bye"`}},
		"the message":        {[]string{"Call us.", "Bye."}, []string{`voicemail_option.action.text: "Call us." -> "Bye."`}},
		"no waiting":         {[]string{"wait_until_heard: true,", ""}, []string{`warn wait_until_heard: true -> false`}},
		"the pause":          {[]string{"id: warn,", "id: warn, reminder_trigger_ms: 10000,"}, []string{`warn reminder_trigger_ms: 500 -> 10000`}},
		"a secret less":      {[]string{"ssn, dob", "ssn"}, []string{`secrets.dob: true -> null`}},
		"a secret again":     {[]string{"not_secret: token_number", ""}, []string{`not_secret.token_number: true -> null`}},
		"no longer a list":   {[]string{"times[]", "times"}, []string{`find tools[find].response_variables.times: "times[]" -> "times"`}},
		"another list":       {[]string{"{{times}}", "{{days}}"}, []string{`pick variables[time].choices: "{{times}}" -> "{{days}}"`}},
		"a number as a text": {edit: []string{"level: 2", `level: "2"`}},
		"brackets":           {edit: []string{"(tries ?? 0) + 1", "((tries??0)+1)"}},
		"the secrets' order": {edit: []string{"ssn, dob", "dob, ssn, dob", "token_number", "[token_number]"}},
		"in the agent":       {edit: []string{"secrets: [ssn, dob]", "agent: {secrets: [ssn, dob]}"}},
		"defaults spelt out": {edit: []string{
			"16", `16, termination_key: "#", timeout_ms: 5000, secret: no`, "id: warn,", "id: warn, reminder_trigger_ms: 500, set: {}, compute: null,",
			"always:", "wait_until_heard: false\n    always:", "name: time,", "name: time, type: enum,", "nodes:", "enable_voicemail_detection: false\nnodes:",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := editedPayment(t), editedPayment(t, test.edit...)
			testkit.Equal(t, brief(changesBetween(t, before, after)), test.want)
			testkit.Equal(t, len(changesBetween(t, after, before)), len(test.want))
		})
	}
}

func TestAPhoneFlowIsTheSameAsItsConversion(t *testing.T) {
	short := editedPayment(t, "16", "16, secret: yes, termination_key: 0")
	long, _ := convert.ToJSON(short)
	testkit.Equal(t, brief(changesBetween(t, short, parse(t, "flow.json", string(long)))), nil)
}

func TestAConstantOfASecretVariableIsNotShown(t *testing.T) {
	for _, fields := range []string{
		`set: {ssn: VALUE}`, `set: {"{{ssn}}": [VALUE]}`, `set: {api_token: "VALUE{{a}}"}`, `set: {card: VALUE}`,
		`compute: {ssn: VALUE}`, `compute: {ssn: ssn ?? VALUE}`, `compute: {ssn: 'a == "x" ? "VALUE" : ssn'}`, `compute: {ok: 'card == "VALUE"'}`,
	} {
		with := func(value string) *flow.Flow {
			return parse(t, "a.yaml", "secrets: ssn\nnodes: [{id: a, say: Hi, collect: {into: card, secret: true}, "+strings.Replace(fields, "VALUE", value, 1)+"}]")
		}
		for _, before := range []*flow.Flow{with("77110"), parse(t, "a.yaml", "nodes: [{id: z, type: end}]")} {
			report, err := Compare(t.Context(), before, with("77119"), analysis.Options{})
			testkit.Must(t, err)
			asJSON, err := json.Marshal(report)
			testkit.Must(t, err)
			if all := string(asJSON) + report.Text(false) + report.Markdown(); strings.Contains(all, "7711") || !strings.Contains(all, "***") {
				t.Errorf("%s:\n%s", fields, all)
			}
		}
	}
}

func TestOnlySecretVariablesAreMasked(t *testing.T) {
	with := func(number, script string) *flow.Flow {
		return editedPayment(t, "16", "16, secret: true", "level: 2", "token_number: "+number, "return 1", script)
	}
	testkit.Equal(t, brief(changesBetween(t, with("4100", "return 1"), with("4200", "return 2"))),
		[]string{`ask set.token_number: 4100 -> 4200`, `sum code: "return 1" -> "return 2"`})
}
