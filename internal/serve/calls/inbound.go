package calls

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
)

// inboundTimeout is half of Retell's, since here the caller is already connected.
const inboundTimeout = 5 * time.Second

// An Inbound is the answer of the inbound webhook. Each field may be empty.
type Inbound struct {
	Variables map[string]string
	Metadata  json.RawMessage
	// Agent is to take the call instead.
	Agent  string
	Reject bool
}

// AskInbound asks the inbound webhook, if there is one, about a call that is not outbound.
func (k *Keeper) AskInbound(ctx context.Context, id string, agent *agents.Agent, variables map[string]string) (inbound Inbound, err error) {
	if k == nil || k.InboundURL == "" || variables["direction"] == "outbound" {
		return inbound, nil
	}
	g := graph.Of(agent.Flow)
	reply, err := k.post(ctx, k.InboundURL, encode(map[string]any{"event": "call_inbound", "call_inbound": map[string]any{
		"call_id": id, "agent_id": g.AgentID(), "agent_version": g.AgentVersion(),
		"from_number": variables["user_number"], "to_number": variables["agent_number"],
	}}), inboundTimeout, nil)
	if err != nil || reply == "" {
		return inbound, err
	}
	root, _ := document.ParseJSON([]byte(reply)) // nil has no keys
	answer := root.Get("call_inbound")
	if answer == nil {
		return inbound, errors.New(`its reply is not JSON with "call_inbound"`)
	}
	inbound = Inbound{Agent: answer.Get("override_agent_id").String(), Reject: answer.Get("reject").String() == "true"}
	if metadata := answer.Get("metadata"); metadata != nil {
		inbound.Metadata = metadata.JSON()
	}
	for _, field := range cmp.Or(answer.Get("dynamic_variables"), document.Object()).Fields {
		if field.Value.Kind != document.Null {
			inbound.Variables = with(inbound.Variables, field.Key, field.Value.String())
		}
	}
	return inbound, nil
}
