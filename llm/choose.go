package llm

import (
	"context"
	"slices"

	"github.com/callflow/callflow/nodes"
)

var stay = nodes.Function{Name: "none", Description: "None of the other functions applies.", Kind: nodes.FunctionNone}

func mayLeaveOrSpeak(request *nodes.ModelRequest) bool {
	isEdge := func(f nodes.Function) bool { return f.To != "" }
	return request.Purpose == nodes.PurposeReply && slices.ContainsFunc(request.Functions, isEdge)
}

// chooseThenSpeak makes two requests of one: a small model can tell which function
// fits, but hardly whether to call one or to talk.
func (c *Client) chooseThenSpeak(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	choice := *request
	choice.Purpose = nodes.PurposeChoose
	choice.Functions = append(slices.Clip(request.Functions), stay)
	chosen, err := c.complete(ctx, &choice, nil)
	chosen.Text = ""
	chosen.Calls = slices.DeleteFunc(chosen.Calls, func(call nodes.FunctionCall) bool { return call.Name == stay.Name })
	if err != nil || len(chosen.Calls) > 0 {
		return chosen, err
	}
	speech := *request
	speech.Functions = nil
	reply, err := c.complete(ctx, &speech, onText)
	reply.Usage.InputTokens += chosen.Usage.InputTokens
	reply.Usage.OutputTokens += chosen.Usage.OutputTokens
	reply.Usage.CachedTokens += chosen.Usage.CachedTokens
	return reply, err
}

// nameOfNone returns the function that declines a choice, or "" if the request is no choice.
func nameOfNone(request *nodes.ModelRequest) string {
	for _, function := range request.Functions {
		if function.Kind == nodes.FunctionNone {
			return function.Name
		}
	}
	return ""
}
