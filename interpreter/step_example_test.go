package interpreter_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
)

func ExampleSession_Step() {
	f, err := flow.Parse("door.yaml", []byte(`
nodes:
  - id: ask
    say: What is the word?
    edges: [{when: last_user_message == "please", to: open}]
    else: ask
  - {id: open, type: end, say: Come in.}`))
	if err != nil {
		log.Fatal(err)
	}
	session, err := interpreter.NewSession(f, interpreter.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, in := range []interpreter.Input{
		{Kind: interpreter.InputStart},
		{Kind: interpreter.InputUser, Text: "please"},
	} {
		out, err := session.Step(in)
		if err != nil {
			log.Fatal(err)
		}
		for _, effect := range out.Effects {
			fmt.Println(effect.Kind, effect.Text)
		}
	}
	// Output:
	// say What is the word?
	// say Come in.
	// hang_up agent_hangup
}

func TestTheManualQuotesTestedFiles(t *testing.T) {
	manual := readText(t, "../docs/interpreter.md")
	for language, path := range map[string]string{
		"go": "step_example_test.go", "text": "testdata/goldens/interruptions/unspoken-turn-is-rolled-back.golden",
	} {
		_, quote, _ := strings.Cut(manual, "```"+language+"\n")
		quote, _, _ = strings.Cut(quote, "```")
		if quote == "" || !strings.Contains(strings.ReplaceAll(readText(t, path), "\n\t", "\n"), quote) {
			t.Errorf("the manual's %s example is not in %s", language, path)
		}
	}
}
