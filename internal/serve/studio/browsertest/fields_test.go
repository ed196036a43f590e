package browsertest

import (
	"cmp"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
)

func TestForms(t *testing.T) {
	b := newBrowser(t)
	t.Run("set, compute and collect", func(t *testing.T) { testPhoneFields(b, t) })
	t.Run("every type of tool", func(t *testing.T) { testEveryToolType(b, t) })
	t.Run("new functions", func(t *testing.T) { testNewFunctions(b, t) })
	t.Run("rules and inputs", func(t *testing.T) { testRulesAndInputs(b, t) })
	t.Run("short forms", func(t *testing.T) { testShortForms(b, t) })
	t.Run("changing the type", func(t *testing.T) { testChangingType(b, t) })
	t.Run("tools without --var", func(t *testing.T) { testListingWithTypedVariables(b, t) })
}

func testPhoneFields(b browser, t *testing.T) {
	flows := testkit.NewFolder(t)
	flows.Write("pin.yaml", `start_node_id: ask
nodes:
  - id: ask
    say: Your PIN?
    compute:
      left: 3 - tries # for the next line
      tries: (tries ?? 0) + 1
    always: pick
  - {id: pick, type: extract_dynamic_variables, variables: [{name: slot}], next: bye}
  - {id: bye, type: end}
`)
	p := b.serve(flows, withKey)
	p.click("ask")
	p.click("Move computed variable 2 up")
	p.click("Add set variable")
	p.fill("Name of set variable 1", "tier")
	p.fill("Value of set variable 1", "gold")
	p.click("Collect key presses")
	p.fill("Into the variable", "pin")
	p.fill("Digits", "4")
	p.click("Secret")
	p.click("Wait until heard")
	p.choose("On silence", "bye")
	p.choose("On voicemail", "bye")
	p.save("Save")
	for _, shown := range []string{"tries = (tries ?? 0) + 1; left = 3 - tries; tier = gold", "4 keys into pin, secret", "Waits until heard", "on silence", "on voicemail"} {
		p.until(`document.querySelector(".canvas").textContent.includes(%s)`, shown)
	}

	p.click("pick")
	p.choose("Type of variable 1", "enum")
	p.fill("Choices of variable 1", "{{slots}}")
	p.save("Save")
	p.click("Global settings")
	p.click("Secrets")
	p.fill("Secret variables", "ssn, dob")
	p.fill("Not secret", "token_number")
	p.save("Save")
	testkit.Equal(t, p.Read("pin.yaml"), `start_node_id: ask
nodes:
  - id: ask
    say: Your PIN?
    compute:
      tries: (tries ?? 0) + 1
      left: 3 - tries # for the next line
    always: pick
    set:
      tier: gold
    collect:
      into: pin
      digits: 4
      secret: true
    wait_until_heard: true
    on_silence: bye
    on_voicemail: bye
  - {id: pick, type: extract_dynamic_variables, variables: [{name: slot, type: enum, choices: "{{slots}}"}], next: bye}
  - {id: bye, type: end}
secrets:
  - ssn
  - dob
not_secret:
  - token_number
`)
}

// testEveryToolType finds each field of each type in its form, by its help.
func testEveryToolType(b browser, t *testing.T) {
	var source strings.Builder
	for _, of := range catalog.Tools() {
		fmt.Fprintf(&source, "  - {name: a_%[1]s, type: %[1]s}\n", of.Name)
	}
	p := b.serveFile(t, "tools.yaml", "nodes: [{id: bye, type: end}]\ntools:\n"+source.String())
	p.click("Global settings")
	for _, of := range catalog.Tools() {
		p.click("Edit a_" + of.Name)
		for _, field := range of.Fields {
			p.until(`document.querySelector("dialog")?.innerHTML.includes(%s)`, cmp.Or(labelsOfControls[field.Key], field.Help))
		}
		p.click("Cancel")
	}
}

// labelsOfControls stand for the fields whose controls show no help.
var labelsOfControls = map[string]string{
	"headers": "Add header", "query_params": "Add query param", "custom_sip_headers": "Custom SIP headers", "variables": "Add variable",
	"mcp_id": "MCP server", "mcp_tool_name": "Tool name on the server", "input_schema": "Parameters",
	"transfer_destination": "Number", "number": "Number", "sms_content": "Message",
}

func testNewFunctions(b browser, t *testing.T) {
	p := b.serveFile(t, "desk.yaml", deskFlow)
	p.click("Global settings")
	p.click("Add")
	p.click("Custom function")
	p.fill("Name", "lookup")
	p.fill("URL", "https://api.example.com/orders")
	p.click("Add header")
	p.fill("Name of header 1", "X-Region")
	p.fill("Value of header 1", "eu")
	p.click("More settings")
	p.fill("Max retry", "2")
	p.save("Save")
	p.click("Add")
	p.click("Code")
	p.fill("Name", "total")
	p.fill("Code", "return 1")
	p.save("Save")
	p.click("Add")
	p.click("Send SMS")
	p.fill("Name", "text")
	p.fill("Message", "The link")
	p.click("Left to the model")
	p.save("Save")
	testkit.Equal(t, randomID.ReplaceAllString(p.Read("desk.yaml"), "_ID"), deskFlow+`tools:
  - type: custom
    tool_id: tool_ID
    name: lookup
    url: https://api.example.com/orders
    headers:
      X-Region: eu
    max_retry: 2
  - type: code
    tool_id: tool_ID
    name: total
    code: return 1
  - type: send_sms
    tool_id: tool_ID
    name: text
    sms_content:
      type: inferred
      prompt: The link
`)
}

func testRulesAndInputs(b browser, t *testing.T) {
	before := "inputs: {brand: The name to say}\n" + strings.Replace(deskFlow, "Goodbye.", `"Goodbye, {{nickname}}."`, 1)
	p := b.serveFile(t, "desk.yaml", before)
	p.click("Global settings")
	p.click("Rules")
	p.click("Add rule")
	p.choose("Node of rule 1", "bye")
	p.choose("Earlier node 1 of rule 1", "ask")
	p.fill("Limit of rule 1", "1")
	p.save("Save")
	p.click("Inputs")
	p.holds("Description", "The name to say")
	p.fill("Possible values", "Acme, Apex")
	p.click("Add input")
	p.fill("Name of input 2", "nickname")
	p.save("Save")
	want := strings.Replace(before, "The name to say", "{description: The name to say, values: [Acme, Apex]}, nickname: {}", 1)
	testkit.Equal(t, p.Read("desk.yaml"), want+"rules:\n  - reach: bye\n    only_after: ask\n    at_most: 1\n")
}

func testShortForms(b browser, t *testing.T) {
	const before = `nodes:
  - {id: split, type: branch, edges: [{equation: '{{tier}} == "gold"', to: human}], else: bye}
  - {id: human, type: transfer_call, transfer_destination: "+14155550123", on_error: bye}
  - {id: bye, name: End, type: end, say: Goodbye.}
  - {id: sorry, name: End, type: end, say: Sorry.}
`
	p := b.serveFile(t, "short.yaml", before)
	p.click("split")
	p.holds("Condition of edge 1", `{{tier}} == "gold"`)
	p.fill("Condition of edge 1", `{{tier}} == "silver"`)
	p.choose("Else", "End · Sorry. · sorry")
	p.save("Save")
	p.click("Start the flow here")
	p.until(`!named("button", "Start the flow here")`)
	p.click("human")
	p.holds("Number", "+14155550123")
	p.fill("Number", "+14155550199")
	p.save("Save")
	want := strings.NewReplacer("gold", "silver", "else: bye", "else: sorry", "0123", "0199").Replace(before)
	testkit.Equal(t, p.Read("short.yaml"), want+"start_node_id: split\n")

	p.choose("Type", "End")
	p.save("Save")
	testkit.Contains(t, p.Read("short.yaml"), "{id: human, type: end}")
}

func testListingWithTypedVariables(b browser, t *testing.T) {
	shop := httptest.NewServer(demoserver.Handler("shop-token"))
	defer shop.Close()
	servers := `mcps: [{id: shop, url: "` + shop.URL + `", headers: {Authorization: "Bearer {{mcp_token}}"}}]` + "\n"
	p := b.serveFile(t, "desk.yaml", servers+deskFlow, "--allow-host", shop.Listener.Addr().String())
	p.click("Global settings")
	openFunctionForm(p)
	p.fill("mcp_token", "wrong")
	p.press(kb.Enter)
	p.see("Couldn't list this server's tools")
	p.fill("mcp_token", "shop-token")
	p.click("Try again")
	p.choose("Tool name on the server", "get_order")
	p.until(`sessionStorage.getItem("callflow-drafts")?.includes("get_order") && !JSON.stringify(sessionStorage).includes("shop-token")`)
	p.save("Save")
	testkit.Contains(t, p.Read("desk.yaml"), "mcp_tool_name: get_order", "Bearer {{mcp_token}}")
}

func testChangingType(b browser, t *testing.T) {
	p := b.serve(testkit.NewFolder(t, paybackFlow), withKey)
	p.click("Welcome")
	p.choose("Type", "End")
	p.until(`!control("Kind of edge 1")`)
	p.choose("Type", "Branch")
	p.until(`control("Kind of edge 2") && !control("Text")`)
	p.choose("Type", "Conversation")
	p.holds("Text", `Say "How can I help?"`)
	p.click("Cancel")

	p.click("Add node")
	p.fill("Name", "later")
	p.fill("Text", "Call again later.")
	p.choose("Type", "End")
	p.save("Add")
	p.fileHas("payback.yaml", "Call again later.")
}
