package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"

	"github.com/callflow/callflow/nodes"
)

// An adaptation is a change to the request that some models need, and others
// would refuse or be the worse for. A model gets it once it has complained.
type adaptation struct {
	complaint *regexp.Regexp
	apply     func(*completion)
	// accident reports that the complaint may be about this request alone, so
	// that nothing is to be learnt from it. It may be nil.
	accident func(*nodes.ModelRequest) bool
}

// adaptations are applied in this order. docs/models.md has the same table.
var adaptations = []adaptation{
	{complaint: mentions(`reasoning_effort to 'none'`), apply: turnReasoningOff},
	{complaint: mentions(`temperature`), apply: dropTemperature, accident: temperatureMayBeOutOfRange},
	{complaint: mentions(`thought_signature`), apply: signCalls},
	{complaint: mentions(`roles must alternate|no user query|unexpected role|start with a user|both content and tool calls`), apply: alternateRoles},
	{complaint: mentions(`tool call.* ids? .*\b9\b`), apply: shortenCallIDs},
	{complaint: mentions(`array schema missing items`), apply: giveArraysItems},
	{complaint: mentions(`tools.*maximum.* 128\b`), apply: foldTools},
	{complaint: mentions(`tool.choice`), apply: dropToolChoice},
	{complaint: mentions(wroteProse.reason), apply: askForCallAsText},
	{complaint: mentions(`response.format|json.schema`), apply: acceptProse},
}

// wroteProse is the client's own complaint, for a server that takes
// tool_choice and does not enforce it.
var wroteProse = &failure{reason: "the model wrote text where it had to call a function", adaptable: true}

func mentions(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?is)` + pattern) }

// An adaptationSet has a bit for each of adaptations.
type adaptationSet uint

// negotiate makes one attempt, adapting the request for as long as that answers
// the server's complaint. What made it succeed is kept for the model.
func (c *Client) negotiate(ctx context.Context, model string, request *nodes.ModelRequest, to listener) (nodes.ModelReply, *failure) {
	build := func(set adaptationSet) *completion {
		out := newCompletion(model, request, c.extra)
		if c.options.ChooseFirst {
			askForCallAsText(out)
		}
		for i, a := range adaptations {
			if set&(1<<i) != 0 {
				a.apply(out)
			}
		}
		return out
	}
	c.mu.Lock()
	set := c.learnt[model]
	c.mu.Unlock()
	var lasting adaptationSet
	for {
		sent := build(set)
		reply, failed := c.attempt(ctx, sent, to)
		if failed == nil && lasting != 0 && (!sent.forced || len(reply.Calls) > 0) {
			c.mu.Lock()
			c.learnt[model] |= lasting
			c.mu.Unlock()
		}
		if failed == nil || !failed.adaptable {
			return reply, failed
		}
		tried := set
		for i, a := range adaptations {
			if a.complaint.MatchString(failed.reason) && !sameBody(sent, build(set|1<<i)) {
				set |= 1 << i
				if a.accident == nil || !a.accident(request) {
					lasting |= 1 << i
				}
				break
			}
		}
		if set == tried {
			return reply, failed
		}
	}
}

func sameBody(a, b *completion) bool {
	first, _ := a.encode()
	second, _ := b.encode()
	return bytes.Equal(first, second)
}

func turnReasoningOff(c *completion) { c.overrides["reasoning_effort"] = json.RawMessage(`"none"`) }

func dropTemperature(c *completion) { c.overrides["temperature"] = nil }

func temperatureMayBeOutOfRange(request *nodes.ModelRequest) bool {
	return request.Temperature != nil && (*request.Temperature < 0 || *request.Temperature > 1)
}

func dropToolChoice(c *completion) { c.ToolChoice = "" }

// acceptProse undoes askForCallAsText, for a server that has no JSON schemas either.
func acceptProse(c *completion) {
	if c.callAsText {
		c.overrides["response_format"] = nil
	}
	c.refuseProse = false
}
