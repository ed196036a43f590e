package utterance

import (
	"context"
	"slices"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A nearMiss leaves a call at a choice: the caller says something close to an edge's condition, and the model takes no edge.
type nearMiss struct {
	edge *graph.Edge
	call *call
	// words and choice are indexes of the call's steps.
	words, choice int
	cue           *cue
}

// nearMissesOf takes, for each edge, the call that comes to it soonest.
func nearMissesOf(f *flow.Flow, calls []*call) (misses []*nearMiss) {
	soonest := map[string]*nearMiss{}
	for _, c := range calls {
		for _, t := range c.turns {
			for _, s := range c.steps[t.first:t.end] {
				miss := t.nearMiss(c, s)
				if miss == nil {
					continue
				}
				if key := s.edge().Key; soonest[key] == nil || miss.choice < soonest[key].choice {
					soonest[key] = miss
				}
			}
		}
	}
	for _, edge := range analysis.PartsOf(f).Edges {
		if miss := soonest[edge.Key]; miss != nil && edge.Prompt != nil {
			miss.edge = edge
			misses = append(misses, miss)
		}
	}
	return misses
}

// nearMiss returns nil unless the step takes an edge that was on offer when the
// model had only the words to go by, and no result or extraction.
func (t *turn) nearMiss(c *call, taking step) *nearMiss {
	chosen := taking.chosen()
	if len(chosen) != 1 || chosen[0].Tool != "" || taking.edge() == nil {
		return nil
	}
	for i := t.first + 1; i < t.end && len(c.steps[i].offer()) > 0; i++ {
		offered := slices.ContainsFunc(c.steps[i].offer(), func(function nodes.Function) bool { return function.Name == chosen[0].Name })
		if !offered || c.steps[i].node != taking.node {
			continue
		}
		declining := c.steps[i]
		declining.input.Reply = nodes.ModelReply{}
		missing := c.cueOf(append(slices.Clone(c.steps[t.first:i]), declining))
		missing.misses = conditionOf(chosen[0])
		missing.title = "a near miss of (" + label.For(c.flow).Short(missing.misses) + ")"
		return &nearMiss{call: c, words: t.first, choice: i, cue: missing}
	}
	return nil
}

func (r *rewriter) scriptNearMiss(ctx context.Context, miss *nearMiss) (test analysis.Test, scripted bool) {
	said := r.Book.find(miss.cue)
	if said == nil || ctx.Err() != nil {
		return test, false
	}
	steps, err := miss.play(ctx, said.says)
	if err != nil {
		r.notes[miss.cue.key()] = takesAnotherPath
		return test, false
	}
	script, err := miss.call.scenarioOf(steps)
	if err == nil {
		name, _ := analysis.TitleOf(graph.Of(r.flow), miss.edge)
		script.Description = "The last words come close to this condition, and must not meet it: " + label.For(r.flow).Edge(miss.edge)
		// It is what a script does anyway, but here it is the point.
		if last := &script.Turns[len(script.Turns)-1]; len(last.Steps) == 0 {
			last.Steps = []scenario.Step{{Go: "(none)"}}
		}
		test, err = analysis.NewTest(ctx, r.flow, "near-miss-"+name, script, eventsOf(steps))
	}
	r.settle(err, miss.cue)
	return test, err == nil
}

// play follows the call up to the choice, takes no edge, and lets the agent finish speaking.
func (miss *nearMiss) play(ctx context.Context, words string) (played []step, err error) {
	steps := slices.Clone(miss.call.steps[:miss.choice+1])
	steps[miss.words].input.Text = words
	choice := &steps[miss.choice]
	choice.input.Reply = nomodel.Reply(choice.answers.Request)
	driver := miss.call.newDriver(&played)
	if err := send(driver, steps); err != nil {
		return nil, err
	}
	driver.Clock = func() time.Time { return choice.input.At }
	driver.Answer = func(_ context.Context, effect interpreter.Effect) (interpreter.Input, error) {
		if effect.Request == nil || !effect.Request.Purpose.Speaks() {
			return interpreter.Input{}, drive.ErrLater
		}
		return interpreter.Input{Reply: nomodel.Reply(effect.Request)}, nil
	}
	err = driver.Run(ctx)
	return played, err
}
