package studio

import (
	"crypto/rand"
	"maps"
	"net/http"
	"time"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

func (s *studio) testCallRoutes() routes {
	return routes{
		"GET /studio/api/agents/{agent}/test-calls":      s.listTestCalls,
		"POST /studio/api/agents/{agent}/calls":          s.startCall,
		"POST /studio/api/agents/{agent}/scenarios/call": s.openAsCall,
		"GET /studio/api/calls/{call}":                   s.showTestCall,
		"POST /studio/api/calls/{call}/inputs":           s.interrupting(s.giveInput),
		"POST /studio/api/calls/{call}/advance":          s.withCall(s.advanceCall),
		"POST /studio/api/calls/{call}/rewind":           s.interrupting(s.rewindCall),
		"POST /studio/api/calls/{call}/scenario":         s.withCall(s.saveScenario),
	}
}

var errNoModel = refused("the server has no model; start it with --model")

func (s *studio) runnableOf(r *http.Request) (*agents.Agent, error) {
	agent, err := s.agentOf(r)
	if err == nil && agent.Broken {
		return nil, refused("the flow has errors, so it cannot take a call")
	}
	return agent, err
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
	agent, err := s.runnableOf(r)
	if err != nil {
		return nil, err
	}
	if request.Model && s.Model == nil {
		return nil, errNoModel
	}
	c := newTestCall(r, agent, interpreter.Options{CallID: testCallID, Variables: map[string]string{}})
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
	return s.keep(c), nil
}

// openAsCall holds a scenario again as far as it goes, for the person to take over.
func (s *studio) openAsCall(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		File string `json:"file"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	agent, err := s.runnableOf(r)
	if err != nil {
		return nil, err
	}
	path, err := s.scenarioAt(agent, request.File)
	if err != nil {
		return nil, err
	}
	script, err := scenario.Load(path)
	if err != nil {
		return nil, refused("%s", s.shownText(err.Error()))
	}
	played := scenario.Play(r.Context(), agent.Flow, script, scenario.Options{})
	if len(played.Inputs) == 0 || len(played.Inputs) > maxInputs {
		return nil, refused("a test call needs a scenario that starts, and has up to %d steps", maxInputs)
	}
	c := newTestCall(r, agent, played.Options)
	c.origin = request.File
	if err := c.takeOver(played); err != nil {
		return nil, err
	}
	return s.keep(c), nil
}

func newTestCall(r *http.Request, agent *agents.Agent, options interpreter.Options) *testCall {
	return &testCall{id: rand.Text(), tenant: tenantOf(r), agent: agent, options: options, began: time.Now().Truncate(time.Second)}
}

func (s *studio) keep(c *testCall) *callView {
	view := s.show(c)
	s.calls.add(c)
	return view
}

func (s *studio) testCallOf(r *http.Request) (*testCall, error) {
	if c := s.calls.get(tenantOf(r), r.PathValue("call")); c != nil {
		return c, nil
	}
	return nil, notFound("the server no longer has this test call; start a new one")
}

type testCallHandler func(http.ResponseWriter, *http.Request, *testCall) (any, error)

func (s *studio) withCall(handle testCallHandler) handler {
	return func(w http.ResponseWriter, r *http.Request) (any, error) {
		c, err := s.testCallOf(r)
		if err != nil {
			return nil, err
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		return handle(w, r, c)
	}
}

// interrupting is withCall that does not wait for the model.
func (s *studio) interrupting(handle testCallHandler) handler {
	return func(w http.ResponseWriter, r *http.Request) (any, error) {
		if c, err := s.testCallOf(r); err == nil {
			c.precedence.claim()
			defer c.precedence.release()
		}
		return s.withCall(handle)(w, r)
	}
}

func (s *studio) advanceCall(_ http.ResponseWriter, r *http.Request, c *testCall) (any, error) {
	if err := c.advance(r.Context()); err != nil {
		return nil, err
	}
	return s.show(c), nil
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
	return s.show(c), nil
}
