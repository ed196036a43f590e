package interpreter_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A slowModel takes a second over each request, and then answers by its node and purpose.
// It also stands in for the tools, which answer at once.
type slowModel struct {
	// replies are words, or "function arguments", by "node purpose".
	replies map[string]string
	// refusesGuesses fails each speculative request, and quickGuesses answers each in half the time.
	refusesGuesses, quickGuesses bool

	mu       sync.Mutex
	requests []*nodes.ModelRequest
	log      []string
	calls    []string
}

func (m *slowModel) note(list *[]string, entry string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	*list = append(*list, entry)
}

func (m *slowModel) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	name := request.Node + " " + string(request.Purpose)
	m.mu.Lock()
	m.requests = append(m.requests, request)
	m.mu.Unlock()
	delay := time.Second
	if request.Speculative {
		delay += time.Millisecond // so that it is still open when the choice comes
		if m.quickGuesses {
			delay /= 2
		}
		if m.refusesGuesses {
			m.note(&m.log, "refused "+name)
			return nodes.ModelReply{}, errors.New("HTTP 429")
		}
	}
	select {
	case <-time.After(delay):
		m.note(&m.log, name)
	case <-ctx.Done():
		m.note(&m.log, "cancelled "+name)
		return nodes.ModelReply{}, ctx.Err()
	}
	if function, arguments, isCall := strings.Cut(m.replies[name], " {"); isCall {
		return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: function, Arguments: "{" + arguments}}}, nil
	}
	if onText != nil {
		onText(m.replies[name])
	}
	return nodes.ModelReply{Text: m.replies[name]}, nil
}

func (m *slowModel) Open([]nodes.Endpoint) nodes.Tools { return m }

func (m *slowModel) Close() {}

func (m *slowModel) Call(_ context.Context, call *nodes.ToolCall) nodes.ToolResult {
	m.note(&m.calls, call.Name+" "+string(call.Arguments))
	return nodes.ToolResult{Text: "ok"}
}

// A timedTurn is what a caller got for saying "Hello" after the greeting.
type timedTurn struct {
	said string
	wait time.Duration
	why  map[string]time.Duration
}

func takeTurn(t *testing.T, source string, host interpreter.Host) (turn timedTurn) {
	call, err := interpreter.Start(t.Context(), parseFlow(t, source), interpreter.Options{}, host)
	testkit.Must(t, err)
	defer call.Close()
	var began time.Time
	for update := range call.Updates() {
		idle := update.Kind == interpreter.UpdateListen || update.Kind == interpreter.UpdateEnd
		switch {
		case idle && !began.IsZero():
			return turn
		case idle:
			began = time.Now()
			testkit.Must(t, call.Send(t.Context(), interpreter.Input{Kind: interpreter.InputUser, Text: "Hello"}))
		case update.Kind == interpreter.UpdateText && !began.IsZero():
			if update.Wait != nil {
				turn.wait, turn.why = time.Since(began).Truncate(time.Second), update.Wait.ByCause
			}
			turn.said += update.Text
		}
	}
	return turn
}

func fieldsOf(t *testing.T, function nodes.Function) []string {
	var parameters struct {
		Properties map[string]any
		Required   []string
	}
	testkit.Must(t, json.Unmarshal(function.Parameters, &parameters))
	return append(slices.Sorted(maps.Keys(parameters.Properties)), fmt.Sprint("required: ", parameters.Required))
}
