package analysis

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/adapter/sandbox"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/verify/search"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// mostSuspects bounds the calls that are tried for one rule, each of which runs code.
const mostSuspects = 8

// decide looks for a call that breaks a rule. The search lets code return anything, so a
// call that rests on that counts only if the code, when it runs, does break the rule.
func (c *checker) decide(ctx context.Context, r *rule) search.Answer {
	var refuted []*search.Step
	var doubt search.Answer
	for range mostSuspects {
		c.space.Renew()
		watch := avoiding(refuted, r.breach(c.space))
		answer := c.space.Decide(search.Question{Goals: []int{0}, Watch: watch, Shortest: true})[0]
		switch {
		case answer.Walk == nil && refuted != nil:
			return doubt
		case answer.Walk == nil || len(answer.Walk.Assumed) == 0:
			return answer
		}
		if confirmed := c.runCode(ctx, answer.Walk); confirmed != nil && c.breaks(confirmed, r) {
			return search.Answer{Walk: confirmed}
		}
		if refuted == nil {
			doubt.Undecided = assumption(answer.Walk)
		}
		refuted = append(refuted, answer.Walk.Assumed...)
	}
	return doubt
}

// avoiding gives a call up where a piece of code has one of the outcomes.
func avoiding(outcomes []*search.Step, watch search.Watch) search.Watch {
	return func(memory int, step *search.Step, hit func(int, ...search.Guard)) int {
		same := func(outcome *search.Step) bool { return outcome.Tool == step.Tool && outcome.Failed == step.Failed }
		if slices.ContainsFunc(outcomes, same) {
			return -1
		}
		return watch(memory, step, hit)
	}
}

// runCode makes a call again with what its code really gives. It returns nil if the call then goes another way.
func (c *checker) runCode(ctx context.Context, walk *search.Walk) *search.Walk {
	session, err := interpreter.NewSession(c.flow, walk.Options)
	if err != nil {
		return nil
	}
	again := &search.Walk{Options: walk.Options, Steps: walk.Steps}
	for _, input := range walk.Inputs {
		call := drive.Find(session.Pending(), input.ID).Call
		if input.Kind == interpreter.InputTool && call != nil && call.Kind == nodes.ToolCode {
			input.Result, _ = sandbox.RunOffline(ctx, call, time.Time{}) // a network may be down in a real call too
		}
		output, err := session.Step(input)
		if err != nil {
			return nil
		}
		again.Inputs = append(again.Inputs, input)
		again.Events = append(again.Events, output.Events...)
	}
	if !slices.Equal(Milestones(again.Events), Milestones(walk.Events)) {
		return nil
	}
	return again
}

func (c *checker) breaks(walk *search.Walk, r *rule) bool {
	observer := Observer{c.flow, []*rule{r}}
	broken, err := observer.Observe(walk.Options, walk.Inputs)
	return err == nil && len(broken) > 0
}

func assumption(walk *search.Walk) string {
	step := walk.Assumed[0]
	outcome := "returns what the path needs"
	if step.Failed {
		outcome = "fails"
	}
	return fmt.Sprintf("the path %s is open only if the code in %s %s, and with sample values it did not", search.Route(walk.Steps), step.At.Mention(), outcome)
}
