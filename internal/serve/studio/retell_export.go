package studio

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/convert"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// isRetellExport reports whether a file may be on its way back to Retell.
func isRetellExport(now *snapshot) bool {
	g := graph.Of(now.flow)
	isLong := func(node *graph.Node) bool { return node.Source.HasAny("instruction", "display_position") }
	wrapped := g.Agent != g.Source && g.Source.Get("agent") == nil
	return strings.EqualFold(filepath.Ext(now.main), ".json") &&
		(wrapped || g.Source.HasAny("conversation_flow_id", "llm_id") || slices.ContainsFunc(g.Nodes, isLong))
}

// notInRetell lists what Retell lacks, and the short spellings that only callflow reads.
func notInRetell(f *flow.Flow) (messages []string) {
	_, lacking := convert.ToJSON(f)
	reported := map[document.Pos]bool{}
	for _, problem := range lacking {
		messages = append(messages, problem.Message)
		reported[document.Pos{Line: problem.Line, Column: problem.Column}] = true
	}
	note := func(in *document.Node, keys ...string) {
		for _, field := range in.Only(keys...).Fields {
			if !reported[field.Pos] && !reported[field.Value.Pos] {
				messages = append(messages, fmt.Sprintf("Retell does not read %s; callflow convert writes it in Retell's form", field.Key))
			}
		}
	}
	shortKeys := []string{"say", "prompt"}
	for _, slot := range catalog.CommonSlots {
		shortKeys = append(shortKeys, slot.Short)
	}
	for _, node := range graph.Of(f).Nodes {
		note(node.Source, shortKeys...)
		for _, edge := range cmp.Or(node.Source.Get("edges"), &document.Node{}).Items {
			note(edge, "to", "when", "equation", "prompt")
		}
	}
	return messages
}
