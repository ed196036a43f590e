package studio

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const errandsFlow = "testdata/errands.yaml"

func TestAnyTestCallIsSavedAsItWent(t *testing.T) {
	for source, calls := range map[string]uint64{errandsFlow: 120, phoneFlow: 40, orderStatus + "/order-status.yaml": 40} {
		t.Run(filepath.Base(source), func(t *testing.T) { saveRandomCalls(t, source, calls) })
	}
}

func TestTestCallsOfRealFlowsAreSavedAsTheyWent(t *testing.T) {
	sources, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(sources) == 0 {
		testkit.Missing(t, "the corpus beside the repository")
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) { saveRandomCalls(t, source, 4) })
	}
}

// saveRandomCalls holds calls with mocked tools, every other one on a model that makes mistakes.
func saveRandomCalls(t *testing.T, source string, calls uint64) {
	model := &randomModel{}
	c := serve(testkit.NewFolder(t, source), Options{}, &server.Env{Model: model})
	agent := c.env.Agents.List()[0]
	if agent.Broken {
		t.Skip("the flow takes no call")
	}
	for seed := range calls {
		random := rand.New(rand.NewPCG(seed, 16))
		model.random = random
		call := c.call(agent.ID, fmt.Sprintf(`{"model":%t,"variables":{"url":"https://example.com"}}`, seed%2 == 1))
		for range random.IntN(25) {
			call.moveAtRandom(random)
		}
		var events []interpreter.Event
		for _, each := range call.Steps {
			events = append(events, each.Event)
		}
		want := golden.Render(agent.Flow, events)
		if saving := c.send("POST", "/studio/api/calls/"+call.ID+"/scenario", `{"name":"call"}`); saving.Code != 200 {
			t.Fatalf("seed %d: %s\n%s", seed, saving.Body, want)
		}
		outcome := new(scenario.Suite).Verify(t.Context(), filepath.Join(c.Path, "call.scenario.yaml"), scenario.Options{}, false)
		if diff := golden.Diff(want, []byte(c.Read("call.golden"))); diff != "" || outcome.Err != nil {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, outcome.Err, diff, c.Read("call.scenario.yaml"))
		}
		c.expect(200, "POST", "agents/"+agent.ID+"/scenarios/delete", `{"file":"call.scenario.yaml"}`)
	}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// moveAtRandom does one of the things that the page offers.
func (h *heldCall) moveAtRandom(random *rand.Rand) {
	h.T.Helper()
	switch roll := random.IntN(40); {
	case roll == 0 && h.Ended == "":
		h.give(`{"kind":"hang_up"}`)
	case roll == 1:
		if back := oneOf(random, h.Steps...).Back; back != nil {
			h.follow("calls/"+h.ID+"/rewind", fmt.Sprintf(`{"to":%d}`, *back))
		}
	case h.Model != nil && h.Model.Purpose == nodes.PurposeReply && roll < 8:
		h.give(`{"kind":"model","id":%d,"text":%q}`, h.Model.ID, h.Model.StandIn)
	case h.Model != nil:
		choice := oneOf(random, h.Model.Choices...)
		h.give(`{"kind":"model","id":%d,"call":%q,"arguments":%q}`, h.Model.ID, choice.Name, sampleOf(choice))
	case h.Tool != nil:
		h.give(`{"kind":%q,"id":%d,"text":%q}`, oneOf(random, "result", "result", "result", "error", "failure"), h.Tool.ID,
			oneOf(random, h.Tool.Suggestion, `{"status": "shipped", "total": 1.10, "code": "007"}`, `{status: 1,}`, "not found", " 5 ", ""))
	case h.Caller == nil:
	case roll < 12:
		h.give(`{"kind":%q}`, oneOf(random, "silence", "silence", "long_silence"))
	case roll < 14 && h.Caller.Voicemail:
		h.give(`{"kind":"voicemail"}`)
	case h.Caller.Collect != nil:
		h.give(`{"kind":"keypad","text":%q}`, card)
	case roll < 18:
		h.give(`{"kind":"keypad","text":%q,"cutIn":%t}`, oneOf(random, "1", "12#"), h.Caller.Playing)
	default:
		h.give(`{"kind":"user","text":%q,"cutIn":%t}`, oneOf(random, "Yes", "stop", "a: b # c", " {{guest}}? "), h.Caller.Playing)
	}
}

func sampleOf(function nodes.Function) string {
	parameters, _ := document.ParseJSON(function.Parameters)
	return schema.Sample(parameters).String()
}

type randomModel struct{ random *rand.Rand }

func (m *randomModel) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	roll := m.random.IntN(20)
	if roll == 0 {
		return nodes.ModelReply{}, errors.New("overloaded")
	}
	if request.Purpose.Speaks() && (roll < 8 || len(request.Functions) == 0) {
		return nodes.ModelReply{Text: "Very well."}, nil
	}
	function := oneOf(m.random, request.Functions...)
	call := nodes.FunctionCall{Name: function.Name, Arguments: sampleOf(function)}
	if roll > 17 {
		call.Arguments = "{}"
	}
	return nodes.ModelReply{Calls: []nodes.FunctionCall{call}}, nil
}
