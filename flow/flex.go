package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/template"
)

// How much of a node a flex jump's description quotes.
const (
	flexWords      = 30
	flexConditions = 3
)

// openFlex lets the model jump to any node of a scope, as if each were global.
func (c *compiler) openFlex(in *loader.Scope) {
	conditions := map[*graph.Node][]string{}
	for _, id := range in.NodeIDs {
		for _, edge := range in.Nodes[id].Edges {
			known := conditions[edge.Target]
			if text := gist(edge.Prompt); text != "" && len(known) < flexConditions && !slices.Contains(known, text) {
				conditions[edge.Target] = append(known, text)
			}
		}
	}
	for _, id := range in.NodeIDs {
		node := in.Nodes[id]
		if node.Global != nil {
			continue
		}
		jump := graph.FixedEdge(graph.EdgeGlobal, nil, node)
		jump.Prompt = template.New(describeJump(node, conditions[node]))
		jump.Source = node.Source
		node.Global = &graph.Global{Jump: jump, Flex: true}
		c.Graph.Globals = append(c.Graph.Globals, node)
	}
}

func describeJump(node *graph.Node, conditions []string) string {
	sentences := []string{`The conversation now needs the step "` + gist(template.New(node.Name)) + `".`}
	if len(conditions) > 0 {
		sentences = append(sentences, "It is for when: "+strings.Join(conditions, "; or: "))
	}
	var does *template.Template
	if node.Instruction != nil {
		does = node.Instruction.Text
	} else if node.Action != nil {
		does = cmp.Or(node.Action.Description, template.New(node.Action.Name))
	}
	if text := gist(does); text != "" {
		sentences = append(sentences, "It does this: "+text)
	}
	return strings.Join(sentences, "\n")
}

var withoutBraces = strings.NewReplacer("{", "", "}", "")

// gist is the start of a text. It names its variables, which may not be set yet.
func gist(text *template.Template) string {
	words := strings.Fields(withoutBraces.Replace(text.Source()))
	if len(words) > flexWords {
		words = append(words[:flexWords], "…")
	}
	return strings.Join(words, " ")
}
