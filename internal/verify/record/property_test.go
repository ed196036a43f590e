package record_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	_ "github.com/callflow/callflow/internal/testkit/seedtest"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const walkSecret = "s3cr3t/va lue"

// randomInput plays caller, model and tools, which all but the caller echo the secret.
func randomInput(t *rapid.T, session *interpreter.Session) interpreter.Input {
	pending := session.Pending()
	if len(pending) == 0 || rapid.IntRange(0, 5).Draw(t, "cut in") == 5 {
		return rapid.SampledFrom([]interpreter.Input{
			{Kind: interpreter.InputUser, Text: "yes"}, {Kind: interpreter.InputUser, Text: "no", Replace: true},
			{Kind: interpreter.InputInterrupted, Text: "I"}, {Kind: interpreter.InputSilence, Duration: 11 * time.Second},
			{Kind: interpreter.InputKeypad, Text: "1"}, {Kind: interpreter.InputSpeaking},
		}).Draw(t, "caller")
	}
	effect := rapid.SampledFrom(pending).Draw(t, "effect")
	if effect.Call != nil {
		return interpreter.Input{Kind: interpreter.InputTool, ID: effect.ID, Result: rapid.SampledFrom([]nodes.ToolResult{
			{Text: `{"total": 120, "auth": "` + walkSecret + `"}`}, {Text: "no: " + walkSecret, IsError: true}, {Failure: "s3cr3t%2Fva+lue"}, {},
		}).Draw(t, "result")}
	}
	in := interpreter.Input{Kind: interpreter.InputModel, ID: effect.ID, Reply: nodes.ModelReply{Unchecked: true}}
	functions := effect.Request.Functions
	if choice := rapid.IntRange(0, len(functions)).Draw(t, "choice"); choice < len(functions) {
		in.Reply.Calls = []nodes.FunctionCall{{Name: functions[choice].Name, Arguments: `{"order": "` + walkSecret + `"}`}}
	} else {
		in.Reply.Text = "I know " + walkSecret
	}
	return in
}

func checkRandomCalls(t *testing.T, flows []*flow.Flow) {
	rapid.Check(t, func(t *rapid.T) {
		f := flows[rapid.IntRange(0, len(flows)-1).Draw(t, "flow")]
		c := dialWith(t, f, interpreter.Options{Variables: map[string]string{"shop_token": walkSecret}})
		for i := 0; i < 30 && c.session.Ended() == ""; i++ {
			c.step(randomInput(t, c.session))
		}
		for _, secret := range append([]string{"s3cr3t"}, graph.Of(f).Declared.Credentials...) {
			if len(secret) > 3 && strings.Contains(c.file.String(), secret) {
				t.Fatalf("the record of %s holds %q", graph.Of(f).File, secret)
			}
		}
		c.wantSameReplay()
	})
}

func TestRandomCallsReplayTheSame(t *testing.T) {
	checkRandomCalls(t, []*flow.Flow{parse(t, orders), parse(t, login)})
}

func TestRandomCallsOfRealFlowsReplayTheSame(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/corpus/*.json")
	var flows []*flow.Flow
	for _, path := range paths {
		if f, err := flow.Load(path); err == nil {
			flows = append(flows, f)
		}
	}
	if len(flows) == 0 && os.Getenv("CI") == "" {
		t.Skip("there is no ../shared/corpus")
	} else if len(flows) == 0 {
		t.Fatal("there is no ../shared/corpus")
	}
	checkRandomCalls(t, flows)
}
