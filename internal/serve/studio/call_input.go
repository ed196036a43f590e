package studio

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A givenInput is what the person does as the caller, the model or a tool.
type givenInput struct {
	Kind      string `json:"kind"`
	ID        int    `json:"id"`
	Text      string `json:"text"`
	Call      string `json:"call"`
	Arguments string `json:"arguments"`
	// CutIn goes with words or keys.
	CutIn bool `json:"cutIn"`
}

func (s *studio) giveInput(w http.ResponseWriter, r *http.Request, c *testCall) (any, error) {
	var given givenInput
	if err := api.Read(w, r, &given); err != nil {
		return nil, err
	}
	input, err := c.inputOf(given)
	switch {
	case err != nil:
	case c.hungUp() && input.Kind != interpreter.InputHangUp:
		err = refused("%v", interpreter.ErrEnded)
	case given.CutIn && input.Text != "":
		err = c.cutIn(input)
	default:
		c.silent = given.Kind == "long_silence" && c.driver.Session.Ended() == ""
		err = c.play(input, 0, true)
	}
	if err != nil {
		return nil, err
	}
	return s.show(c), nil
}

func (c *testCall) inputOf(given givenInput) (input interpreter.Input, err error) {
	input = interpreter.Input{Kind: interpreter.InputKind(given.Kind), ID: given.ID}
	switch given.Kind {
	case "user", "keypad":
		input.Text = given.Text
		input.Complete = given.Kind == "keypad"
	case "silence", "long_silence":
		input = c.silence()
	case "voicemail", "hang_up":
	case "model":
		input.Reply.Text = given.Text
		if given.Call != "" {
			call := nodes.FunctionCall{Name: given.Call, Arguments: given.Arguments}
			input.Reply.Calls = []nodes.FunctionCall{call}
			err = checkCall(drive.Find(c.driver.Waiting(), given.ID).Request, call)
		}
	case "result", "error":
		input.Kind = interpreter.InputTool
		input.Result = nodes.ToolResult{Text: compact(given.Text), IsError: given.Kind == "error"}
	case "failure":
		input.Kind = interpreter.InputTool
		input.Result.Failure = cmp.Or(given.Text, "no answer")
	default:
		err = api.Invalid("unknown kind of input %.100q", given.Kind)
	}
	return input, err
}

// checkCall refuses what the session would send back to a model, while the person can still mend it.
func checkCall(request *nodes.ModelRequest, call nodes.FunctionCall) error {
	if request == nil {
		return refused("this question has been answered already")
	}
	index := slices.IndexFunc(request.Functions, func(offered nodes.Function) bool { return offered.Name == call.Name })
	if index < 0 {
		return refused("%.100q is not on offer", call.Name)
	}
	arguments, err := document.ParseJSON([]byte(cmp.Or(call.Arguments, "{}")))
	if err != nil || arguments.Kind != document.Map {
		return refused("the arguments are not a JSON object")
	}
	function := request.Functions[index]
	if function.Kind == nodes.FunctionExtract { // a caller need not have given every value
		return nil
	}
	if err := schema.Validate(function.Parameters, schema.Fit(function.Parameters, arguments), false); err != nil {
		return refused("the arguments do not fit: %v", err)
	}
	return nil
}

// compact takes out the indentation that the page gives JSON.
func compact(text string) string {
	if value, err := document.ParseJSON([]byte(text)); err == nil && value.Kind >= document.List {
		return value.String()
	}
	return text
}
