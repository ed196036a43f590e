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
	"github.com/callflow/callflow/internal/testkit"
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
		"GET agents/orders/source", "POST agents/orders/review", "POST agents/orders/mcp-tools",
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
		testkit.Equal(t, response.Code, 200)
		testkit.Contains(t, response.Header().Get("Content-Type"), kind)
		if policy := response.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}

func TestTheLink(t *testing.T) {
	one := serve(testkit.NewFolder(t, ordersFlow), Options{LinkKey: "a b"}, &server.Env{BaseURL: "http://host"})
	testkit.Equal(t, fmt.Sprint(one.env.Out), "studio: http://host/studio/orders#key=a%20b\n")
	many := serve(testkit.NewFolder(t, ordersFlow, orderStatus), Options{}, &server.Env{BaseURL: "http://host"})
	testkit.Equal(t, fmt.Sprint(many.env.Out), "studio: http://host/studio/\n")
}

func TestAnEditIsServedAtOnceAndKeepsTheFile(t *testing.T) {
	c := open(t, ordersFlow)
	before, path := c.Read("orders.yaml"), filepath.Join(c.Path, "orders.yaml")
	testkit.Must(t, os.Chmod(path, 0o640))
	c.edit(200, "orders", sayHello)
	testkit.Equal(t, c.Read("orders.yaml"), strings.Replace(before, "What is your order number?", "Hello.", 1))
	testkit.Equal(t, c.env.Agents.List()[0].Version, c.agent("orders").Version)
	entries, _ := os.ReadDir(c.Path)
	info, _ := os.Stat(path)
	testkit.Equal(t, len(entries), 1)
	testkit.Equal(t, info.Mode().Perm(), 0o640)
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	c := open(t, ordersFlow)
	before := c.Read("orders.yaml")
	testkit.Contains(t, c.edit(422, "orders", sayHello+`,{"path":["nodes","1"]}`), "would no longer run", `\"bye\", which does not exist`)
	testkit.Contains(t, c.edit(422, "orders", `{"path":["nodes","9","say"],"value":"x"}`), "no place")
	testkit.Contains(t, c.edit(422, "orders", `{"path":[]}`), "no place")
	testkit.Contains(t, c.edit(422, "orders", `{"path":["name"],"value":"***(7)"}`), "type the value again")
	c.edit(400, "orders", strings.Repeat(sayHello+",", maxEdits)+sayHello)
	c.expect(404, "PATCH", "agents/..%2Forders", `{}`)
	testkit.Must(t, os.Chmod(filepath.Join(c.Path, "orders.yaml"), 0o444))
	testkit.Contains(t, c.edit(422, "orders", sayHello), "read-only")
	testkit.Equal(t, c.Read("orders.yaml"), before)
}

func TestAChangeOnDiskIsNotOverwritten(t *testing.T) {
	c := open(t, ordersFlow)
	version, path := c.agent("orders").Version, filepath.Join(c.Path, "orders.yaml")
	info, _ := os.Stat(path)
	theirs := strings.Replace(c.Read("orders.yaml"), "short", "brief", 1)
	c.Write("orders.yaml", theirs)
	testkit.Must(t, os.Chtimes(path, info.ModTime(), info.ModTime())) // neither size nor time gives it away
	c.expect(409, "PATCH", "agents/orders", `{"version":"`+version+`","edits":[`+sayHello+`]}`)
	testkit.Equal(t, c.Read("orders.yaml"), theirs)
}

func TestLinksAreFollowedOnlyInsideTheFolder(t *testing.T) {
	c, outside := open(t, ordersFlow), testkit.NewFolder(t, ordersFlow)
	before := outside.Read("orders.yaml")
	testkit.Must(t, os.Symlink(filepath.Join(outside.Path, "orders.yaml"), filepath.Join(c.Path, "far.yaml")))
	testkit.Must(t, os.Symlink("orders.yaml", filepath.Join(c.Path, "near.yaml")))
	testkit.Contains(t, c.edit(422, "far", sayHello), "outside the flows folder")
	testkit.Equal(t, outside.Read("orders.yaml"), before)
	c.edit(200, "near", sayHello)
	testkit.Contains(t, c.Read("orders.yaml"), "say: Hello.")
	_, err := os.Readlink(filepath.Join(c.Path, "near.yaml"))
	testkit.Must(t, err)
}

func TestSecretsAreMaskedAndSurviveEdits(t *testing.T) {
	c := open(t, "testdata/secrets.yaml")
	before := c.Read("secrets.yaml")
	c.Write("broken.yaml", strings.Replace(before, "to: bye", "to: nowhere", 1))
	for _, id := range []string{"secrets", "broken"} {
		if shown := c.expect(200, "GET", "agents/"+id, ""); strings.Contains(shown, "hidden-") {
			t.Errorf("a secret is shown: %s", shown)
		}
	}
	source, err := document.ParseJSON(c.agent("secrets").Source)
	testkit.Must(t, err)
	changes := strings.NewReplacer("region=eu", "region=us", "Never say", "Do not say", "Authorization", "Proxy-Authorization")
	c.edit(200, "secrets", fmt.Sprintf(`{"path":["mcps"],"value":%s},{"path":["nodes"],"value":%s}`,
		changes.Replace(source.Get("mcps").String()), changes.Replace(source.Get("nodes").String())))
	testkit.Equal(t, c.Read("secrets.yaml"), changes.Replace(before))
}

func TestABrokenFlowIsDrawnAndCanBeMended(t *testing.T) {
	c := open(t, ordersFlow)
	good := c.Read("orders.yaml")
	c.Write("orders.yaml", strings.Replace(good, "type: end", "type: ending", 1))
	agent := c.agent("orders")
	testkit.Equal(t, []any{agent.Broken, len(agent.Nodes), agent.Edges[0].To}, []any{true, 2, "bye"})
	if !slices.Contains(agent.Problems, struct{ Node, Severity string }{"bye", "error"}) {
		t.Errorf("no error is on the node: %v", agent.Problems)
	}
	c.expect(422, "POST", "agents/orders/calls", "")
	c.edit(200, "orders", `{"path":["nodes","1","type"],"value":"end"}`)
	testkit.Equal(t, c.Read("orders.yaml"), good)

	for _, text := range []string{"nodes: [", "", "nodes: 3", "nodes: [3, {id: a, edges: [4, null], next: []}]", "[1]"} {
		c.Write("orders.yaml", text)
		testkit.Equal(t, c.agent("orders").Broken, true)
		testkit.Contains(t, c.expect(200, "GET", "agents", ""), `"id":"orders"`)
		c.edit(422, "orders", `{"path":["a","b"],"value":1}`)
	}
}

func TestTheVariablesToAskFor(t *testing.T) {
	testkit.Equal(t, open(t, orderStatus).agent("order-status").Inputs, []string{"mcp_token"})
}

func TestEveryRealExportIsDrawnAndEditedInPlace(t *testing.T) {
	names, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(names) == 0 {
		testkit.Missing(t, "corpus beside the repository")
	}
	for _, name := range names {
		c, base := open(t, name), filepath.Base(name)
		id, before := strings.TrimSuffix(base, ".json"), c.Read(base)
		agent := c.agent(id)
		source, err := document.ParseJSON(agent.Source)
		testkit.Must(t, err)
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
		testkit.Contains(t, c.Read(base), `"x"`)
		c.edit(200, id, fmt.Sprintf(`{"path":%s,"value":%s}`, strings.ReplaceAll(path, " ", ","), agent.Engine.In(source)))
		testkit.Equal(t, c.Read(base), before)
	}
}
