package studio

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/ledger"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
)

// A drawingCache spares a live call, which the page asks for each second, from being drawn each time.
type drawingCache = lru.Cache[*flow.Flow, *drawing]

func newDrawingCache() *drawingCache {
	cache, _ := lru.New[*flow.Flow, *drawing](16) // the size is valid
	return cache
}

// A pastCall is a real call as the page steps through it.
type pastCall struct {
	trace
	*ledger.Digest
	Analysis *interpreter.Analysis `json:"analysis,omitempty"`
	// Final says that there is no need to ask for it again.
	Final bool   `json:"final"`
	Note  string `json:"note,omitempty"`
	// Ran is the flow that the steps are on, where that is drawn otherwise than the file is now.
	Ran *drawing `json:"ran,omitempty"`
	// Said is the whole of a log that the flow cannot follow.
	Said []step `json:"said,omitempty"`
}

func (s *studio) findCall(r *http.Request) (*agents.Agent, *ledger.Call, *ledger.Digest, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, nil, nil, err
	}
	call, digest, err := s.indexOf(r, agent).Find(r.Context(), r.PathValue("id"), r.URL.Query().Get("started"))
	if errors.Is(err, ledger.ErrNoCall) {
		err = notFound("this agent has no call %.200q", r.PathValue("id"))
	}
	return agent, call, digest, err
}

func (s *studio) showCall(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, call, digest, err := s.findCall(r)
	if err != nil {
		return nil, err
	}
	view := s.pastCallOf(r.Context(), agent, call)
	view.Digest = digest
	return view, nil
}

func (s *studio) pastCallOf(ctx context.Context, agent *agents.Agent, call *ledger.Call) pastCall {
	view := pastCall{trace: traceOf(call.Record), Analysis: call.Analysis, Final: call.Final, Note: call.Note}
	switch {
	case call.Damage != nil:
		view.Note = fmt.Sprintf("The call cannot be read: %v.", call.Damage)
	case call.Log != nil && call.Note != "":
		view.Said = spokenIn(call.Log.Transcript())
	case call.Log == nil && call.Record != nil:
		view.Ran = s.drawingIfOther(agent, call.Record.Flow)
		if agent.Broken {
			break
		}
		if replay := call.Replay(ctx, agent.Flow); replay != nil && replay.Divergence != nil {
			view.Note = "The flow as it is now would go another way " + replay.Divergence.Place() + "."
		}
	}
	return view
}

func traceOf(call *record.Record) trace {
	if call == nil {
		return newTrace(nil, interpreter.Options{})
	}
	t := newTrace(call.Flow, call.Options)
	for i, each := range call.Steps {
		if each.Input.At.IsZero() {
			t.add(each.Events)
			continue
		}
		var took time.Duration
		if answered := each.Input.ID != 0; answered && i > 0 && !call.Steps[i-1].Input.At.IsZero() {
			took = max(0, each.Input.At.Sub(call.Steps[i-1].Input.At))
		}
		t.addTimed(each.Events, took)
	}
	return t
}

func spokenIn(transcript []interpreter.Entry) (lines []step) {
	for _, entry := range transcript {
		if kind := interpreter.EventKind(entry.Role); kind == interpreter.EventUser || kind == interpreter.EventAgent {
			lines = append(lines, step{Event: interpreter.Event{Kind: kind, Text: entry.Content}})
		}
	}
	return lines
}

// drawingIfOther returns nil for a flow whose nodes have at most been moved since.
func (s *studio) drawingIfOther(agent *agents.Agent, ran *flow.Flow) *drawing {
	then := s.drawingOf(agent, ran)
	if agent.Broken {
		return then
	}
	now := s.drawingOf(agent, agent.Flow)
	sameNode := func(a, b nodeView) bool {
		a.Position, a.Path = b.Position, b.Path
		return reflect.DeepEqual(a, b)
	}
	if slices.EqualFunc(then.Nodes, now.Nodes, sameNode) && reflect.DeepEqual(then.Edges, now.Edges) {
		return nil
	}
	return then
}

func (s *studio) drawingOf(agent *agents.Agent, f *flow.Flow) *drawing {
	if drawn, kept := s.drawings.Get(f); kept {
		return drawn
	}
	g := graph.Of(f)
	version := &snapshot{agent: agent, files: g.Files, main: filepath.Base(g.File), flow: f}
	drawn := &drawing{Nodes: []nodeView{}, Edges: []edgeView{}}
	if m := newMask(version, s.Variables); m != nil {
		drawn.draw(version, m)
	}
	s.drawings.Add(f, drawn)
	return drawn
}

// savePastCall writes a scenario of the flow as it is now, which stops where that parts from the call.
func (s *studio) savePastCall(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, call, _, err := s.findCall(r)
	if err != nil {
		return nil, err
	}
	if agent.Broken {
		return nil, refused("the flow has errors, so it cannot have a new scenario")
	}
	replay := call.Replay(r.Context(), agent.Flow)
	if replay == nil || call.Record == nil {
		return nil, refused("the call cannot be replayed, so it cannot become a scenario")
	}
	var difference string
	file, err := s.createScenario(agent, scenarioName{suggested: call.ID}, func(path string) (err error) {
		difference, err = call.Record.Save(r.Context(), path, replay, agent.Flow)
		return err
	})
	if err != nil {
		return nil, err
	}
	saved := map[string]string{"file": file, "difference": difference}
	if replay.Divergence != nil {
		saved["note"] = "It stops where the flow parts from the call, " + replay.Divergence.Place() + "."
	}
	return saved, nil
}
