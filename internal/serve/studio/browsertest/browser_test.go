package browsertest

import (
	"fmt"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	_ "github.com/callflow/callflow/nodes" // fills the catalog

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
)

const withKey = "#key=" + editorKey

var randomID = regexp.MustCompile(`_[0-9a-f]{8}\b`)

func TestInChromium(t *testing.T) {
	b := newBrowser(t)
	shop := httptest.NewServer(demoserver.Handler("shop-token"))
	defer shop.Close()
	live := []string{"--allow-host", shop.Listener.Addr().String(), "--var", "mcp_url=" + shop.URL, "--var", "mcp_token=shop-token"}

	t.Run("servers and functions", func(t *testing.T) {
		testSettings(b.serve(testkit.NewFolder(t, ordersFlow), withKey, live...), shop.URL)
	})
	t.Run("prompt agent", func(t *testing.T) { testPromptAgent(b, t, shop.URL, live) })
	t.Run("call and scenario", func(t *testing.T) {
		testCallAndScenario(b, b.serve(testkit.NewFolder(t, orderStatus), withKey, live...))
	})
	t.Run("nodes", func(t *testing.T) { testNodes(b.serve(testkit.NewFolder(t, ordersFlow), withKey)) })
	t.Run("every type", func(t *testing.T) { testEveryType(b, t) })
	t.Run("plain fields", func(t *testing.T) { testPlainFields(b, t) })
	t.Run("retell export", func(t *testing.T) { testExport(b.serve(testkit.NewFolder(t, "../testdata/export.json"), withKey)) })
	t.Run("key, markup and a server that goes", func(t *testing.T) { testGuards(b, t) })
}

func openFunctionForm(p *page) {
	p.click("Add")
	p.click("MCP Tool")
}

func testSettings(p *page, url string) {
	before := p.Read("orders.yaml")
	p.click("Global settings")
	openFunctionForm(p)
	p.see("Add a server under MCP Servers first.")
	p.fill("Name", "early")
	p.click("Save")
	p.see("The function needs a server.")
	p.press(kb.Escape)

	p.click("Add MCP server")
	p.fill("Name", "Orders")
	p.until(`control("Timeout").value === "30"`)
	for _, bad := range [][2]string{{"URL", "not a url"}, {"URL", "ftp://host/mcp"}, {"URL", "https://"}, {"Timeout", "601"}, {"Timeout", "0"}} {
		p.fill("URL", url)
		p.fill(bad[0], bad[1])
		p.click("Save")
		p.until(`(([r, g, b]) => r > 1.5 * g && r > 1.5 * b)(getComputedStyle(control(%s)).outlineColor.match(/\d+/g))`, bad[0])
	}
	testkit.Equal(p.T, p.Read("orders.yaml"), before)
	p.fill("Timeout", "20")
	p.save("Save")

	// The server wants a token.
	openFunctionForm(p)
	p.see("Couldn't list this server's tools")
	p.fill("Name", "typed")
	p.fill("Tool name on the server", "find_slots")
	p.save("Save")

	p.click("Edit Orders")
	p.click("Headers and query parameters")
	p.click("Add header")
	p.fill("Name of header 1", "Authorization")
	p.fill("Value of header 1", "Bearer {{mcp_token}}")
	p.click("Add query parameter")
	p.fill("Name of query parameter 1", "region")
	p.fill("Value of query parameter 1", "eu")
	p.save("Save")

	openFunctionForm(p)
	p.choose("Tool name on the server", "Type a name")
	p.click("Pick from the list")
	p.choose("Tool name on the server", "get_order")
	p.until(`control("Parameters").value.includes("order_id") && control("Name").value === "get_order"`)
	p.fill("Name", "lookup_order")
	p.click("Add response variable")
	p.fill("Name of response variable 1", "order_status")
	p.fill("Value of response variable 1", "$.status")
	p.save("Save")

	saved := randomID.ReplaceAllString(p.Read("orders.yaml"), "_ID")
	testkit.Contains(p.T, saved, before+`mcps:
  - id: mcp_ID
    name: Orders
    url: `+url+`
    timeout_ms: 20000
    headers:
      Authorization: Bearer {{mcp_token}}
    query_params:
      region: eu
tools:
  - type: mcp
    tool_id: tool_ID
    name: typed
    mcp_id: mcp_ID
    mcp_tool_name: find_slots
`, "name: lookup_order", "mcp_tool_name: get_order", "        order_id:\n", "order_status: $.status")

	p.click("ask")
	p.click("lookup_order")
	p.save("Save")
	testkit.Contains(p.T, p.Read("orders.yaml"), "    tool_ids:\n      - tool_")
	p.click("Global settings")
	p.click("Remove lookup_order")
	p.save("Remove")
	if text := p.Read("orders.yaml"); strings.Contains(text, "lookup_order") || strings.Contains(text, "- tool_") {
		p.T.Errorf("the function is still there:\n%s", text)
	}
}

func testPromptAgent(b browser, t *testing.T, url string, flags []string) {
	flows := testkit.NewFolder(t)
	flows.Write("help.json", `{
  "retellLlmData": {
    "general_prompt": "Help.",
    "mcps": [{"name": "Shop", "url": "`+url+`", "headers": {"Authorization": "Bearer shop-token"}}]
  }
}`)
	p := b.serve(flows, withKey, flags[:2]...)
	p.click("Global settings")
	p.click("Edit Shop")
	p.until(`control("Value of header 1").value.includes("***")`)
	p.fill("Timeout", "5")
	p.save("Save")
	openFunctionForm(p)
	p.choose("Tool name on the server", "get_order")
	p.save("Save")
	testkit.Contains(t, p.Read("help.json"), `"Bearer shop-token"}, "timeout_ms": 5000}],
    "general_tools": [
      {
        "type": "mcp",
        "name": "get_order",`, `"mcp_id": "Shop"`)
}

// testCallAndScenario holds the call from the keyboard: the focus is always on what comes next.
func testCallAndScenario(b browser, p *page) {
	enterOn := func(condition string) {
		p.until("((e) => " + condition + ")(document.activeElement)")
		p.press(kb.Enter)
	}
	order := func(id string) {
		p.until(`document.activeElement === control("What the caller says")`)
		p.fill("What the caller says", "It's "+id)
		p.press(kb.Enter)
		enterOn(`e.textContent.includes("Go to capture")`)
		p.until(`document.activeElement === control("order_id")`)
		p.press(id + kb.Enter)
	}
	p.click("Live")
	p.click("Start call")
	order("Z9")
	p.see("I can't find that order.")
	p.until(`document.querySelector(".current").dataset.id === "ask_again"`)

	p.click("Go back and answer again")
	p.until(`control("What the caller says")?.value === "It's Z9"`)
	order("A1234")
	p.see("Order A1234 has shipped, insured.")
	p.see(`when status == "shipped" && total > 100`)
	p.until(`document.querySelector(".current").dataset.id === "insured" && seen(".link.lit").length === 3`)
	p.until(`/status\s+shipped/.test(document.querySelector(".variables").innerText)`)
	p.until(`!document.body.textContent.includes("shop-token")`)

	p.click("Save as scenario")
	p.save("Save")
	p.see("Saved order-status-insured.scenario.yaml")
	testkit.Contains(p.T, p.Read("order-status-insured.golden"), "get_order", "UPS")
	test := exec.Command(b.program, "test", "--json", "order-status-insured.scenario.yaml")
	test.Dir = p.Path
	output, err := test.Output()
	testkit.Must(p.T, err)
	testkit.Contains(p.T, strings.Join(strings.Fields(string(output)), ""), `"passed":1`, `"failed":0`)

	p.Write("insured.golden", strings.Replace(p.Read("insured.golden"), "One moment.", "Hold on.", 1))
	p.click("Tests")
	p.see("1 failed")
	p.until(`seen(".removed").some((line) => line.textContent.includes("Hold on.")) && seen(".coverage .link.lit").length > 3`)
	p.click("order-status-insured")
	p.until(`document.querySelector(".current")?.dataset.id === "insured"`)
	p.until(`(control("Step").focus(), true)`)
	p.press(kb.Home)
	p.until(`document.querySelector(".current").dataset.id === "ask"`)
}

func testNodes(p *page) {
	before := p.Read("orders.yaml")
	p.click("Add node")
	p.fill("Name", "help")
	p.fill("Text", "Offer help.")
	p.save("Add")
	p.see("no edge leads here")
	p.until(`document.querySelector('[data-id="help"] .findings')`)

	p.click("ask")
	p.fill("Text", "Which order?")
	p.click("Add edge")
	p.choose("Kind of edge 2", "If this is true")
	p.fill("Condition of edge 2", "tries >")
	p.choose("Target of edge 2", "help")
	p.choose("Else", "help")
	p.click("Save")
	p.see("the condition does not compile")
	p.fill("Condition of edge 2", "tries > 2")
	p.save("Save")
	reworded := strings.Replace(before, "What is your order number?", "Which order?", 1)
	testkit.Equal(p.T, p.Read("orders.yaml"), strings.Replace(reworded, "to: bye}\n", "to: bye}\n      - {when: tries > 2, to: help}\n    else: help\n", 1)+
		"\n  - {id: help, prompt: Offer help.}\n")

	p.click("help")
	p.click("Remove node")
	p.save("Remove")
	testkit.Equal(p.T, p.Read("orders.yaml"), reworded)
}

// testEveryType finds each type's fields and slots in the form of a node of that type.
func testEveryType(b browser, t *testing.T) {
	flows := testkit.NewFolder(t)
	source := "tools: [{type: host, name: f}]\nnodes:\n"
	for _, of := range catalog.Nodes() {
		source += fmt.Sprintf("  - {id: a_%[1]s, type: %[1]s}\n", of.Name)
	}
	flows.Write("types.yaml", source)
	p := b.serve(flows, withKey)
	for _, of := range catalog.Nodes() {
		p.fill("Search nodes", "a_"+of.Name)
		p.press(kb.Enter)
		p.until(`document.querySelector(".chosen")?.dataset.id === %s`, "a_"+of.Name)
		p.until(`!document.querySelector(".chosen .lucide-circle-question-mark") && document.querySelector(".chosen .kind-icon svg")`)
		const inForm = `document.querySelector('form[aria-label="Node"]').textContent.includes(%s)`
		for _, field := range of.Fields {
			p.until(inForm, field.Label)
		}
		for _, slot := range of.Slots {
			p.until(inForm, slot.Label+" "+slot.When)
		}
	}
}

func testPlainFields(b browser, t *testing.T) {
	const before = `start_node_id: menu
nodes:
  - {id: menu, type: press_digit, prompt: Pick billing., else: run}
  - {id: run, type: code, code: return 1, next: swap}
  - {id: swap, type: agent_swap, agent_id: old}
`
	flows := testkit.NewFolder(t)
	flows.Write("fields.yaml", before)
	p := b.serve(flows, withKey)
	p.click("menu")
	p.fill("Delay in ms", "250")
	p.save("Save")
	p.click("run")
	p.click("Wait for the result")
	p.save("Save")
	p.click("swap")
	p.fill("Agent that takes over", "new")
	p.choose("On error", "menu")
	p.save("Save")
	testkit.Equal(t, p.Read("fields.yaml"), strings.NewReplacer(
		"else: run", "else: run, delay_ms: 250", "next: swap", "next: swap, wait_for_result: false", "old", "new, on_error: menu",
	).Replace(before))
}

func testExport(p *page) {
	before := p.Read("export.json")
	left := func(id string) string {
		return `document.querySelector('[data-id="` + id + `"]')?.getBoundingClientRect().x`
	}
	p.until(left("greet") + " > " + left("check") + ` && seen(".link").length === 2`)

	p.click("Greet")
	p.fill("Text", "Welcome.")
	p.fill("Equation 1: right", "gold")
	p.choose("Always", "Check")
	p.save("Save")
	p.until(`seen(".link").length === 3`)
	want := strings.NewReplacer(`"Hi."`, `"Welcome."`, `"silver"`, `"gold"`, `"y": 0 }
      },`, `"y": 0 },
        "always_edge": {
          "id": "edge_ID",
          "transition_condition": {
            "type": "prompt",
            "prompt": "Always"
          },
          "destination_node_id": "check"
        }
      },`).Replace(before)
	testkit.Equal(p.T, randomID.ReplaceAllString(p.Read("export.json"), "_ID"), want)

	p.click("Open component")
	p.until(`document.querySelector('[data-id="check/zip"]')`)
	p.click("/ Check")
	p.until(`document.querySelector('[data-id="greet"]')`)
	p.press("/")
	p.until(`document.activeElement === control("Search nodes")`)
	p.fill("Search nodes", "postcode")
	p.press(kb.Enter)
	p.until(`document.querySelector(".chosen")?.dataset.id === "check/zip" && control("Text").value === "Ask for the postcode."`)
}

func testGuards(b browser, t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><b>bold</b>`
	flows := testkit.NewFolder(t, ordersFlow)
	flows.Write("markup.yaml", "nodes: [{id: __proto__, name: '"+markup+"', say: '"+markup+"', always: constructor}, {id: constructor, type: end}]")
	p := b.serve(flows, "")
	p.fill("API key", "wrong")
	p.press(kb.Enter)
	p.see("The server doesn't know this key.")
	p.fill("API key", editorKey)
	p.press(kb.Enter)
	p.click("markup")
	p.click("Start call")
	p.fill("What the caller says", markup)
	p.press(kb.Enter)
	p.see("Call ended")
	p.until(`seen(".bubble").filter((e) => e.textContent.includes(%s)).length === 2 && !document.querySelector("main img, main b")`, markup)
	p.until(`performance.getEntriesByType("resource").every((entry) => entry.name.startsWith(location.origin))`)

	const background = `getComputedStyle(document.documentElement).backgroundColor`
	light := wait[string](p, "return "+background)
	p.click("Use the dark theme")
	p.until(background+" !== %s", light)

	p.stopServer()
	p.see("The server can't be reached.")
}
