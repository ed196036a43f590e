package diff

import (
	"slices"
	"strconv"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
)

// secretLists are the keys that correct the guess of which names are secret.
var secretLists = []string{"secrets", "not_secret"}

// secretNames describes one of the secretLists, which may stand in the flow or in the agent.
func (d *describer) secretNames(key string) *part {
	value := d.graph.Source.Get(key)
	if !d.graph.Source.HasAny(key) {
		value = d.graph.Agent.Get(key)
	}
	var names []string
	for _, name := range append(slices.Clip(itemsOf(value)), value) {
		if name != nil && name.Kind == document.String {
			names = append(names, loader.VariableName(name.Text))
		}
	}
	slices.Sort(names)
	described := group(record, key)
	for _, name := range slices.Compact(names) {
		described.add(truth(name, true))
	}
	return described
}

// written returns the assignments of a node's set and compute, in the order that they are made.
func written(node *graph.Node) []graph.Assignment {
	return slices.DeleteFunc(slices.Clone(node.Assignments), func(assignment graph.Assignment) bool {
		return assignment.Source == node.Source.Get("collect")
	})
}

// keyOf says whether an assignment stands under set or under compute.
func keyOf(node *graph.Node, assignment graph.Assignment) string {
	isIt := func(field document.Field) bool { return field.Value == assignment.Source }
	if assignment.Template == nil && slices.ContainsFunc(lastOfEach(node.Source.Get(catalog.Compute.Key)), isIt) {
		return catalog.Compute.Key
	}
	return catalog.Set.Key
}

// assignments describes set or compute, but for the order.
func assignments(key string, node *graph.Node) *part {
	described := group(record, key)
	for _, assignment := range written(node) {
		if keyOf(node, assignment) == key {
			described.add(assignedValue(assignment))
		}
	}
	return described
}

func assignedValue(assignment graph.Assignment) *part {
	described := &part{key: assignment.Name, value: assignment.Source}
	switch {
	case assignment.Expression != nil:
		described.meaning = sortedTerm(assignment.Expression.Term())
	case assignment.Template != nil:
		described.meaning = strconv.Quote(assignment.Source.String()) // a variable is text, so 2 is "2"
	default:
		described.value = document.Text("(unset)") // a report's null is what is absent
	}
	return described
}

// compareAssignmentOrder notes a new order of the assignments that both versions of a node have.
func (c *comparer) compareAssignmentOrder(at site, oldNode, newNode *graph.Node) {
	oldPaths, newPaths := assignmentPaths(oldNode), assignmentPaths(newNode)
	before, after := orderOf(oldPaths, newPaths), orderOf(newPaths, oldPaths)
	if before.fingerprint() != after.fingerprint() {
		at.field, at.about = "set and compute", aboutOrder
		c.note(at, before, after)
	}
}

func assignmentPaths(node *graph.Node) (paths []string) {
	for _, assignment := range written(node) {
		paths = append(paths, keyOf(node, assignment)+"."+assignment.Name)
	}
	return paths
}

// orderOf lists those of the paths that are among the others too.
func orderOf(paths, others []string) *part {
	order := group(sequence, "")
	for _, path := range paths {
		if slices.Contains(others, path) {
			order.add(exactly("", path))
		}
	}
	return order
}

func collected(source *document.Node, node *graph.Node) *part {
	if node.Collect == nil {
		return nil
	}
	parts := node.Type.Fields.Get("collect").Parts
	usual := func(key string) *document.Node { return usualOf(parts.Get(key)) }
	endKey := func(key string) *part { return exactly("termination_key", key) } // "" is none
	return group(record, "collect",
		text("into", node.Collect.Into),
		scalar("digits", source.Get("digits"), document.Scalar("0")),
		orUsual(endKey(node.Collect.Terminator), endKey(usual("termination_key").String())),
		setting("timeout_ms", milliseconds(node.Collect.Timeout), usual("timeout_ms")),
		orUsual(truth("secret", node.Collect.Secret), truth("secret", false)),
	)
}
