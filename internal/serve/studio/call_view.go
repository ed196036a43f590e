package studio

import (
	"fmt"
	"net/http"
	"time"

	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

type callView struct {
	trace
	ID      string `json:"id"`
	Version string `json:"version"`
	Ended   string `json:"ended"`
	// Turn counts the inputs so far. Going back to it finds the same question.
	Turn    int    `json:"turn"`
	ByModel bool   `json:"byModel"`
	Live    bool   `json:"live"`
	Saved   string `json:"saved,omitempty"`
	Origin  string `json:"origin,omitempty"`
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
	ID     int    `json:"id"`
	Name   string `json:"name"`
	OnLine bool   `json:"onLine"`
	// ReadsJSON says that the flow takes variables from the result.
	ReadsJSON  bool   `json:"readsJson"`
	Suggestion string `json:"suggestion"`
}

// show returns the call as it stands, and keeps that for those who only look.
func (s *studio) show(c *testCall) *callView {
	view := &callView{
		trace: c.trace, ID: c.id, Version: c.agent.Version, Ended: c.driver.Session.Ended(),
		Turn: len(c.moves), ByModel: c.model != nil, Live: c.tools != nil, Saved: c.saved, Origin: c.origin,
	}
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
			view.Tool.ReadsJSON = len(shapeOf(c.agent, effect.Call).Fields) > 0
			view.Tool.Suggestion = c.driver.Session.Redact(s.suggestResult(c.agent, effect.Call))
		}
	}
	c.shown.Store(view)
	return view
}

func (s *studio) showTestCall(_ http.ResponseWriter, r *http.Request) (any, error) {
	c, err := s.testCallOf(r)
	if err != nil {
		return nil, err
	}
	return c.shown.Load(), nil
}

type testCallSummary struct {
	ID    string    `json:"id"`
	Began time.Time `json:"began"`
	Node  string    `json:"node"`
	// Words are the caller's first.
	Words string `json:"words"`
	Ended string `json:"ended"`
	Saved string `json:"saved"`
}

// listTestCalls leaves out those in which the person has done nothing.
func (s *studio) listTestCalls(_ http.ResponseWriter, r *http.Request) (any, error) {
	summaries := []testCallSummary{}
	for _, c := range s.calls.of(tenantOf(r), r.PathValue("agent")) {
		view := c.shown.Load()
		summary := testCallSummary{ID: c.id, Began: c.began, Ended: view.Ended, Saved: view.Saved}
		answered := false
		for _, each := range view.Steps {
			answered = answered || each.Back != nil
			if each.Kind == interpreter.EventEntered {
				summary.Node = each.Node
			} else if each.Kind == interpreter.EventUser && summary.Words == "" {
				summary.Words = fmt.Sprintf("%.100s", each.Text)
			}
		}
		if answered {
			summaries = append(summaries, summary)
		}
	}
	return map[string]any{"calls": summaries}, nil
}
