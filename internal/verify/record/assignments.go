package record

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/interpreter"
)

// keyedSecrets returns the variables that hold a secret's keys, or something made of
// them. A record has stand-ins for those keys, which are as false as a placeholder.
func keyedSecrets(g *graph.Graph) map[string]bool {
	keyed := map[string]bool{}
	for _, node := range g.Nodes {
		if node.CollectsSecret() {
			keyed[node.Collect.Into] = true
		}
	}
	for _, node := range slices.SortedFunc(slices.Values(g.Nodes), func(a, b *graph.Node) int { return a.Rank - b.Rank }) {
		for _, assignment := range node.Assignments {
			isTest := assignment.Expression != nil && assignment.Expression.IsTest()
			if !isTest && slices.ContainsFunc(usage.PlaceholdersOf(assignment), func(name string) bool { return keyed[name] }) {
				keyed[assignment.Name] = true
			}
		}
	}
	return keyed
}

// judgeAssignments has a node take from the call what it worked out from a secret, unless that was masked.
func (p *player) judgeAssignments(node *graph.Node) {
	node.Assignments = slices.Clone(node.Assignments)
	for i, assignment := range node.Assignments {
		node.Assignments[i].Known = func(scope condition.Scope) (value string, set, known bool) {
			watched := &spy{standIns: p.secrets, lookup: scope.Lookup}
			assignment.Value(watched)
			recorded, found := p.recordedValue(node.ID, assignment.Name)
			if !watched.noticed || !found || strings.Contains(recorded.Text, variables.Mask) {
				return "", false, false
			}
			return recorded.Text, recorded.Kind == interpreter.EventSet, true
		}
	}
}

// recordedValue returns the event with which a node changed a variable in the current step.
func (p *player) recordedValue(node, name string) (event interpreter.Event, found bool) {
	for _, event := range p.stepEvents {
		changes := event.Kind == interpreter.EventSet || event.Kind == interpreter.EventUnset
		if changes && event.Name == name && p.counterpart(event.Node) == node {
			return event, true
		}
	}
	return event, false
}
