package interpreter_test

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A steadyModel's answers depend only on the conversation, and on what it is asked about it.
type steadyModel struct {
	seed int
	open atomic.Int32
	// guessed and folded count the requests that looking ahead made or changed.
	guessed, folded atomic.Int32
}

func (m *steadyModel) pick(count int, parts ...any) int {
	hash := fnv.New32a()
	fmt.Fprint(hash, m.seed, parts)
	return int(hash.Sum32()>>8) % count
}

func (m *steadyModel) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	m.open.Add(1)
	defer m.open.Add(-1)
	if request.Speculative {
		m.guessed.Add(1)
	}
	reply := m.answer(request)
	for _, word := range strings.SplitAfter(reply.Text, " ") {
		select {
		case <-time.After(time.Duration(1+m.pick(900, request.Node, word)) * time.Millisecond):
		case <-ctx.Done():
			return nodes.ModelReply{}, ctx.Err()
		}
		if onText != nil && word != "" {
			onText(word)
		}
	}
	return reply, nil
}

func (m *steadyModel) answer(request *nodes.ModelRequest) nodes.ModelReply {
	// Values come from the caller and the tools, and not from the agent's own lines.
	var facts []string
	for _, message := range request.Messages[1:] {
		if message.Role != "assistant" && !strings.HasPrefix(message.Content, "(") {
			facts = append(facts, message.Content)
		}
	}
	functions := slices.SortedFunc(slices.Values(request.Functions), func(a, b nodes.Function) int { return strings.Compare(a.Name, b.Name) })
	options := len(functions)
	if request.Purpose.Speaks() {
		options++
	}
	chosen := m.pick(options, request.Node, request.Purpose, facts)
	if chosen == len(functions) {
		return nodes.ModelReply{Text: fmt.Sprintf("Reply %d here.", m.pick(1000, request.Messages[0], facts))}
	}
	var parameters struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(functions[chosen].Parameters, &parameters)
	values := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(parameters.Properties)) {
		if value := []string{"1", "2", "", "none"}[m.pick(4, string(parameters.Properties[name]), facts)]; value != "none" {
			values[name] = value
		}
	}
	if functions[chosen].Tool == "" && len(values) > 0 {
		m.folded.Add(1)
	}
	arguments, _ := json.Marshal(values)
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: functions[chosen].Name, Arguments: string(arguments)}}}
}

// A move is a turn of the caller, who lets some answers arrive and may then cut in.
type move struct {
	Words   string
	Answers int
	// Heard is how many words of the agent's get through; less than zero means all.
	Heard int
	// Abandon has the next request begin, and be given up after this long.
	Abandon time.Duration
}

// A playedCall steps a session. Without an asker it asks the model one question at a time.
type playedCall struct {
	session *interpreter.Session
	asker   *interpreter.Asker
	model   *steadyModel
	events  []interpreter.Event
	calls   []string
	said    []string
	late    sync.WaitGroup
}

func (c *playedCall) step(in interpreter.Input) {
	out, _ := c.session.Step(in) // an ended call refuses it, whatever the setting
	c.events = append(c.events, out.Events...)
	for _, effect := range out.Effects {
		if effect.Kind == interpreter.EffectCallTool {
			c.calls = append(c.calls, effect.Call.Name+string(effect.Call.Arguments))
		}
		if effect.Kind == interpreter.EffectSay {
			c.said = append(c.said, strings.Fields(effect.Text)...)
		}
	}
}

func (c *playedCall) ask(ctx context.Context, session *interpreter.Session, request *nodes.ModelRequest) (reply nodes.ModelReply) {
	streamed := ""
	onText := func(text string) { streamed += text }
	if c.asker == nil {
		reply, _ = c.model.Complete(ctx, request, onText)
	} else {
		reply, _ = c.asker.Ask(ctx, c.model, session, request, onText)
	}
	reply.Text = streamed // so that a wrong guess, were it heard, would show
	return reply
}

func (c *playedCall) play(ctx context.Context, m move) {
	for range m.Answers {
		pending := c.session.Pending()
		if len(pending) == 0 {
			break
		}
		if effect := pending[len(pending)-1]; effect.Request != nil {
			c.step(interpreter.Input{Kind: interpreter.InputModel, ID: effect.ID, Reply: c.ask(ctx, c.session, effect.Request)})
		} else {
			result := nodes.ToolResult{Text: `{"x": "1", "properties": {"q": {"type": "string"}}}`, IsError: c.model.pick(4, len(c.calls)) == 0}
			c.step(interpreter.Input{Kind: interpreter.InputTool, ID: effect.ID, Result: result})
		}
	}
	if pending := c.session.Pending(); len(pending) > 0 && pending[len(pending)-1].Request != nil {
		ctx, cancel := context.WithCancel(ctx)
		asked := c.session.Clone()
		c.late.Go(func() { c.ask(ctx, asked, pending[len(pending)-1].Request) })
		time.Sleep(m.Abandon)
		cancel()
	}
	if m.Heard >= 0 {
		c.step(interpreter.Input{Kind: interpreter.InputInterrupted, Text: strings.Join(c.said[:min(m.Heard, len(c.said))], " ")})
	}
	c.said = nil
	c.step(interpreter.Input{Kind: interpreter.InputUser, Text: m.Words})
}

func playCall(t *testing.T, f *flow.Flow, model *steadyModel, asker *interpreter.Asker, moves []move) (outcome []any) {
	session, _ := interpreter.NewSession(f, interpreter.Options{Variables: map[string]string{"token": walkSecret}})
	c := &playedCall{session: session, asker: asker, model: model}
	c.step(interpreter.Input{Kind: interpreter.InputStart})
	for _, m := range moves {
		c.play(t.Context(), m)
	}
	c.late.Wait()
	if asker != nil {
		asker.Close()
	}
	transcript, _ := json.Marshal(interpreter.Transcript(f, c.events))
	return []any{strings.Split(string(transcript), "},{"), c.calls, session.Variables(), "open requests", model.open.Load()}
}

// The bubble fails on a goroutine that is left over.
func TestEverySettingGivesTheSameCall(t *testing.T) {
	countWalks(t, "400")
	moveOf := rapid.Custom(func(t *rapid.T) move {
		return move{
			Words:   rapid.SampledFrom([]string{"yes", "no", "later", "Monday"}).Draw(t, "words"),
			Answers: rapid.SampledFrom([]int{30, 30, 0, 1, 2, 3}).Draw(t, "answers"),
			Heard:   rapid.IntRange(-3, 3).Draw(t, "heard"),
			Abandon: time.Duration(rapid.IntRange(1, 2000).Draw(t, "abandon")) * time.Millisecond,
		}
	})
	var guessed, folded int32
	rapid.Check(t, func(r *rapid.T) {
		source := strings.NewReplacer(
			`url: "https://api.example.com/f",`, `url: "https://api.example.com/f", parameters: {properties: {x: {type: string, description: Other}}},`,
			"type: branch", "type: extract_dynamic_variables, variables: [{name: x}, {name: y, description: 'After {{x}}'}]",
		).Replace(randomFlow(r))
		f, model := parseFlow(r, source), &steadyModel{seed: rapid.Int().Draw(r, "seed")}
		moves := rapid.SliceOfN(moveOf, 3, 8).Draw(r, "moves")
		var difference string
		synctest.Test(t, func(t *testing.T) {
			want := playCall(t, f, model, nil, moves)
			for _, ways := range []int{0, 1, 4} {
				difference += cmp.Diff(want, playCall(t, f, model, interpreter.NewAsker(interpreter.NewLookahead(ways)), moves))
			}
		})
		if difference != "" {
			r.Fatalf("%s\n(-one at a time +looking ahead)\n%s", source, difference)
		}
		guessed += model.guessed.Load()
		folded += model.folded.Load()
	})
	if guessed < 100 || folded < 30 {
		t.Errorf("only %d guesses and %d folded edges were tried", guessed, folded)
	}
}
