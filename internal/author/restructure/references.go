package restructure

import (
	"slices"

	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

var destinationKeys = []string{"to", "destination_node_id", "destination_state_name"}

// waysFrom returns a node's edges, slots and examples of a transition. They are read from
// the file, since the graph lacks those that are never taken.
func waysFrom(node *document.Node) []*document.Node {
	ways := slices.Concat(itemsOf(node.Get("edges")), itemsOf(node.Get("finetune_transition_examples")))
	slotKeys := catalog.SlotKeys()
	for _, kind := range catalog.SlotKinds {
		for _, slot := range node.Only(slotKeys[kind]...).Fields {
			if !slices.Contains(ways, slot.Value) {
				ways = append(ways, slot.Value)
			}
		}
	}
	return ways
}

// destinationsOf returns the values in a way that name where it leads.
func destinationsOf(way *document.Node) (ids []*document.Node) {
	if way.Kind != document.Map {
		return []*document.Node{way}
	}
	for _, field := range way.Only(destinationKeys...).Fields {
		ids = append(ids, field.Value)
	}
	return ids
}

func names(value *document.Node, id string) bool {
	return value != nil && value.Kind != document.Null && value.Text == id
}

func itemsOf(list *document.Node) []*document.Node {
	if list == nil {
		return nil
	}
	return list.Items
}

func oneOrMore(value *document.Node) []*document.Node {
	if value == nil || value.Kind == document.List {
		return itemsOf(value)
	}
	return []*document.Node{value}
}

// settings returns the entries of the file's rules or ignore, wherever the check reads them.
func (f *Flow) settings(key string) (entries []*document.Node) {
	holders := []*document.Node{f.Graph.Source, f.Graph.Agent}
	for _, node := range f.Graph.Nodes {
		if node.File == f.file {
			holders = append(holders, node.Source)
		}
	}
	for _, holder := range holders {
		for _, entry := range oneOrMore(holder.Get(key)) {
			if entry.Kind == document.Map && !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// subjectsOf returns the values that name the node which a rule or an entry of ignore is about.
func subjectsOf(entry *document.Node) []*document.Node {
	return slices.Concat(oneOrMore(entry.Get("reach")), oneOrMore(entry.Get("node")))
}

func (f *Flow) meantBy(mention *document.Node) *graph.Node {
	if meant := f.Graph.MeantBy(mention.String()); len(meant) == 1 {
		return meant[0]
	}
	return nil
}

func (f *Flow) at(value *document.Node) rewrite.Path { return f.paths[value.Pos] }
