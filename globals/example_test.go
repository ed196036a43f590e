package globals_test

import (
	"fmt"
	"log"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/globals"
	"github.com/callflow/callflow/interpreter"
)

func ExampleTemplate() {
	greeting := globals.CompileTemplate("Hello {{name}}, your order {{order_id}} is {{status}}.")
	fmt.Println(greeting.Render(globals.Values(map[string]string{"name": "Ada", "order_id": "{{name}}"})))
	fmt.Println(greeting.Render(nil))
	// Output:
	// Hello Ada, your order {{name}} is {{status}}.
	// Hello {{name}}, your order {{order_id}} is {{status}}.
}

// A grader tests how a call stands, in the words of the flow's own edges.
func ExampleCondition() {
	f, err := flow.Parse("hello.yaml", []byte("nodes: [{id: hello, say: Hello.}]"))
	if err != nil {
		log.Fatal(err)
	}
	session, err := interpreter.NewSession(f, interpreter.Options{Variables: map[string]string{"total": "120.0"}})
	if err != nil {
		log.Fatal(err)
	}
	large, err := globals.CompileCondition(`total > 100 && current_node == "hello"`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(large.Holds(session.Variable))

	_, err = globals.CompileCondition("total = 100")
	fmt.Println(err)
	// Output:
	// true
	// the condition does not compile: use == to compare (at character 7)
}

func ExampleIsSecret() {
	fmt.Println(globals.IsSecret("mcpToken"), globals.IsSecret("tokens_used"))
	// Output: true false
}
