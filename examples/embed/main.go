// Command embed is a flow with a model and MCP inside a Go program. You type the
// caller's words.
//
//	go run ./examples/mcpserver &
//	OPENAI_API_KEY=… go run ./examples/embed examples/booking/booking.yaml
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: embed FLOW")
	}
	if err := talk(context.Background(), os.Args[1], bufio.NewScanner(os.Stdin)); err != nil {
		log.Fatal(err)
	}
}

func talk(ctx context.Context, path string, caller *bufio.Scanner) error {
	f, flowErr := flow.Load(path)
	model, modelErr := llm.New(llm.Options{BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"), Model: "gpt-4.1"})
	box, boxErr := tools.New(tools.Options{AllowHosts: []string{"127.0.0.1"}})
	if err := errors.Join(flowErr, modelErr, boxErr); err != nil {
		return err
	}
	defer box.Close()
	call, err := interpreter.Start(ctx, f, interpreter.Options{}, interpreter.Host{Model: model, Tools: box})
	if err != nil {
		return err
	}
	defer call.Close()
	for update := range call.Updates() {
		switch update.Kind {
		case interpreter.UpdateText:
			fmt.Print(update.Text)
			if update.Last {
				fmt.Println()
			}
		case interpreter.UpdateListen:
			if !caller.Scan() {
				return caller.Err()
			}
			err = call.Send(ctx, interpreter.Input{Kind: interpreter.InputUser, Text: caller.Text()})
		case interpreter.UpdateAction:
			err = call.Send(ctx, interpreter.Input{Kind: interpreter.InputTool, ID: update.ID, Result: nodes.ToolResult{Failure: "no phone line"}})
		}
		if err != nil || update.Kind == interpreter.UpdateEnd {
			break
		}
	}
	return err
}
