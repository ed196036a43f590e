package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

func Example() {
	shop := httptest.NewServer(demoserver.Handler(""))
	defer shop.Close()
	model := llmtest.Start(func(request llmtest.Request) llmtest.Reply {
		if request.Forced {
			return llmtest.Call(request.Functions[0].Name, `{"order_id": "A1234"}`)
		}
		return llmtest.Call(request.Function("order number"), "{}")
	})
	defer model.Close()
	os.Setenv("OPENAI_BASE_URL", model.URL)
	os.Setenv("OPENAI_API_KEY", "test")

	source, _ := os.ReadFile("../order-status/order-status.yaml")
	dir, _ := os.MkdirTemp("", "embed")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "flow.yaml")
	err := os.WriteFile(path, []byte(strings.Replace(string(source), "http://127.0.0.1:8765", shop.URL, 1)), 0o600)
	fmt.Println(err, talk(context.Background(), path, bufio.NewScanner(strings.NewReader("It's A1234\n"))))
	// Output:
	// This is Acme. What is your order number?
	// One moment.
	// Order A1234 has shipped, insured. Goodbye.
	// <nil> <nil>
}
