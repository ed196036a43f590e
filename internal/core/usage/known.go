package usage

import (
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
)

// Known holds the names that a flow uses for whole variables.
type Known map[string]bool

// KnownIn returns those that have a default, are set, or are read with no path.
func KnownIn(g *graph.Graph, reads []Read) Known {
	known := settledIn(g)
	for _, read := range reads {
		if template.IsPlain(read.Placeholder) {
			known[read.Placeholder] = true
		}
	}
	return known
}

// Behind returns the variable that a placeholder reads. A name with a dot, of which
// the flow knows nothing, is taken for one that the host gives as it stands.
func (k Known) Behind(placeholder string) string {
	if k[placeholder] || template.IsPlain(placeholder) {
		return placeholder
	}
	reference := template.ParseReference(placeholder)
	if !k[reference.Name] && (k[reference.Root] || System(reference.Root) || strings.Contains(reference.Name, "[")) {
		return reference.Root
	}
	return reference.Name
}

// settledIn returns the variables that have a default or that the flow sets.
func settledIn(g *graph.Graph) Known {
	settled := Known{}
	for name := range g.Declared.Defaults {
		settled[name] = true
	}
	for _, node := range append([]*graph.Node{BeforeCall(g)}, g.Nodes...) {
		for _, name := range Writes(node) {
			settled[name] = true
		}
	}
	return settled
}
