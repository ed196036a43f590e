// Command voiceloop is the loop of a voice runtime, with a terminal for a phone.
// The agent speaks a word at a time. Type a line to answer, or to cut in; say
// nothing to get a reminder. It needs no key and no network.
//
//	go run ./examples/voiceloop
package main

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

//go:embed table.yaml
var source []byte

func main() {
	turns := make(chan string)
	go func() {
		defer close(turns)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			turns <- lines.Text()
		}
	}()
	if err := run(context.Background(), turns, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, turns <-chan string, speaker io.Writer) error {
	f, err := flow.Parse("table.yaml", source)
	if err != nil {
		return err
	}
	bookings := 0
	box, err := tools.New(tools.Options{Funcs: map[string]tools.Func{
		"book_table": func(context.Context, *nodes.ToolCall) (string, error) {
			time.Sleep(3 * time.Second) // long enough to talk over
			bookings++
			return fmt.Sprintf(`{"table": %d}`, 6+bookings), nil
		},
	}})
	if err != nil {
		return err
	}
	defer box.Close()
	call, err := interpreter.Start(ctx, f, interpreter.Options{}, interpreter.Host{Tools: box})
	if err != nil {
		return err
	}
	err = (&phone{call: call, speaker: speaker}).loop(ctx, turns)
	call.Close()
	fmt.Fprintf(speaker, "[ended: %s; bookings made: %d]\n", call.Session().Ended(), bookings)
	return err
}
