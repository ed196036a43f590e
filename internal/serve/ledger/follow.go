package ledger

import (
	"context"
	"fmt"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/retell"
	"github.com/callflow/callflow/interpreter"
)

// follow gives a log the record of its way through the agent's flow.
func (c *Call) follow(ctx context.Context, agent *agents.Agent) {
	if c.Log.Err != nil {
		c.Damage = c.Log.Err
		return
	}
	if agent == nil || agent.Flow == nil {
		c.Note = "A log from Retell does not hold its flow, and the agent's has errors."
		return
	}
	result, err := c.Log.Replay(ctx, agent.Flow)
	if err != nil {
		c.Damage = err
		return
	}
	if d := result.Divergence; d != nil {
		c.Note = fmt.Sprintf("The flow parts from this call %s: the call %s, and the flow %s.", d.Place(), d.Call, d.Flow)
	} else if result.Unjudged != "" {
		c.Note = "The log cannot be followed to its end: " + result.Unjudged + "."
	}
	if events := sharedPart(result); len(events) > 0 {
		c.Record = &record.Record{Flow: agent.Flow, Options: c.Log.Options(), Steps: []record.Step{{Events: events}}}
	}
}

// sharedPart drops what the flow did once it had left the call's path.
func sharedPart(result *retell.Result) []interpreter.Event {
	if result.Divergence == nil {
		return result.Events
	}
	var turns int
	var at string
	for i, event := range result.Events {
		switch event.Kind {
		case interpreter.EventUser, interpreter.EventKeypad:
			turns++
		case interpreter.EventEntered, interpreter.EventEnded:
			if turns > result.Divergence.Turn || turns == result.Divergence.Turn && at == result.Divergence.Node {
				return result.Events[:i]
			}
			at = event.Node
		default:
		}
	}
	return result.Events
}
