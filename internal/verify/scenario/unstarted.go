package scenario

import (
	"slices"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/interpreter"
)

// everyCall stands in a scenario's input for the IDs of all calls that have no result yet.
var everyCall = []int{0}

func (p *player) withUnstarted(input interpreter.Input) interpreter.Input {
	if input.Unstarted == nil {
		return input
	}
	input.Unstarted = nil
	for _, effect := range p.Session.Pending() {
		if effect.Call != nil {
			input.Unstarted = append(input.Unstarted, effect.ID)
		}
	}
	return input
}

// scripted returns an input from outside as a scenario says it, with no IDs.
func scripted(input interpreter.Input, output interpreter.Output) interpreter.Input {
	said := interpreter.Input{Kind: input.Kind, Text: input.Text, Replace: input.Replace, Duration: input.Duration, Variables: input.Variables}
	if input.Kind == interpreter.InputInterrupted && input.ID != 0 {
		said.Text = output.Events[0].Text
	}
	if slices.ContainsFunc(output.Events, func(event interpreter.Event) bool {
		return event.Kind == interpreter.EventToolError && event.Text == behaviour.Withdrawn
	}) {
		said.Unstarted = everyCall
	}
	return said
}
