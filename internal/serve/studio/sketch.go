package studio

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/nodes"
)

// sketch makes out what it can of a flow that does not compile, so that its
// errors can be seen on their nodes and mended there. It is fit only to be drawn.
func sketch(file string, root *document.Node) *graph.Graph {
	engine := engineIn(root)
	if engine == nil {
		return nil
	}
	list := cmp.Or(engine.Get("nodes"), engine.Get("states"))
	g := &graph.Graph{Source: engine, PromptAgent: engine.Get("nodes") == nil, ByID: map[string]*graph.Node{}, Start: &graph.Edge{}}
	g.Start.To = firstText(engine, "start_node_id", "starting_state")
	for _, source := range list.Items {
		id := firstText(source, "id", "name")
		if id == "" || g.ByID[id] != nil {
			continue
		}
		text := cmp.Or(firstText(source, "say", "prompt", "state_prompt", "instruction"), firstText(source.Get("instruction"), "text"))
		g.ByID[id] = &graph.Node{
			ID: id, Name: firstText(source, "name", "id"), File: file, Source: source,
			Type:        graph.NodeType(nodes.NodeKind(firstText(source, "type"))),
			Instruction: &graph.Line{Text: template.New(text)},
		}
		g.Nodes = append(g.Nodes, g.ByID[id])
	}
	slotKeys := catalog.SlotKeys()
	for _, node := range g.Nodes {
		g.Start.To = cmp.Or(g.Start.To, node.ID)
		link := func(kind string, source *document.Node, label string) {
			to := cmp.Or(source.Text, firstText(source, "to", "destination_node_id", "destination_state_name"))
			if g.ByID[to] != nil {
				key := node.ID + "#" + strconv.Itoa(len(node.Edges))
				node.Edges = append(node.Edges, &graph.Edge{Source: source, EdgeInfo: graph.EdgeInfo{Kind: kind, Key: key, To: to, Condition: label}})
			}
		}
		for _, edge := range cmp.Or(node.Source.Get("edges"), &document.Node{}).Items {
			if test := testOf(edge); test != "" {
				link(graph.EdgeWhen, edge, test)
			} else {
				link(graph.EdgePrompt, edge, cmp.Or(firstText(edge.Get("transition_condition"), "prompt"), firstText(edge, "prompt", "description", "condition")))
			}
		}
		for _, kind := range catalog.SlotKinds {
			for _, field := range node.Source.Only(slotKeys[kind]...).Fields {
				link(kind, field.Value, "")
			}
		}
	}
	return g
}

// testOf spells out the condition of an edge that the model does not choose.
func testOf(edge *document.Node) string {
	long := edge.Get("transition_condition")
	var equations []string
	for _, equation := range cmp.Or(long.Get("equations"), &document.Node{}).Items {
		equations = append(equations, equation.Text+firstText(equation, "left")+" "+firstText(equation, "operator")+" "+firstText(equation, "right"))
	}
	return cmp.Or(firstText(edge, "when", "equation"), strings.Join(equations, " "+cmp.Or(firstText(long, "operator"), "&&")+" "))
}

// engineIn finds the map that holds the nodes, inside any wrapper.
func engineIn(node *document.Node) *document.Node {
	if cmp.Or(node.Get("nodes"), node.Get("states")) != nil {
		return node
	}
	for _, inner := range slices.Concat(node.Items, []*document.Node{node.Get("items"), node.Get("conversationFlow"), node.Get("retellLlmData")}) {
		if inner != nil && inner.Get("conversation_flow_component_id") == nil {
			if engine := engineIn(inner); engine != nil {
				return engine
			}
		}
	}
	return nil
}

// firstText returns the first scalar under any of the keys.
func firstText(node *document.Node, keys ...string) string {
	for _, key := range keys {
		if value := node.Get(key); value != nil && value.Text != "" {
			return value.Text
		}
	}
	return ""
}
