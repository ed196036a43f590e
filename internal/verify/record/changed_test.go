package record_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/internal/verify/record"
)

const orders = `
mcps: [{id: shop, url: "https://shop.example.com/mcp", headers: {Authorization: "Bearer {{shop_token}}"}}]
nodes:
  - id: ask
    prompt: Ask for the order number.
    edges:
      - {id: e1, prompt: The caller gave a number, to: capture}
  - {id: capture, name: Capture, type: extract_dynamic_variables, variables: [{name: order}], next: lookup}
  - id: lookup
    type: mcp
    mcp_id: shop
    mcp_tool_name: get_order
    arguments: {order: "{{order}}"}
    response_variables: {total: $.total}
    edges: [{when: total > 100, to: insured}]
    else: plain
  - {id: insured, type: end, say: It is insured.}
  - {id: plain, type: end, say: It is on its way.}
`

func orderCall(t failer) *call {
	c := dial(t, orders, "shop_token", "tok-123456").reply("Which order?").user("Hello?").reply("Your order number, please.")
	c.user("It's A1234 – merci").calls("transition_to_Capture", "{}")
	return c.calls(c.session.Pending()[0].Request.Functions[0].Name, `{"order": "A1234"}`).result(`{"total": 120, "by": "tok-123456"}`)
}

func changedOrders(t *testing.T, pairs ...string) string {
	source := strings.NewReplacer(pairs...).Replace(orders)
	if source == orders {
		t.Fatal("nothing was changed")
	}
	return source
}

func TestHarmlessChangesDoNotPart(t *testing.T) {
	for name, change := range map[string][]string{
		"a reworded prompt":         {"Ask for the", "Politely ask for the", "gave a number", "said a number"},
		"a new name":                {"name: Capture", "name: Take it down"},
		"a new id with an old name": {"to: capture", "to: node-17", "id: capture", "id: node-17"},
		"a new edge id":             {"id: e1", "id: e2"},
		"an edge of the same name":  {"    edges:\n", "    edges:\n      - {prompt: Something else, to: other}\n", "  - {id: plain", "  - {id: other, name: Capture, type: end}\n  - {id: plain"},
		"an equation for the model": {"prompt: The caller gave a number", `when: last_user_message contains "A1"`},
		"another threshold":         {"> 100", ">= 120"},
		"another server":            {"shop.example.com", "shop.example.org"},
	} {
		t.Run(name, func(t *testing.T) {
			result := orderCall(t).replay(parse(t, changedOrders(t, change...)))
			if result.Divergence != nil || result.Node != "insured" || result.Ended != "agent_hangup" {
				t.Errorf("it is at %s, ended %q, and parts %+v", result.Node, result.Ended, result.Divergence)
			}
		})
	}
}

func TestTheFirstPartingIsFound(t *testing.T) {
	for name, test := range map[string]struct {
		change []string
		want   record.Divergence
	}{
		"a threshold":       {[]string{"> 100", "> 200"}, record.Divergence{Turn: 2, Node: "lookup", Call: `goes to "insured" (total > 100)`, Flow: `goes to "plain" (else)`}},
		"a sentence":        {[]string{"It is insured", "It's insured"}, record.Divergence{Turn: 2, Node: "insured", Call: `says "It is insured."`, Flow: `says "It's insured."`}},
		"a response path":   {[]string{"$.total", "$.sum"}, record.Divergence{Turn: 2, Node: "lookup", Call: `sets total to "120"`, Flow: `goes to "plain" (else)`}},
		"an argument":       {[]string{"{order: ", "{id: "}, record.Divergence{Turn: 2, Node: "lookup", Call: `calls get_order with {"order":"A1234"}`, Flow: `calls get_order with {"id":"A1234"}`}},
		"a redirected edge": {[]string{"to: capture", "to: plain"}, record.Divergence{Turn: 2, Node: "ask", Call: `goes to "capture" (prompt)`, Flow: `goes to "plain" (prompt)`}},
		"the start":         {[]string{"nodes:", "start_node_id: plain\nnodes:"}, record.Divergence{Turn: 0, Node: "", Call: `goes to "ask" (start)`, Flow: `goes to "plain" (start)`}},
		"a new else":        {[]string{"    edges:\n", "    else: plain\n    edges:\n"}, record.Divergence{Turn: 1, Node: "ask", Call: `says "Your order number, please."`, Flow: `goes to "plain" (else)`}},
		"a removed edge": {
			[]string{"- {id: e1, prompt: The caller gave a number, to: capture}", "[]"},
			record.Divergence{Turn: 2, Node: "ask", Call: `goes to "capture" (prompt)`, Flow: `does not offer the way to "capture", which the model chose`},
		},
		"a new question": {
			[]string{"when: total > 100", "prompt: It is dear"},
			record.Divergence{Turn: 2, Node: "lookup", Call: `goes to "insured" (total > 100)`, Flow: "asks the model for a choice, which the record does not hold"},
		},
		"no way on": {
			[]string{", next: lookup", ""}, record.Divergence{Turn: 2, Node: "capture", Call: `goes to "lookup" (next)`, Flow: "waits for the caller"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := orderCall(t).replay(parse(t, changedOrders(t, test.change...)))
			if diff := cmp.Diff(&test.want, result.Divergence); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAChangeUnderAMaskParts(t *testing.T) {
	const source = `nodes: [{id: a, type: end, say: "Hello {{token}}."}]`
	result := dial(t, source, "token", "abcdef", "name", "Bob").replay(parse(t, strings.Replace(source, "token", "name", 1)))
	if result.Divergence == nil || result.Divergence.Flow != `says "Hello Bob."` {
		t.Errorf("it parts %+v", result.Divergence)
	}
}

func TestANewConditionOnASecretIsNoted(t *testing.T) {
	result := orderCall(t).replay(parse(t, changedOrders(t, "total > 100", "len(shop_token) > 3")))
	if result.Divergence != nil || len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "len(shop_token) > 3 reads a secret") {
		t.Errorf("it parts %+v, with notes %q", result.Divergence, result.Notes)
	}
}
