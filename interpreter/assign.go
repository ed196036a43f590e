package interpreter

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
)

// maxAssignedBytes keeps a value that is built from itself from growing without end.
const maxAssignedBytes = 1 << 20

// assignOnEntry carries out the set and compute of the node that the call has just entered.
func (s *Session) assignOnEntry() {
	for _, assignment := range s.node.Assignments {
		s.assign(assignment)
	}
}

func (s *Session) assign(assignment graph.Assignment) {
	name, vars := assignment.Name, &s.state.Vars
	source := &watchedScope{vars: vars}
	text, set := assignment.Value(source)
	if source.bytes > 4*maxAssignedBytes || set && len(text) > maxAssignedBytes {
		s.problem("%s is not set, since its value passes the limit of %d MiB", name, maxAssignedBytes>>20)
		set = false
	}
	if _, had := vars.Collected[name]; !had && !set {
		return
	}
	s.keepForUndo(name)
	var value *variables.Value
	if set {
		value = &variables.Value{Text: text}
	}
	if set && source.gaveSecret && text != "true" && text != "false" {
		vars.Inherit(name)
	}
	vars.Collect(name, value)
	s.report([]string{name})
}

// A watchedScope notes what an assignment has read.
type watchedScope struct {
	vars       *variables.Vars
	gaveSecret bool
	bytes      int
}

func (w *watchedScope) Lookup(name string) (string, bool) {
	if w.bytes > 4*maxAssignedBytes {
		return "", false
	}
	value, set := w.vars.Lookup(name)
	w.gaveSecret = w.gaveSecret || set && (w.vars.Secret(name) || w.vars.FiltersSecret(name))
	w.bytes += len(value)
	return value, set
}
