// Package chat holds a call in a terminal.
package chat

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// Help lists what the caller can type beside words.
const Help = `  /dtmf KEYS        press keys
  /silence 10s      say nothing for that long
  /set NAME=VALUE   set a variable, as the host would
  /vars             show the variables
  /hangup           hang up
  /quit             stop here, as the end of the input does`

const maxLineBytes = 1 << 20

// A Call is a conversation with the person at a terminal.
type Call struct {
	Flow    *flow.Flow
	Options interpreter.Options
	// Model is nil where the person plays it.
	Model nodes.Model
	Tools nodes.Toolbox
	In    io.Reader
	// Prompts gets the questions to the person, and Show what happens in the call.
	Prompts io.Writer
	Show    func(interpreter.Event)

	session *interpreter.Session
	lines   chan string
	readErr error
	inputs  []interpreter.Input
	// skipped is the silence that was typed and not waited for.
	skipped time.Duration
}

// Run holds the call until it, the input or ctx ends, and returns the session's inputs.
func (c *Call) Run(ctx context.Context) (inputs []interpreter.Input, err error) {
	if c.session, err = interpreter.NewSession(c.Flow, c.Options); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c.lines = make(chan string)
	go c.scan(ctx)
	tools := c.Tools.Open(nil)
	defer tools.Close()

	err = c.play(ctx, tools, interpreter.Input{Kind: interpreter.InputStart})
	for err == nil && c.session.Ended() == "" {
		var line string
		if line, err = c.ask(ctx, "you> "); err == nil && line != "" {
			err = c.obey(ctx, tools, line)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		err = nil
	}
	return c.inputs, err
}

func (c *Call) scan(ctx context.Context) {
	defer close(c.lines)
	scanner := bufio.NewScanner(transform.NewReader(c.In, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, maxLineBytes)
	for scanner.Scan() {
		select {
		case c.lines <- strings.TrimSpace(scanner.Text()):
		case <-ctx.Done():
			return
		}
	}
	c.readErr = scanner.Err()
}

func (c *Call) ask(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(c.Prompts, prompt)
	select {
	case line, open := <-c.lines:
		if open {
			return line, nil
		}
		fmt.Fprintln(c.Prompts)
		if c.readErr != nil {
			return "", fmt.Errorf("reading the input: %w", c.readErr)
		}
		return "", io.EOF
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c *Call) obey(ctx context.Context, tools nodes.Tools, line string) error {
	command, rest, _ := strings.Cut(line, " ")
	name, value, isPair := strings.Cut(rest, "=")
	silence, durationErr := time.ParseDuration(rest)
	switch {
	case !strings.HasPrefix(line, "/"):
		return c.play(ctx, tools, interpreter.Input{Kind: interpreter.InputUser, Text: line})
	case command == "/dtmf" && rest != "":
		return c.play(ctx, tools, interpreter.Input{Kind: interpreter.InputKeypad, Text: rest, Complete: true})
	case command == "/set" && isPair:
		return c.play(ctx, tools, interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{name: value}})
	case command == "/hangup":
		return c.play(ctx, tools, interpreter.Input{Kind: interpreter.InputHangUp})
	case command == "/quit":
		return io.EOF
	case command == "/silence" && durationErr == nil:
		for silence > 0 && c.session.Ended() == "" {
			piece := silence
			if patience := c.session.Patience(); patience > 0 {
				piece = min(piece, patience)
			}
			silence, c.skipped = silence-piece, c.skipped+piece
			if err := c.play(ctx, tools, interpreter.Input{Kind: interpreter.InputSilence, Duration: piece}); err != nil {
				return err
			}
		}
	case command == "/vars":
		variables := c.session.Variables()
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			fmt.Fprintf(c.Prompts, "  %s: %s\n", golden.Text(name), golden.Text(variables[name]))
		}
	default:
		fmt.Fprintln(c.Prompts, Help)
	}
	return nil
}

// play gives the session an input, and then answers it until it needs the
// caller: the model first and then each tool, in the order that a scenario does.
func (c *Call) play(ctx context.Context, tools nodes.Tools, input interpreter.Input) error {
	for {
		input.At = time.Now().Add(c.skipped)
		output, err := c.session.Step(input)
		if err != nil {
			return err
		}
		c.inputs = append(c.inputs, input)
		for _, event := range output.Events {
			c.Show(event)
		}
		pending := c.session.Pending()
		asked := slices.IndexFunc(pending, func(effect interpreter.Effect) bool { return effect.Request != nil })
		switch {
		case asked >= 0:
			if input, err = c.answer(ctx, pending[asked]); err != nil {
				return err
			}
		case len(pending) == 0:
			return nil
		default:
			input = interpreter.Input{Kind: interpreter.InputTool, ID: pending[0].ID}
			if !pending[0].Call.Kind.OnLine() {
				input.Result = tools.Call(ctx, pending[0].Call)
			}
		}
	}
}

func (c *Call) answer(ctx context.Context, asked interpreter.Effect) (input interpreter.Input, err error) {
	input = interpreter.Input{Kind: interpreter.InputModel, ID: asked.ID}
	if c.Model == nil {
		input.Reply, err = c.askPerson(ctx, asked.Request)
	} else if input.Reply, err = c.Model.Complete(ctx, asked.Request, nil); err != nil {
		input.Failure, err = err.Error(), ctx.Err()
	}
	return input, err
}
