package drive_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

func start(t *testing.T, source string) (driver *drive.Driver, inputs *[]string) {
	f, err := flow.Parse("flow.yaml", []byte(source))
	testkit.Must(t, err)
	session, err := interpreter.NewSession(f, interpreter.Options{})
	testkit.Must(t, err)
	inputs = &[]string{}
	return &drive.Driver{
		Session: session,
		Clock:   func() time.Time { return time.Unix(1, 0) },
		Answer: func(ctx context.Context, effect interpreter.Effect) (interpreter.Input, error) {
			if effect.Request != nil {
				return driver.Ask(ctx, nomodel.Model{}, effect.Request), nil
			}
			return interpreter.Input{Result: nodes.ToolResult{Text: effect.Call.Name}}, nil
		},
		Observe: func(in interpreter.Input, _ interpreter.Output) {
			*inputs = append(*inputs, strings.TrimSpace(fmt.Sprintf("%ds %s %s%s", in.At.Unix(), in.Kind, in.Reply.Text, in.Result.Text)))
		},
	}, inputs
}

var begin = interpreter.Input{Kind: interpreter.InputStart}

func TestTheModelGoesBeforeListingsAndListingsBeforeResults(t *testing.T) {
	driver, inputs := start(t, `
mcps: [{id: shop, url: "https://mcp.example.com/mcp"}]
nodes:
  - {id: log, type: mcp, mcp_id: shop, mcp_tool_name: log, arguments: {}, prompt: Wait., wait_for_result: false, next: get}
  - {id: get, type: mcp, mcp_id: shop, mcp_tool_name: get, next: bye}
  - {id: bye, type: end}
`)
	testkit.Must(t, driver.Play(t.Context(), begin))
	testkit.Equal(t, *inputs, []string{"1s start", "1s model [log]", "1s tool get", "1s model", "1s tool log", "1s tool get"})
}

func TestASilenceIsCutWhereTheSessionActsOnIt(t *testing.T) {
	driver, inputs := start(t, "{end_call_after_silence_ms: 25000, nodes: [{id: ask, say: Hello.}]}")
	testkit.Must(t, driver.Play(t.Context(), begin))
	testkit.Must(t, driver.Play(t.Context(), interpreter.Input{Kind: interpreter.InputSilence, Duration: time.Hour}))
	testkit.Equal(t, *inputs, []string{"1s start", "11s silence", "11s model Hello.", "26s silence"})
	testkit.Equal(t, driver.Session.Ended(), nodes.EndedByInactivity)
}

func TestARequestThatWaitsKeepsItsWords(t *testing.T) {
	driver, _ := start(t, `{default_dynamic_variables: {name: Ada}, nodes: [{id: ask, prompt: "Greet {{name}}."}]}`)
	driver.Answer = func(context.Context, interpreter.Effect) (interpreter.Input, error) {
		return interpreter.Input{}, drive.ErrLater
	}
	testkit.Must(t, driver.Play(t.Context(), begin))
	testkit.Must(t, driver.Play(t.Context(), interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{"name": "Bo"}}))
	testkit.Equal(t, drive.Request(driver.Waiting()).StandIn, "[ask name=Ada]")
}
