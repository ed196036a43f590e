package ahead_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// An eagerModel calls the first function, and gives each field its last choice, or else its description.
type eagerModel struct{ requests atomic.Int32 }

func (m *eagerModel) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	m.requests.Add(1)
	if len(request.Functions) == 0 {
		return nodes.ModelReply{Text: "Well."}, nil
	}
	parameters, err := document.ParseJSON(request.Functions[0].Parameters)
	values := document.Object()
	for _, field := range cmp.Or(parameters.Get("properties"), document.Object()).Fields {
		value := field.Value.Get("description")
		if choices := field.Value.Get("enum"); choices != nil {
			value = choices.Items[len(choices.Items)-1]
		}
		values = values.With(field.Key, value)
	}
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: request.Functions[0].Name, Arguments: values.String()}}}, err
}

// play returns what one turn sets, in order, and how many requests it took. With folds unset, it asks one question at a time.
func play(t *testing.T, source string, folds bool, lookahead *interpreter.Lookahead) (stored string, requests int32) {
	t.Helper()
	f, err := flow.Parse("flow.yaml", []byte(source))
	testkit.Must(t, err)
	session, err := interpreter.NewSession(f, interpreter.Options{Variables: map[string]string{"times": `["9","10"]`}})
	testkit.Must(t, err)
	model := &eagerModel{}
	driver := &drive.Driver{Session: session, Lookahead: lookahead}
	driver.Answer = func(ctx context.Context, effect interpreter.Effect) (in interpreter.Input, err error) {
		if folds {
			return driver.Ask(ctx, model, effect.Request), nil
		}
		in.Reply, err = model.Complete(ctx, effect.Request, nil)
		return in, err
	}
	driver.Observe = func(_ interpreter.Input, out interpreter.Output) {
		for _, event := range out.Events {
			if event.Kind == interpreter.EventSet {
				stored += fmt.Sprintf("%s=%s ", event.Name, event.Text)
			}
		}
	}
	testkit.Must(t, driver.Play(t.Context(), interpreter.Input{Kind: interpreter.InputStart}))
	testkit.Must(t, driver.Play(t.Context(), interpreter.Input{Kind: interpreter.InputUser, Text: "Yes."}))
	driver.Close()
	return strings.TrimSpace(stored), model.requests.Load()
}

func TestAskingAheadSetsWhatAskingInTurnDoes(t *testing.T) {
	const start = "nodes:\n- {id: ask, say: Well?, edges: [{prompt: Yes, to: a}]}\n- {id: bye, type: end}\n"
	const extracts = "type: extract_dynamic_variables, variables: "
	for name, test := range map[string]struct {
		nodes, want string
		requests    int32
	}{
		"round a choice that is not asked": {`
- {id: a, type: branch, compute: {n: (n ?? 0) + 1}, edges: [{prompt: Any, to: b}], else: b}
- {id: b, compute: {n: n * 10}, set: {m: "{{n}}"}, ` + extracts + `[{name: day, description: Monday}], next: bye}`, "n=1 n=10 m=10 day=Monday", 1},
		"choices that stand": {`
- {id: a, ` + extracts + `[{name: time, choices: "{{times}}"}], edges: [{when: exists(time), to: b}], else: bye}
- {id: b, ` + extracts + `[{name: day, description: Monday}], next: bye}`, "time=10 day=Monday", 1},
		"choices that the node sets": {`
- {id: a, set: {times: ["9", "11"]}, ` + extracts + `[{name: time, choices: "{{times}}"}], next: bye}`, `times=["9","11"] time=11`, 2},
		"choices made from an extracted value": {`
- {id: a, ` + extracts + `[{name: hour, description: "12"}], next: b}
- {id: b, set: {times: ["9", "{{hour}}"]}, ` + extracts + `[{name: time, choices: "{{times}}"}], next: bye}`, `hour=12 times=["9","12"] time=12`, 2},
		"a description that is computed from one": {`
- {id: a, ` + extracts + `[{name: hour, description: "12"}], next: b}
- {id: b, compute: {later: hour + 1}, ` + extracts + `[{name: time, description: "{{later}}"}], next: bye}`, "hour=12 later=13 time=13", 2},
	} {
		t.Run(name, func(t *testing.T) {
			inTurn, _ := play(t, start+test.nodes, false, nil)
			folded, requests := play(t, start+test.nodes, true, nil)
			guessed, _ := play(t, start+test.nodes, true, interpreter.NewLookahead(4))
			testkit.Equal(t, []string{inTurn, folded, guessed}, []string{test.want, test.want, test.want})
			testkit.Equal(t, requests, test.requests)
		})
	}
}
