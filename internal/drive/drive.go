// Package drive is the one synchronous loop round a session: give it an input,
// then answer what it waits for, one effect at a time. Scenarios, replays, chat,
// the studio and the search all go through it, so they answer in the same order.
package drive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// ErrLater is what Answer returns for an effect that must stay open for now.
var ErrLater = errors.New("the effect is answered later")

// A Driver steps one session. It is not safe for concurrent use.
type Driver struct {
	Session *interpreter.Session
	// Answer gives the Reply, Failure or Result for an effect. Only Run and Play need it.
	Answer func(ctx context.Context, effect interpreter.Effect) (interpreter.Input, error)
	// Observe, if set, sees each input that the session took, with its output.
	Observe func(in interpreter.Input, out interpreter.Output)
	// Clock tells the time of the inputs that have none. Without it no time passes.
	Clock func() time.Time
	// Lookahead, if set, lets Ask start requests on a guess. The driver must then be closed.
	Lookahead *interpreter.Lookahead

	asker   *interpreter.Asker
	skipped time.Duration
	// asked is the latest model request, as it was made.
	asked interpreter.Effect
}

// Switch goes on with another session, at the same time of day.
func (d *Driver) Switch(session *interpreter.Session) {
	d.Close()
	d.Session = session
	d.asker, d.asked = nil, interpreter.Effect{}
}

// Now returns the clock's time, and all that has been skipped.
func (d *Driver) Now() time.Time {
	if d.Clock == nil {
		return time.Time{}
	}
	return d.Clock().Add(d.skipped)
}

// Skip lets time pass without waiting for it.
func (d *Driver) Skip(duration time.Duration) { d.skipped += duration }

// Step gives the session one input, and answers nothing.
func (d *Driver) Step(in interpreter.Input) (interpreter.Output, error) {
	if in.At.IsZero() {
		in.At = d.Now()
	}
	out, err := d.Session.Step(in)
	if err != nil {
		return out, err
	}
	for _, effect := range out.Effects {
		if effect.Kind == interpreter.EffectAskModel {
			d.asked = effect
		}
	}
	if d.Observe != nil {
		d.Observe(in, out)
	}
	return out, nil
}

// Waiting returns what the session waits for, in the order to answer it.
func (d *Driver) Waiting() []interpreter.Effect {
	waiting := InOrder(d.Session.Pending())
	// Pending words a request anew, but a live model has had it since it was made.
	if len(waiting) > 0 && waiting[0].ID == d.asked.ID {
		waiting[0] = d.asked
	}
	return waiting
}

// InOrder sorts pending effects. The model goes first, as a filler is heard before
// the result that it covers. Listings and searches come next: they
// must not change the order of the results, which come last.
func InOrder(pending []interpreter.Effect) []interpreter.Effect {
	rank := func(effect interpreter.Effect) int {
		switch {
		case effect.Request != nil:
			return 0
		case effect.Call.ReadsOnly():
			return 1
		default:
			return 2
		}
	}
	slices.SortStableFunc(pending, func(a, b interpreter.Effect) int { return rank(a) - rank(b) })
	return pending
}

// Run answers the session until it needs the caller, or all that is open is left for later.
func (d *Driver) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		in, err := d.nextAnswer(ctx)
		if errors.Is(err, ErrLater) {
			return nil
		}
		if err != nil {
			return err
		}
		if _, err := d.Step(in); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (d *Driver) nextAnswer(ctx context.Context) (interpreter.Input, error) {
	for _, effect := range d.Waiting() {
		if in, err := d.Answer(ctx, effect); !errors.Is(err, ErrLater) {
			return To(effect, in), err
		}
	}
	return interpreter.Input{}, ErrLater
}

// Play is Step and then Run. A silence passes in the pieces that a live call's timer would cut.
func (d *Driver) Play(ctx context.Context, in interpreter.Input) error {
	left := in.Duration
	for {
		if in.Kind == interpreter.InputSilence {
			in.Duration = min(left, cmp.Or(d.Session.Patience(), left))
			left -= in.Duration
			d.Skip(in.Duration)
		}
		if _, err := d.Step(in); err != nil {
			return err
		}
		if err := d.Run(ctx); err != nil || in.Kind != interpreter.InputSilence || left == 0 || d.Session.Ended() != "" {
			return err
		}
	}
}

// To addresses an answer to its effect.
func To(effect interpreter.Effect, answer interpreter.Input) interpreter.Input {
	answer.ID = effect.ID
	answer.Kind = interpreter.InputTool
	if effect.Request != nil {
		answer.Kind = interpreter.InputModel
	}
	return answer
}

// Ask returns a model's reply to the request that the session waits for, or its failure, for [To].
// It asks as a live call does.
func (d *Driver) Ask(ctx context.Context, model nodes.Model, request *nodes.ModelRequest) interpreter.Input {
	if d.asker == nil {
		d.asker = interpreter.NewAsker(d.Lookahead)
	}
	reply, err := d.asker.Ask(ctx, model, d.Session, request, nil)
	if err != nil {
		return interpreter.Input{Reply: reply, Failure: cmp.Or(err.Error(), "no reason given")}
	}
	return interpreter.Input{Reply: reply}
}

// Close cancels the requests that were started on a guess.
func (d *Driver) Close() {
	if d.asker != nil {
		d.asker.Close()
	}
}

// Find returns the effect with this ID, or a zero one.
func Find(effects []interpreter.Effect, id int) interpreter.Effect {
	for _, effect := range effects {
		if effect.ID == id {
			return effect
		}
	}
	return interpreter.Effect{}
}

// Request returns the model request among effects that are in order, or nil.
func Request(waiting []interpreter.Effect) *nodes.ModelRequest {
	if len(waiting) == 0 {
		return nil
	}
	return waiting[0].Request
}

// SwapTarget returns the id of the agent that a swap asks for.
func SwapTarget(swap *nodes.ToolCall) string {
	arguments, _ := document.ParseJSON(swap.Arguments) // the session wrote them
	return arguments.Get("agent_id").String()
}

// MaxSwaps is how often agents may hand a call on between two turns of the caller.
const MaxSwaps = 8

// ErrSwapLoop is for the swap after those.
var ErrSwapLoop = fmt.Errorf("the agents have swapped %d times without waiting for the caller", MaxSwaps)
