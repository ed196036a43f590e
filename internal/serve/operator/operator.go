// Package operator keeps the values of whoever runs a server out of its clients'
// hands. A client may set variables, but it cannot replace one of the
// operator's, nor choose where one of the operator's secrets goes.
package operator

import (
	"maps"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
)

// Variables are the values of serve's --var. Do not change them.
type Variables map[string]string

// Fix returns a flow in which these variables hold, whatever a client sets. Its
// sessions do not save them, so a restored one reads the values of today.
func (v Variables) Fix(f *flow.Flow) *flow.Flow {
	if len(v) == 0 {
		return f
	}
	fixed := *graph.Of(f)
	fixed.Declared.Defaults = maps.Clone(fixed.Declared.Defaults)
	maps.Copy(fixed.Declared.Defaults, v)
	fixed.Declared.Fixed = slices.Sorted(maps.Keys(v))
	served := new(flow.Flow)
	graph.Set(served, &fixed)
	return served
}

// SecretIn returns the names of the variables that a flow uses as credentials, itself or through
// a copy. For a part of a variable, it returns the path.
func (v Variables) SecretIn(f *flow.Flow) (names []string) {
	g := graph.Of(f)
	for _, name := range slices.Concat(g.Declared.SecretNames, originalsOf(g, g.Declared.SecretNames)) {
		if v.readBy(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// readBy reports whether a placeholder reads one of these variables.
func (v Variables) readBy(placeholder string) bool {
	return slices.ContainsFunc(namesBehind(placeholder), func(name string) bool {
		_, set := v[name]
		return set
	})
}
