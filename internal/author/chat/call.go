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
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// Help lists what the caller can type beside words.
const Help = `  /dtmf KEYS        press keys
  /silence 10s      say nothing for that long
  /set NAME=VALUE   set a variable, as the host would
  /vars             show the variables
  /voicemail        report that a machine has answered
  /hangup           hang up
  /quit             stop here, as the end of the input does`

const maxLineBytes = 1 << 20

// A Call is a conversation with the person at a terminal.
type Call struct {
	Flow    *flow.Flow
	Options interpreter.Options
	// Model is nil where the person plays it.
	Model     nodes.Model
	Lookahead *interpreter.Lookahead
	Tools     nodes.Toolbox
	In        io.Reader
	// Prompts gets the questions to the person, and Show what happens in the call.
	Prompts io.Writer
	Show    func(interpreter.Event)

	driver  drive.Driver
	tools   nodes.Tools
	lines   chan string
	readErr error
	inputs  []interpreter.Input

	agentSpoke bool
}

// Run holds the call until it, the input or ctx ends, and returns the session's inputs.
func (c *Call) Run(ctx context.Context) (inputs []interpreter.Input, err error) {
	options, events, err := interpreter.BeforeCall(ctx, c.Flow, c.Options, interpreter.Host{Tools: c.Tools})
	if err != nil {
		return nil, err
	}
	c.Options = options
	c.show(events)
	session, err := interpreter.NewSession(c.Flow, c.Options)
	if err != nil {
		return nil, err
	}
	c.driver = drive.Driver{Session: session, Answer: c.answer, Observe: c.observe, Clock: time.Now, Lookahead: c.Lookahead}
	defer c.driver.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c.lines = make(chan string)
	go c.scan(ctx)
	c.tools = c.Tools.Open(nil)
	defer c.tools.Close()

	err = c.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputStart})
	for err == nil && c.driver.Session.Ended() == "" {
		err = c.takeTurn(ctx)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		err = nil
	}
	return c.inputs, err
}

func (c *Call) takeTurn(ctx context.Context) error {
	playing := c.playingLine()
	if playing != nil {
		fmt.Fprintln(c.Prompts, "  (press Enter to let the line play out, or type to cut in)")
	}
	line, err := c.ask(ctx, "you> ")
	switch {
	case err != nil:
		return err
	case line != "":
		return c.obey(ctx, line)
	case playing != nil:
		return c.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputSilence, Duration: playing.Speech.ReminderAfter})
	default:
		return nil
	}
}

// playingLine returns the node whose line must be heard to its end before the call goes on, or nil.
func (c *Call) playingLine() *graph.Node {
	g := graph.Of(c.Flow)
	node := g.ByID[c.driver.Session.Node()]
	callerOpens := g.UserStarts && !c.agentSpoke
	if !node.WaitUntilHeard || c.Options.Chat || callerOpens {
		return nil
	}
	return node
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

func (c *Call) obey(ctx context.Context, line string) error {
	command, rest, _ := strings.Cut(line, " ")
	name, value, isPair := strings.Cut(rest, "=")
	silence, durationErr := time.ParseDuration(rest)
	switch {
	case !strings.HasPrefix(line, "/"):
		return c.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputUser, Text: line})
	case command == "/dtmf" && rest != "":
		return c.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputKeypad, Text: rest, Complete: true})
	case command == "/set" && isPair:
		return c.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{name: value}})
	case command == "/voicemail":
		return c.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputVoicemail})
	case command == "/hangup":
		return c.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputHangUp})
	case command == "/quit":
		return io.EOF
	case command == "/silence" && durationErr == nil:
		if silence > 0 {
			return c.driver.Play(ctx, interpreter.Input{Kind: interpreter.InputSilence, Duration: silence})
		}
	case command == "/vars":
		variables := c.driver.Session.Variables()
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			fmt.Fprintf(c.Prompts, "  %s: %s\n", golden.Text(name), golden.Text(variables[name]))
		}
	default:
		fmt.Fprintln(c.Prompts, Help)
	}
	return nil
}

func (c *Call) observe(in interpreter.Input, out interpreter.Output) {
	c.inputs = append(c.inputs, in)
	c.show(out.Events)
}

func (c *Call) show(events []interpreter.Event) {
	for _, event := range events {
		c.agentSpoke = c.agentSpoke || event.Kind == interpreter.EventAgent
		c.Show(event)
	}
}

func (c *Call) answer(ctx context.Context, effect interpreter.Effect) (interpreter.Input, error) {
	switch {
	case effect.Request != nil && c.Model != nil:
		answer := c.driver.Ask(ctx, c.Model, effect.Request)
		return answer, ctx.Err()
	case effect.Request != nil:
		reply, err := c.askPerson(ctx, effect.Request)
		return interpreter.Input{Reply: reply}, err
	case effect.Call.Kind.OnLine(): // there is no line, so it only shows
		return interpreter.Input{}, nil
	default:
		return interpreter.Input{Result: c.tools.Call(ctx, effect.Call)}, nil
	}
}
