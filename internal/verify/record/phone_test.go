package record_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
)

const keyedFlow = `
tools: [{name: pay, url: "https://api.example.com/pay", parameters: {properties: {card: {type: string, pattern: "^4\\d+$"}, cvv: {type: integer}}}}]
start_node_id: card
nodes:
  - {id: card, say: Card?, collect: {into: card, digits: 8, secret: true}, edges: [{when: len(card) == 8, to: cvv}], else: card}
  - {id: cvv, say: Code?, collect: {into: cvv, secret: true}, compute: {visa: card startsWith "4"}, edges: [{when: cvv > 500, to: card}], else: pay}
  - {id: pay, type: function, tool_id: pay, arguments: {card: "{{card}}", cvv: "{{cvv}}"}, next: more}
  - {id: more, say: "Visa: {{visa}}.", on_voicemail: bye}
  - {id: bye, type: end}`

// keyedCall presses its keys one at a time, and has each entry end in another way.
func keyedCall(t *testing.T) *call {
	c := dial(t, keyedFlow)
	press := func(keys string) {
		for _, key := range keys {
			c.step(interpreter.Input{Kind: interpreter.InputKeypad, Text: string(key)})
		}
	}
	press("4736#")
	press("47362815#")
	c.step(interpreter.Input{Kind: interpreter.InputKeypad, Text: "371", Complete: true})
	return c.result(`{"card": "47362815", "cvv": "371"}`)
}

func TestSecretKeysStayOutAndRouteAsInTheCall(t *testing.T) {
	c := keyedCall(t).step(interpreter.Input{Kind: interpreter.InputVoicemail})
	c.wantSameReplay()
	c.wantAbsent(t, "4736", "371", `"text":"4"`, `"text":"7"`, `"text":"3"`)
	if *update {
		testkit.Must(t, os.WriteFile("testdata/v4.record.jsonl", c.file.Bytes(), 0o644))
	}
}

func TestAReportThatChangesNothingNeedsNoNewFormat(t *testing.T) {
	c := dial(t, `nodes: [{id: a, say: Hello.}]`)
	c.step(interpreter.Input{Kind: interpreter.InputVoicemail}).step(interpreter.Input{Kind: interpreter.InputSilence, Duration: time.Second})
	if text := c.file.String(); !strings.HasPrefix(text, `{"callflow_record":2`) || strings.Contains(text, "voicemail") {
		t.Errorf("the record is\n%s", text)
	}
}

func TestASavedScenarioHasStandInsForSecretKeys(t *testing.T) {
	c := dial(t, `
start_node_id: pin
nodes:
  - {id: pin, say: PIN?, collect: {into: pin, digits: 4, secret: true}, edges: [{when: len(pin) == 4, to: bye}], else: pin}
  - {id: bye, type: end}`)
	for _, key := range "47#4736" {
		c.step(interpreter.Input{Kind: interpreter.InputKeypad, Text: string(key)})
	}
	folder := t.TempDir()
	if diff, err := c.save(t, folder); diff != "" || err != nil {
		t.Fatalf("saving gives %v\n%s", err, diff)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.scenario.yaml"))
	text, err := os.ReadFile(paths[0])
	if err != nil || strings.Contains(string(text), "47") || strings.Count(string(text), "dtmf:") != 2 {
		t.Errorf("%v: the scenario is\n%s", err, text)
	}
}
