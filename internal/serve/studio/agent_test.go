package studio

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/server"
)

const (
	ordersFlow  = "testdata/orders.yaml"
	orderStatus = "../../../examples/order-status"
	sayHello    = `{"path":["nodes","0","say"],"value":"Hello."}`
)

func TestDataNeedsAKeyThatMayEdit(t *testing.T) {
	c := open(t, ordersFlow)
	for _, route := range []string{
		"GET agents", "GET agents/orders", "PATCH agents/orders", "GET agents/orders/scenarios", "GET agents/orders/records",
		"GET agents/orders/records/x", "POST agents/orders/calls", "POST calls/x/inputs", "POST calls/x/advance",
		"POST calls/x/rewind", "POST calls/x/scenario",
	} {
		method, path, _ := strings.Cut(route, " ")
		for key, status := range map[string]int{"": 401, "wrong": 401, "reader": 403, "voice": 403} {
			c.key = key
			c.expect(status, method, path, "")
		}
	}
}

func TestThePageNeedsNoKeyAndIsConfined(t *testing.T) {
	c := open(t, ordersFlow)
	c.key = ""
	for path, kind := range map[string]string{
		"/studio/": "text/html", "/studio/orders": "text/html", "/studio/assets/studio.js": "javascript",
		"/studio/assets/studio.css": "text/css", "/studio/assets/licenses.txt": "text/plain",
	} {
		response := c.send("GET", path, "")
		equal(t, response.Code, 200)
		contains(t, response.Header().Get("Content-Type"), kind)
		if policy := response.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}

func TestTheLink(t *testing.T) {
	one := serve(newFolder(t, ordersFlow), Options{LinkKey: "a b"}, &server.Env{BaseURL: "http://host"})
	equal(t, fmt.Sprint(one.env.Out), "studio: http://host/studio/orders#key=a%20b\n")
	many := serve(newFolder(t, ordersFlow, orderStatus), Options{}, &server.Env{BaseURL: "http://host"})
	equal(t, fmt.Sprint(many.env.Out), "studio: http://host/studio/\n")
}

func TestAnEditIsServedAtOnceAndKeepsTheFile(t *testing.T) {
	c := open(t, ordersFlow)
	before, path := c.read("orders.yaml"), filepath.Join(c.path, "orders.yaml")
	must(t, os.Chmod(path, 0o640))
	c.edit(200, "orders", sayHello)
	equal(t, c.read("orders.yaml"), strings.Replace(before, "What is your order number?", "Hello.", 1))
	equal(t, c.env.Agents.List()[0].Version, c.agent("orders").Version)
	entries, _ := os.ReadDir(c.path)
	info, _ := os.Stat(path)
	equal(t, len(entries), 1)
	equal(t, info.Mode().Perm(), 0o640)
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	c := open(t, ordersFlow)
	before := c.read("orders.yaml")
	contains(t, c.edit(422, "orders", sayHello+`,{"path":["nodes","1"]}`), "would no longer run", `\"bye\", which does not exist`)
	contains(t, c.edit(422, "orders", `{"path":["nodes","9","say"],"value":"x"}`), "no place")
	contains(t, c.edit(422, "orders", `{"path":[]}`), "no place")
	contains(t, c.edit(422, "orders", `{"path":["name"],"value":"***(7)"}`), "type the value again")
	c.edit(400, "orders", strings.Repeat(sayHello+",", maxEdits)+sayHello)
	c.expect(404, "PATCH", "agents/..%2Forders", `{}`)
	must(t, os.Chmod(filepath.Join(c.path, "orders.yaml"), 0o444))
	contains(t, c.edit(422, "orders", sayHello), "read-only")
	equal(t, c.read("orders.yaml"), before)
}

func TestAChangeOnDiskIsNotOverwritten(t *testing.T) {
	c := open(t, ordersFlow)
	version, path := c.agent("orders").Version, filepath.Join(c.path, "orders.yaml")
	info, _ := os.Stat(path)
	theirs := strings.Replace(c.read("orders.yaml"), "short", "brief", 1)
	c.write("orders.yaml", theirs)
	must(t, os.Chtimes(path, info.ModTime(), info.ModTime())) // neither size nor time gives it away
	c.expect(409, "PATCH", "agents/orders", `{"version":"`+version+`","edits":[`+sayHello+`]}`)
	equal(t, c.read("orders.yaml"), theirs)
}

func TestLinksAreFollowedOnlyInsideTheFolder(t *testing.T) {
	c, outside := open(t, ordersFlow), newFolder(t, ordersFlow)
	before := outside.read("orders.yaml")
	must(t, os.Symlink(filepath.Join(outside.path, "orders.yaml"), filepath.Join(c.path, "far.yaml")))
	must(t, os.Symlink("orders.yaml", filepath.Join(c.path, "near.yaml")))
	contains(t, c.edit(422, "far", sayHello), "outside the flows folder")
	equal(t, outside.read("orders.yaml"), before)
	c.edit(200, "near", sayHello)
	contains(t, c.read("orders.yaml"), "say: Hello.")
	_, err := os.Readlink(filepath.Join(c.path, "near.yaml"))
	must(t, err)
}

func TestSecretsAreMaskedAndSurviveEdits(t *testing.T) {
	c := open(t, "testdata/secrets.yaml")
	before := c.read("secrets.yaml")
	c.write("broken.yaml", strings.Replace(before, "to: bye", "to: nowhere", 1))
	for _, id := range []string{"secrets", "broken"} {
		if shown := c.expect(200, "GET", "agents/"+id, ""); strings.Contains(shown, "hidden-") {
			t.Errorf("a secret is shown: %s", shown)
		}
	}
	source, err := document.ParseJSON(c.agent("secrets").Source)
	must(t, err)
	changes := strings.NewReplacer("region=eu", "region=us", "Never say", "Do not say", "Authorization", "Proxy-Authorization")
	c.edit(200, "secrets", fmt.Sprintf(`{"path":["mcps"],"value":%s},{"path":["nodes"],"value":%s}`,
		changes.Replace(source.Get("mcps").String()), changes.Replace(source.Get("nodes").String())))
	equal(t, c.read("secrets.yaml"), changes.Replace(before))
}

func TestABrokenFlowIsDrawnAndCanBeMended(t *testing.T) {
	c := open(t, ordersFlow)
	good := c.read("orders.yaml")
	c.write("orders.yaml", strings.Replace(good, "type: end", "type: ending", 1))
	agent := c.agent("orders")
	equal(t, []any{agent.Broken, len(agent.Nodes), agent.Edges[0].To}, []any{true, 2, "bye"})
	if !slices.Contains(agent.Problems, struct{ Node, Severity string }{"bye", "error"}) {
		t.Errorf("no error is on the node: %v", agent.Problems)
	}
	c.expect(422, "POST", "agents/orders/calls", "")
	c.edit(200, "orders", `{"path":["nodes","1","type"],"value":"end"}`)
	equal(t, c.read("orders.yaml"), good)

	for _, text := range []string{"nodes: [", "", "nodes: 3", "nodes: [3, {id: a, edges: [4, null], next: []}]", "[1]"} {
		c.write("orders.yaml", text)
		equal(t, c.agent("orders").Broken, true)
		contains(t, c.expect(200, "GET", "agents", ""), `"id":"orders"`)
		c.edit(422, "orders", `{"path":["a","b"],"value":1}`)
	}
}

func TestTheVariablesToAskFor(t *testing.T) {
	equal(t, open(t, orderStatus).agent("order-status").Inputs, []string{"mcp_token"})
}

func TestEveryRealExportIsDrawnAndEditedInPlace(t *testing.T) {
	names, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(names) == 0 {
		missing(t, "corpus beside the repository")
	}
	for _, name := range names {
		c, base := open(t, name), filepath.Base(name)
		id, before := strings.TrimSuffix(base, ".json"), c.read(base)
		agent := c.agent(id)
		source, err := document.ParseJSON(agent.Source)
		must(t, err)
		if len(agent.Nodes) == 0 || agent.Engine == nil {
			t.Fatalf("%s is not drawn", base)
		}
		for _, node := range agent.Nodes {
			own := firstText(node.Path.In(source), "id", "name")
			if single := agent.PromptAgent && len(agent.Nodes) == 1; !single && (own == "" || !strings.HasSuffix(node.ID, own)) {
				t.Errorf("%s: the path of %s leads to %q", base, node.ID, own)
			}
		}
		// All that the page has, masks included, goes back with one field more.
		path := fmt.Sprintf("%q", agent.Engine)
		changed := agent.Engine.In(source).With("description", document.Text("x"))
		c.edit(200, id, fmt.Sprintf(`{"path":%s,"value":%s}`, strings.ReplaceAll(path, " ", ","), changed))
		contains(t, c.read(base), `"x"`)
		c.edit(200, id, fmt.Sprintf(`{"path":%s,"value":%s}`, strings.ReplaceAll(path, " ", ","), agent.Engine.In(source)))
		equal(t, c.read(base), before)
	}
}
