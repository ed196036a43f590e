package llm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
)

func Example() {
	server := llmtest.Start(func(llmtest.Request) llmtest.Reply { return llmtest.Say("Good morning.") })
	defer server.Close()

	model, err := llm.New(llm.Options{
		BaseURL:  server.URL, // for Ollama, http://localhost:11434/v1
		Model:    "qwen3:8b",
		Models:   map[string]string{"gpt-4.1": "qwen3:32b"},
		Fallback: "llama3.2",
	})
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	reply, err := model.Complete(context.Background(), &nodes.ModelRequest{
		Purpose:  nodes.PurposeReply,
		Model:    "gpt-4.1", // as the flow names it
		Messages: []nodes.Message{{Role: "system", Content: "Greet the caller."}},
	}, func(text string) { fmt.Printf("%q\n", text) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Usage.Model)
	// Output:
	// "Good "
	// "morning."
	// qwen3:32b
}
