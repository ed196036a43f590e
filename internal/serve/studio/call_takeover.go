package studio

import (
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

// takeOver is replay for a script's inputs. The person can go back to those that they would have given.
func (c *testCall) takeOver(played *scenario.Result) error {
	if err := c.replay(nil); err != nil {
		return err
	}
	// choices are the moves of the caller's last turn in which the model could choose.
	var choices []int
	for _, input := range played.Inputs {
		effect, byPerson := c.waiting()
		switch {
		case input.Kind != interpreter.InputModel && input.Kind != interpreter.InputTool:
			byPerson = input.Kind != interpreter.InputStart
			choices = nil
		case effect != nil && effect.Request != nil && len(scenario.OfferOf(effect.Request)) > 0:
			choices = append(choices, len(c.moves))
		}
		if err := c.apply(move{input: input, byPerson: byPerson}); err != nil {
			return err
		}
	}
	// A script whose edge is gone plays its turn out as if the model had stayed. That choice is the person's.
	if len(played.Offered) > 0 && len(choices) > 0 {
		return c.replay(c.moves[:choices[0]])
	}
	return nil
}
