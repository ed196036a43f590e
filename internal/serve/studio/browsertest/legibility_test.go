package browsertest

import (
	"testing"

	"github.com/callflow/callflow/internal/testkit"
)

const madeUpIDs = `start_node_id: node-1700000000001
nodes:
  - id: node-1700000000001
    name: Welcome
    prompt: Greet the caller.
    edges:
      - {id: edge-1700000000009, prompt: Is done, to: node-1700000000002}
  - {id: node-1700000000002, name: Farewell, type: end, prompt: Take leave.}
  - {id: node-1700000000003, name: End Call, type: end, say: Bye.}
  - {id: node-1700000000004, name: End Call, type: end, say: So long.}
`

func TestLegibility(t *testing.T) {
	b := newBrowser(t)
	open := func(t *testing.T) *page {
		flows := testkit.NewFolder(t)
		flows.Write("export.yaml", madeUpIDs)
		return b.serve(flows, withKey)
	}
	t.Run("diffs name nodes", func(t *testing.T) { testDiffsNameNodes(open(t)) })
	t.Run("the search's list closes", func(t *testing.T) {
		p := open(t)
		p.click("Node")
		p.fill("Search nodes", "End Call")
		p.see("2 nodes")
		p.click("Global settings")
		p.until(`seen("#found").length === 0 && control("Search nodes").value === "End Call"`)
		p.fill("Search nodes", "So long")
		p.click("End Call")
		p.see("End · node-1700000000004")
	})
	t.Run("a function node without functions", func(t *testing.T) {
		p := open(t)
		p.click("Add node")
		p.choose("Type", "Function")
		p.see("The flow has none yet. Add one under Global settings")
	})
}

func testDiffsNameNodes(p *page) {
	p.click("Tests")
	p.see("Proved unreachable, and not counted: 2 nodes.")
	p.click("Generate the missing ones")
	p.see("1 passed")

	p.click("Welcome")
	p.choose("Target of edge 1", "End Call · Bye. · node-1700000000003")
	wait[bool](p, `const line = seen(".actions [aria-expanded]")[0]; line?.click(); return Boolean(line)`)
	p.until(`seen(".review del")[0]?.textContent === '"Farewell"' && seen(".review ins")[0].textContent === '"End Call" …000003'`)
	p.until(`!seen(".review")[0].innerText.includes("-1700")`)
	p.save("Save")

	// A node that is gone is known by the name in the golden.
	p.change("export.yaml", "  - {id: node-1700000000002, name: Farewell, type: end, prompt: Take leave.}\n", "")
	p.until(`!named(".card", "Farewell")`)
	p.click("Tests")
	p.see(`-enter "Farewell" (prompt`)
	p.see("in place of Farewell.")
	p.see(`-  agent: [Farewell]`)
	p.see(`+enter "End Call" …000003 (prompt`)

	p.change("export.yaml", "    edges:\n", "    edges:\n      - {prompt: Is cross, to: node-1700000000004}\n")
	p.see(`at "Welcome" the model could choose go: End Call …000004`)
	p.until(`/^line \d+: /.test(seen(".failure")[0].innerText)`)
}
