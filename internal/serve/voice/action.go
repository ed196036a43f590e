package voice

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const (
	// maxOvertaken is how often in a row a turn that grows may put off a transfer with no line.
	maxOvertaken = 8
	// maxTransferTime is how long a client may say that a transfer is under way.
	maxTransferTime = time.Minute
)

// act passes an action on the line to the client, at the end of the reply.
func (c *conversation) act(update interpreter.Update) {
	action := update.Action
	var result nodes.ToolResult
	switch {
	case action.Kind == nodes.ToolAgentSwap && c.turn != nil:
		c.swap(update)
		return
	case !c.last.can[action.Kind] || c.turn == nil:
		result.Failure = "the voice client offers no way to " + string(action.Kind)
	case action.Kind == nodes.ToolPressDigit: // no client reports how that went
		c.outcome.digits += field(action.Arguments, "digits")
	case strings.HasSuffix(field(action.Settings, "transfer_option", "type"), "warm_transfer"):
		result.Failure = "the voice client offers no way to make a warm transfer"
	default:
		c.askForTransfer(update)
		return
	}
	c.flush()
	c.send(c.last.ctx, interpreter.Input{Kind: interpreter.InputTool, ID: update.ID, Result: result})
}

func (c *conversation) askForTransfer(update interpreter.Update) {
	action := update.Action
	if field(action.Arguments, "extension") != "" {
		c.log().Warn("the voice client cannot dial a transfer's extension", "node", action.Node)
	}
	c.transfer, c.transferAsked = &update, time.Now()
	c.outcome.transfer = field(action.Arguments, "number")
	c.outcome.showCaller = field(action.Settings, "transfer_option", "show_transferee_as_caller") == "true"
	for _, p := range c.withheld {
		p.withTransfer = true
	}
	c.finish(false)
}

// transferIsUnderWay reports whether the client is still dialling. Pipecat says
// so for ever of a tool that it cancelled while the line before it was playing.
func (c *conversation) transferIsUnderWay(r request, n news) bool {
	if c.transfer == nil || r.results.verdict(c.outcome.callID) != underWay || time.Since(c.transferAsked) > maxTransferTime {
		return false
	}
	_, whole := c.last.reply.heardOf(n.heard)
	return whole
}

// transferResult says what a request shows of the last reply's transfer, which
// takes place once its line has been spoken. If the client asks on after that,
// the transfer has failed. If it asks before, nothing is settled.
func (c *conversation) transferResult(r request, n news, cut bool) (result nodes.ToolResult, settled bool) {
	text, _ := r.results.ofTransfer(c.outcome.callID)
	switch verdict := r.results.verdict(c.outcome.callID); {
	case verdict == succeeded:
		return nodes.ToolResult{Text: text}, true
	case verdict == unclear:
		c.log().Warn(`a transfer's result does not say that it worked, so it counts as failed; give {"success": true}`, "node", c.outcome.node)
		return nodes.ToolResult{Text: text, IsError: true}, true
	case verdict == failed, verdict == cancelled && n.words == "":
		return nodes.ToolResult{Text: text, IsError: true}, true
	}
	// With no line, only the caller's turn shows whether the client had time for it.
	overtaken := c.last.reply.text() == "" && (c.overtaken == 0 || n.grown && n.words != "" && c.overtaken < maxOvertaken)
	return nodes.ToolResult{Failure: "the transfer did not take place"}, !cut && !overtaken
}

// stillStands reports whether the session waits for an action, and has not taken it back.
func (c *conversation) stillStands(id int) bool {
	return slices.ContainsFunc(c.call.Session().Pending(), func(effect interpreter.Effect) bool { return effect.ID == id })
}

var endOfSentence = regexp.MustCompile(`[.!?…。！？]\s*$`)

// mayPrecedeTransfer reports whether text must wait, since it may be the last
// before a transfer. Retell can lose a transfer that comes in an empty frame.
func (c *conversation) mayPrecedeTransfer(text interpreter.Update) bool {
	if c.channel != channelRetell || !leadsToTransfer(graph.Of(c.agent.Flow).ByID[c.outcome.node]) {
		return false
	}
	if !text.Last {
		return endOfSentence.MatchString(text.Text)
	}
	return slices.ContainsFunc(c.call.Session().Pending(), func(effect interpreter.Effect) bool {
		return effect.Call != nil && effect.Call.Kind == nodes.ToolTransfer
	})
}

// leadsToTransfer reports whether a transfer can follow a node's line at once.
func leadsToTransfer(node *graph.Node) bool {
	if node == nil {
		return false
	}
	transfers := func(tool *graph.Tool) bool { return tool != nil && tool.Kind() == nodes.ToolTransfer }
	return slices.ContainsFunc(node.AllTools(), transfers) || node.Next != nil && transfers(node.Next.Target.Action)
}

// field returns the text at a path of keys in JSON, or "".
func field(data []byte, path ...string) string {
	node, _ := document.ParseJSON(data) // nil has no keys
	for _, key := range path {
		node = node.Get(key)
	}
	return node.String()
}
