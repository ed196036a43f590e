package interpreter_test

import (
	"slices"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const listingSubagent = orderServer + `
nodes: [{id: a, type: subagent, prompt: Help., tools: [{type: mcp, name: get, mcp_id: orders}]}]`

var serverDown = nodes.ToolResult{Failure: "down"}

func TestAFailedListingIsTriedAgainBesideTheTurn(t *testing.T) {
	const listed = `{"type":"object","properties":{"id":{"type":"string"}}}`
	r := startRig(t, listingSubagent).skip().tool(serverDown).want("? reply get").model("Hello.").skip()
	r.user("one").want("user one", "! describe get", "? reply get").model("Yes?").want("agent Yes?")
	r.user("two").want("user two", "? reply get").model("Yes?").skip() // the last try is still open
	r.result(listed).want()
	r.user("three").want("user three", "? reply get")
	testkit.Equal(t, string(r.request().Functions[0].Parameters), listed)
}

func TestADeadServerIsAskedLessAndLess(t *testing.T) {
	r := startRig(t, listingSubagent).tool(serverDown).model("Hello.")
	var asked []int
	for turn := 1; turn < 32; turn++ {
		r.skip().user("hello").model("Yes?")
		if slices.Contains(r.unread, "! describe get") {
			asked = append(asked, turn)
			r.tool(serverDown)
		}
	}
	testkit.Equal(t, asked, []int{1, 3, 7, 15, 23, 31})
}

// A record refers to requests by their numbers, so a retry must take none.
func TestARetryLeavesTheNumbersAsTheyWere(t *testing.T) {
	next := func(first nodes.ToolResult) int {
		return startRig(t, listingSubagent).tool(first).model("Hello.").user("one").pending(interpreter.EffectAskModel).ID
	}
	testkit.Equal(t, next(serverDown), next(nodes.ToolResult{}))
}

func TestAConstantBehindAReferenceIsHiddenAndFilledIn(t *testing.T) {
	r := startRig(t, orderServer+`
nodes:
  - id: a
    type: mcp
    mcp_id: orders
    mcp_tool_name: get
    parameters:
      $ref: "#/$defs/Query"
      $defs:
        Query: {type: object, properties: {day: {type: string}, account: {$ref: "#/$defs/Account"}, or: {$ref: "#/$defs/Query"}}, required: [account]}
        Account: {type: integer, const: "{{account}}"}`, "account", "7")
	r.model("", "get", `{"day":"Monday"}`)
	testkit.Equal(t, string(r.toolCall().Arguments), `{"day":"Monday","account":7}`)
}
