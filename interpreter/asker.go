package interpreter

import (
	"cmp"
	"context"
	"reflect"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive/ahead"
	"github.com/callflow/callflow/nodes"
)

// A Lookahead lets calls start the model's next request before it has chosen an edge.
// That costs tokens. Share one among all calls of a model: it learns which ways they
// take, bounds their requests together, and pauses when the model's server refuses one.
type Lookahead struct{ budget *ahead.Budget }

// NewLookahead has each call follow its likeliest ways, up to 16 of them.
func NewLookahead(ways int) *Lookahead { return &Lookahead{ahead.NewBudget(ways)} }

// An Asker answers one session's [EffectAskModel] in fewer round trips: a request may
// also ask for the values that the next steps need, and a choice that changes nothing
// is not asked. A [Call] has its own; this is for hosts that step a session themselves.
type Asker struct{ asker *ahead.Asker }

// NewAsker takes nil for a lookahead, and then starts no request on a guess.
func NewAsker(lookahead *Lookahead) *Asker {
	if lookahead == nil {
		return &Asker{ahead.NewAsker(nil)}
	}
	return &Asker{ahead.NewAsker(lookahead.budget)}
}

// Ask is the model's Complete for the request that the session waits for. It reads the
// session until it returns: give it a [Session.Clone] if the session may move meanwhile.
func (a *Asker) Ask(ctx context.Context, model nodes.Model, s *Session, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	if s.state.Asking == nil {
		return nodes.ModelReply{}, ErrNotPending
	}
	return a.asker.Ask(ctx, model, point{s, request}, onText)
}

// Close cancels the requests that were started on a guess, and waits for them to end.
func (a *Asker) Close() { a.asker.Close() }

// A point is a session that waits for the model, as package ahead sees it.
type point struct {
	session *Session
	request *nodes.ModelRequest
}

func (p point) Flow() *graph.Graph { return p.session.flow }

func (p point) Request() *nodes.ModelRequest { return p.request }

func (p point) Instruction() string {
	s := p.session
	text := s.state.Place.Visit.Correction
	if line := s.instructionFor(s.state.Asking); line != nil {
		text = line.Text.Render(s.state.Vars.Shown) + text
	}
	return s.Redact(text)
}

func (p point) DependsOnStepsSince(earlier ahead.Point) bool {
	now, then := p.session, earlier.(point).session
	if now.flow.Prompt.Render(now.state.Vars.Shown) != then.flow.Prompt.Render(then.state.Vars.Shown) {
		return true
	}
	unchanged := now.Clone()
	unchanged.state.Vars.Collected = then.state.Vars.Collected
	return !reflect.DeepEqual(unchanged.askEffect().Request, p.request)
}

func (p point) After(reply nodes.ModelReply) (outcome ahead.Outcome) {
	clone := p.session.Clone()
	out, _ := clone.Step(Input{Kind: InputModel, ID: clone.state.Asking.ID, Reply: reply}) // a refused input leads nowhere
	for _, event := range out.Events {
		if event.Edge != nil {
			outcome.Move = cmp.Or(outcome.Move, event.Edge.Key)
		} else if event.Kind == EventToolCall {
			outcome.Move = cmp.Or(outcome.Move, event.Name)
		}
	}
	for _, effect := range out.Effects {
		outcome.Spoke = outcome.Spoke || effect.Kind == EffectSay
		outcome.StartedTool = outcome.StartedTool || effect.Kind == EffectCallTool
		if effect.Kind == EffectAskModel {
			outcome.Next = point{clone, effect.Request}
		}
	}
	return outcome
}
