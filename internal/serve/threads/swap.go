package threads

import (
	"slices"

	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// swap hands the thread to the agent that a call names, or fails the call.
func (e *edit) swap(effect int, request *nodes.ToolCall) {
	next, err := e.s.Agents.Named(drive.SwapTarget(request))
	if err == nil && e.Run.Swaps >= drive.MaxSwaps {
		err = drive.ErrSwapLoop
	}
	if err != nil {
		e.finishCall(effect, nodes.ToolResult{Failure: err.Error()})
		return
	}
	e.fail(e.s.Versions.Pin(e.ctx, next))
	for _, c := range slices.Clone(e.Calls) {
		if c.Effect != effect {
			e.finishCall(c.Effect, nodes.ToolResult{Failure: "the agent was swapped before the result came, so the outcome is unknown"})
		}
	}
	e.finishCall(effect, nodes.ToolResult{})
	if e.err != nil || e.session.Ended() != nodes.EndedByAgentSwap {
		return
	}
	e.Run.Swaps++
	e.row.Agent, e.row.FlowVersion = next.ID, next.Version
	e.flow = next.Flow
	e.session, e.err = interpreter.NewSession(e.s.Variables.Fix(e.flow), e.session.HandOver(e.flow))
	if !e.Run.active() { // it was cancelled meanwhile, and the next message opens the agent
		e.Started = false
		return
	}
	e.step(interpreter.Input{Kind: interpreter.InputStart})
}
