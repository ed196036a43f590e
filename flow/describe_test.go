package flow_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
)

func ExampleFlow_Nodes() {
	f, err := flow.Parse("desk.yaml", []byte(`
agent: {voice_id: 11labs-Adrian, max_call_duration_ms: 600000}
default_dynamic_variables: {company: Acme}
start_node_id: greet
nodes:
  - {id: greet, name: Greeting, say: "Hello {{first_name}}, this is {{company}}."}
  - {id: bye, type: end, global_node_setting: {condition: The caller says goodbye}}
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, node := range f.Nodes() {
		fmt.Printf("%+v\n", node)
	}
	fmt.Println(f.Inputs())
	fmt.Println(f.Agent().MaxDuration, string(f.Agent().Settings))
	// Output:
	// {ID:greet Name:Greeting Kind:conversation Start:true Global:false}
	// {ID:bye Name:bye Kind:end Start:false Global:true}
	// [first_name]
	// 10m0s {"voice_id":"11labs-Adrian","max_call_duration_ms":600000}
}

func TestTheAgentsSettingsLeaveTheFlowOut(t *testing.T) {
	const nodes = `"nodes": [{"id": "a", "say": "Hi"}]`
	for source, want := range map[string]string{
		`{` + nodes + `}`:                      `{}`,
		`{"language": "de-DE", ` + nodes + `}`: `{"language":"de-DE"}`,
		`{"voice_id": "v", "response_engine": {"type": "conversation-flow"}, "conversationFlow": {` + nodes + `}}`: `{"voice_id":"v"}`,
		`{"language": "de-DE", "agent": {"language": "fr-FR"}, ` + nodes + `}`:                                     `{"language":"fr-FR"}`,
	} {
		f, err := flow.Parse("flow.json", []byte(source))
		testkit.Must(t, err)
		testkit.Equal(t, string(f.Agent().Settings), want)
	}
}
