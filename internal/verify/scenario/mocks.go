package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/adapter/sandbox"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/nodes"
)

// A mockSet holds the mocks that are still unused, by name.
type mockSet map[string][]Mock

func newMockSet(tools []Mocks) mockSet {
	set := mockSet{}
	for _, tool := range tools {
		set[tool.Name] = tool.Calls
	}
	return set
}

// mockNames returns the names that a tool's mocks may stand under, the most exact first.
func mockNames(node *graph.Node, tool *graph.Tool) (names []string) {
	if tool.Remote != "" && tool.Server != nil {
		names = append(names, tool.Server.ID+"/"+tool.Remote, tool.Server.Name+"/"+tool.Remote)
	}
	names = append(names, tool.Name, tool.Remote)
	if tool == node.Action {
		names = append(names, node.ID, node.Name)
	}
	return names
}

// find returns the name under which the tool has a mock left.
func (set mockSet) find(node *graph.Node, tool *graph.Tool) (name string, found bool) {
	for _, name := range mockNames(node, tool) {
		if name != "" && len(set[name]) > 0 {
			return name, true
		}
	}
	return "", false
}

// take returns the mock for a call, and uses it up unless it repeats.
func (set mockSet) take(node *graph.Node, tool *graph.Tool, call *nodes.ToolCall) (Mock, bool) {
	sent, _ := document.ParseJSON(call.Arguments)
	for _, name := range mockNames(node, tool) {
		index := slices.IndexFunc(set[name], func(mock Mock) bool { return mock.When == nil || sent != nil && sameJSON(mock.When, sent, false) })
		if name == "" || index < 0 {
			continue
		}
		mock := set[name][index]
		if !mock.Repeats {
			set[name] = set[name][index+1:]
		}
		return mock, true
	}
	return Mock{}, false
}

// mockedArguments returns what a model would fill in for a call that has
// earlier ones of the same tool before it.
func (p *player) mockedArguments(nodeID, toolName string, parameters *document.Node, earlier int) *document.Node {
	node := p.graph.ByID[nodeID]
	tool := node.Tool(toolName)
	name, _ := p.mocks.find(node, tool)
	if earlier >= len(p.mocks[name]) || p.mocks[name][earlier].Args == nil {
		return nil
	}
	// What the flow fixes is sent, but is not the model's to give.
	fixed := tool.Parameters
	return p.mocks[name][earlier].Args.Filter(func(field document.Field) bool {
		return parameters.Get("properties").Get(field.Key) != nil || fixed == nil || fixed.Root.Get("properties").Get(field.Key) == nil
	})
}

// call returns a call's result, and for how many turns it is held back.
func (p *player) call(ctx context.Context, call *nodes.ToolCall) (result nodes.ToolResult, delay int) {
	node := cmp.Or(p.graph.ByID[call.Node], &graph.Node{ID: "(session tools)"})
	tool := p.graph.ToolOf(call.Node, call.Name)
	if p.Failures != nil {
		return result, 0
	}
	if call.Kind == nodes.ToolAgentSwap {
		p.swapTarget = drive.SwapTarget(call)
	}
	_, mocked := p.mocks.find(node, tool)
	if !call.Describe {
		if mock, found := p.mocks.take(node, tool, call); found {
			p.checkArguments(mock, tool, call)
			return mock.Result, mock.Delay
		}
	}
	switch {
	case call.Retrieval:
		result = p.search(ctx, call)
	case mocked && call.Describe || call.Kind.OnLine():
	case mocked:
		p.fail(p.script.turn.Pos, "no-mock", "node %q calls %s with %s, which none of its mocks matches", node.ID, call.Name, p.shownArguments(call))
	case p.live != nil && nodes.Accepts(p.live, call):
		result = p.live.Call(ctx, call)
	case call.Describe:
	case call.Kind == nodes.ToolCode:
		var fetched bool
		result, fetched = sandbox.RunOffline(ctx, call, p.driver.Now())
		if fetched {
			p.failUnmocked(node, tool, "runs code that calls fetch")
		}
	default:
		p.failUnmocked(node, tool, "calls "+cmp.Or(tool.Remote, tool.Name))
	}
	return result, 0
}

func (p *player) failUnmocked(node *graph.Node, tool *graph.Tool, does string) {
	name := cmp.Or(tool.Remote, tool.Name)
	remedy := fmt.Sprintf("add one under tools, as in %s: [{result: {…}}]", name)
	if p.scenario.MockHint != "" {
		remedy = p.scenario.MockHint
	}
	var names []string
	for _, mocks := range p.scenario.Tools {
		names = append(names, mocks.Name)
		if slices.Contains(mockNames(node, tool), mocks.Name) && !p.options.improvised {
			p.fail(p.script.turn.Pos, "no-mock", "node %q %s, which has no mock left; each call takes one, and the scenario gives %d", node.ID, does, len(mocks.Calls))
			return
		}
	}
	if len(names) > 0 {
		remedy += "; there are mocks for " + strings.Join(names, ", ") + spell.Hint(name, names)
	}
	p.fail(p.script.turn.Pos, "no-mock", "node %q %s, which has no mock; %s", node.ID, does, remedy)
}

// checkArguments demands exactly the mock's arguments where the flow fixes them.
// Where a model fills them in, the flow may add constants and convert types.
func (p *player) checkArguments(mock Mock, tool *graph.Tool, call *nodes.ToolCall) {
	sent, err := document.ParseJSON(call.Arguments)
	if mock.Args == nil || err != nil || sameJSON(mock.Args, sent, tool.Arguments != nil) {
		return
	}
	report := p.fail
	if !p.scripted() && !p.options.improvised {
		report = p.warn
	}
	report(mock.Args.Pos, "wrong-arguments", "%s was called with %s, want %s", call.Name, p.shownArguments(call), p.masked(mock.Args))
}

func sameJSON(want, got *document.Node, exact bool) bool {
	if !exact && want.Kind < document.List && got.Kind < document.List {
		return want.String() == got.String()
	}
	if want.Kind != got.Kind || exact && len(want.Fields) != len(got.Fields) {
		return false
	}
	if want.Kind < document.List {
		return want.String() == got.String()
	}
	differs := func(field document.Field) bool {
		if other := got.Field(field.Key); other != nil {
			return !sameJSON(field.Value, other.Value, exact)
		}
		return exact || field.Value.Kind != document.Null
	}
	return !slices.ContainsFunc(want.Fields, differs) &&
		slices.EqualFunc(want.Items, got.Items, func(a, b *document.Node) bool { return sameJSON(a, b, exact) })
}

func (p *player) checkMocksUsed() {
	if p.options.improvised {
		return
	}
	for _, tool := range p.scenario.Tools {
		left := p.mocks[tool.Name]
		switch {
		case len(left) == 0:
		case len(left) < len(tool.Calls):
			p.fail(left[0].Pos, "unused-mock", "this mock of %s is unused: the call took %d of its %d", tool.Name, len(tool.Calls)-len(left), len(tool.Calls))
		default:
			names := p.toolNames()
			p.fail(left[0].Pos, "unused-mock", "this mock of %s is unused: the call stopped at %q, and the flow's tools are %s%s", tool.Name,
				p.Session.Node(), cmp.Or(strings.Join(names, ", "), "none"), hintUnlessKnown(tool.Name, names))
		}
	}
}

func hintUnlessKnown(name string, known []string) string {
	if slices.Contains(known, name) {
		return ""
	}
	return spell.Hint(name, known)
}

func (p *player) toolNames() (names []string) {
	for _, node := range p.graph.Nodes {
		for _, tool := range node.AllTools() {
			if tool.CanFail() {
				names = append(names, cmp.Or(tool.Remote, tool.Name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
