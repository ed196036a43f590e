package studio

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

func (s *studio) testCallRoutes() routes {
	return routes{
		"POST /studio/api/agents/{agent}/calls":  s.startCall,
		"POST /studio/api/calls/{call}/inputs":   s.withCall(s.giveInput),
		"POST /studio/api/calls/{call}/advance":  s.withCall(s.advanceCall),
		"POST /studio/api/calls/{call}/rewind":   s.withCall(s.rewindCall),
		"POST /studio/api/calls/{call}/scenario": s.withCall(s.saveScenario),
	}
}

type callView struct {
	trace
	ID      string `json:"id"`
	Version string `json:"version"`
	Ended   string `json:"ended"`
	// Busy asks the page to advance the call, so that it sees each step as it comes.
	Busy   bool            `json:"busy"`
	Caller *callerQuestion `json:"caller,omitempty"`
	Model  *modelQuestion  `json:"model,omitempty"`
	Tool   *toolQuestion   `json:"tool,omitempty"`
}

type modelQuestion struct {
	ID      int              `json:"id"`
	Purpose nodes.Purpose    `json:"purpose"`
	StandIn string           `json:"standIn"`
	Choices []nodes.Function `json:"choices"`
}

type toolQuestion struct {
	ID         int    `json:"id"`
	Name       string `json:"name"`
	OnLine     bool   `json:"onLine"`
	Suggestion string `json:"suggestion"`
}

func (s *studio) viewOf(c *testCall) callView {
	view := callView{trace: c.trace, ID: c.id, Version: c.agent.Version, Ended: c.driver.Session.Ended()}
	switch effect, forPerson := c.waiting(); {
	case effect == nil && !c.silent:
		if view.Ended == "" {
			view.Caller = c.callerQuestion()
		}
	case !forPerson:
		view.Busy = true
	case effect.Request != nil:
		view.Model = &modelQuestion{effect.ID, effect.Request.Purpose, effect.Request.StandIn, effect.Request.Functions}
	default:
		view.Tool = &toolQuestion{ID: effect.ID, Name: effect.Call.Name, OnLine: effect.Call.Kind.OnLine()}
		if !view.Tool.OnLine {
			view.Tool.Suggestion = c.driver.Session.Redact(s.suggestResult(c.agent, effect.Call))
		}
	}
	return view
}

func (s *studio) startCall(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		Model     bool              `json:"model"`
		Live      bool              `json:"live"`
		Variables map[string]string `json:"variables"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	agent, err := s.agentOf(r)
	switch {
	case err != nil:
		return nil, err
	case agent.Broken:
		return nil, refused("the flow has errors, so it cannot take a call")
	case request.Model && s.Model == nil:
		return nil, refused("the server has no model; start it with --model")
	}
	c := &testCall{id: rand.Text(), agent: agent, options: interpreter.Options{CallID: testCallID, Variables: map[string]string{}}}
	c.began = time.Now().Truncate(time.Second)
	maps.Copy(c.options.Variables, request.Variables)
	maps.Copy(c.options.Variables, s.Variables) // the operator's win
	if err := c.replay(nil); err != nil {
		return nil, err
	}
	if err := c.play(interpreter.Input{Kind: interpreter.InputStart}, 0, false); err != nil {
		return nil, err
	}
	if request.Model {
		c.model = s.Model
		c.lookahead = s.Lookahead
	}
	if request.Live {
		c.tools = s.Variables.Confine(s.Tools, agent.Flow).Open(nil)
	}
	s.calls.add(c)
	return s.viewOf(c), nil
}

func (s *studio) withCall(handle func(http.ResponseWriter, *http.Request, *testCall) (any, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) (any, error) {
		c := s.calls.get(r.PathValue("call"))
		if c == nil {
			return nil, notFound("the server no longer has this test call; start a new one")
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		return handle(w, r, c)
	}
}

func (s *studio) advanceCall(_ http.ResponseWriter, r *http.Request, c *testCall) (any, error) {
	if err := c.advance(r.Context()); err != nil {
		return nil, err
	}
	return s.viewOf(c), nil
}

// giveInput takes what the person does as the caller, the model or a tool.
func (s *studio) giveInput(w http.ResponseWriter, r *http.Request, c *testCall) (any, error) {
	var given struct {
		Kind      string `json:"kind"`
		ID        int    `json:"id"`
		Text      string `json:"text"`
		Call      string `json:"call"`
		Arguments string `json:"arguments"`
		// CutIn goes with words or keys.
		CutIn bool `json:"cutIn"`
	}
	if err := api.Read(w, r, &given); err != nil {
		return nil, err
	}
	input := interpreter.Input{Kind: interpreter.InputKind(given.Kind), ID: given.ID}
	switch given.Kind {
	case "user", "keypad":
		input.Text = given.Text
		input.Complete = given.Kind == "keypad"
	case "silence", "long_silence":
		input = c.silence()
	case "voicemail", "hang_up":
	case "model":
		input.Reply = nodes.ModelReply{Text: given.Text, Unchecked: true}
		if given.Call != "" {
			input.Reply.Calls = []nodes.FunctionCall{{Name: given.Call, Arguments: given.Arguments}}
		}
	case "result", "error":
		input.Kind = interpreter.InputTool
		input.Result = nodes.ToolResult{Text: compact(given.Text), IsError: given.Kind == "error"}
	case "failure":
		input.Kind = interpreter.InputTool
		input.Result.Failure = cmp.Or(given.Text, "no answer")
	default:
		return nil, api.Invalid("unknown kind of input %.100q", given.Kind)
	}
	var err error
	if given.CutIn && input.Text != "" {
		err = c.cutIn(input)
	} else {
		c.silent = given.Kind == "long_silence" && c.driver.Session.Ended() == ""
		err = c.play(input, 0, true)
	}
	if err != nil {
		return nil, err
	}
	return s.viewOf(c), nil
}

// compact takes out the indentation that the page gives JSON.
func compact(text string) string {
	if value, err := document.ParseJSON([]byte(text)); err == nil && value.Kind >= document.List {
		return value.String()
	}
	return text
}

func (s *studio) rewindCall(w http.ResponseWriter, r *http.Request, c *testCall) (any, error) {
	var request struct {
		To int `json:"to"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	// Only to before a person's move: a live tool must not run again unasked.
	if request.To < 0 || request.To >= len(c.moves) || !c.moves[request.To].byPerson {
		return nil, api.Invalid("the call has no turn at %d to go back to", request.To)
	}
	if err := c.replay(c.moves[:request.To]); err != nil {
		return nil, err
	}
	return s.viewOf(c), nil
}
