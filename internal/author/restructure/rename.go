package restructure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// Rename gives a node an id and a name. With no name it goes by its id, as a state always does.
func (f *Flow) Rename(node *graph.Node, id, name string) ([]Edit, error) {
	in, err := f.scopeOf(node)
	if err != nil {
		return nil, err
	}
	var edits []Edit
	if old := f.localID(node); id != old {
		if err := f.checkID(in, id); err != nil {
			return nil, err
		}
		edits = f.changeID(in, node, old, id)
	}
	if f.Graph.PromptAgent {
		name = ""
	} else if name != node.Source.Get("name").String() {
		edit := Edit{Path: f.PathOf(node).Child("name")}
		if name != "" {
			edit.Value = document.Text(name)
		}
		edits = append(edits, edit)
	}
	return append(edits, f.followInRules(f.renamed(node, id, cmp.Or(name, id)))...), nil
}

func (f *Flow) checkID(in scope, id string) error {
	// A slash parts a component from its node, and a scenario names an edge as NODE#2.
	if id == "" || strings.ContainsAny(id, "/#") || strings.ContainsFunc(id, unicode.IsControl) {
		return errors.New("an id cannot be empty, or hold a slash or a #")
	}
	for _, other := range itemsOf(in.Get(f.keys().list)) {
		if names(other.Get(f.keys().id), id) {
			return fmt.Errorf("another node has the id %q", id)
		}
	}
	return nil
}

func (f *Flow) changeID(in scope, node *graph.Node, old, id string) (edits []Edit) {
	mentions := []*document.Node{node.Source.Get(f.keys().id), in.Get(f.keys().start)}
	for _, sibling := range itemsOf(in.Get(f.keys().list)) {
		for _, way := range waysFrom(sibling) {
			mentions = append(mentions, destinationsOf(way)...)
		}
	}
	for _, mention := range mentions {
		if names(mention, old) {
			edits = append(edits, Edit{f.at(mention), document.Text(id)})
		}
	}
	if layout := in.Get("layout"); layout.Field(old) != nil {
		changed := layout.Without(id)
		changed.Field(old).Key = id
		edits = append(edits, Edit{f.at(layout), changed})
	}
	return edits
}

// renamed returns a graph with just the ids and names that the nodes will have, in their order.
func (f *Flow) renamed(node *graph.Node, id, name string) *graph.Graph {
	after := &graph.Graph{ByID: map[string]*graph.Node{}}
	for _, old := range f.Graph.Nodes {
		changed := &graph.Node{ID: old.ID, Name: old.Name}
		if same(old, node) {
			changed.ID = strings.TrimSuffix(old.ID, f.localID(node)) + id
			changed.Name = name
		} else if same(old.Parent, node) {
			changed.ID = id + strings.TrimPrefix(old.ID, node.ID)
		}
		after.Nodes = append(after.Nodes, changed)
		after.ByID[changed.ID] = changed
	}
	return after
}

// followInRules keeps each rule on its node. That may be another node, whose name is no longer its own alone.
func (f *Flow) followInRules(after *graph.Graph) (edits []Edit) {
	for _, entry := range slices.Concat(f.settings("rules"), f.settings("ignore")) {
		for _, mention := range slices.Concat(subjectsOf(entry), oneOrMore(entry.Get("only_after"))) {
			old := f.meantBy(mention)
			if old == nil {
				continue
			}
			now := after.Nodes[slices.Index(f.Graph.Nodes, old)]
			means := func(text string) bool { return slices.Equal(after.MeantBy(text), []*graph.Node{now}) }
			switch {
			case mention.Text == old.ID && now.ID != old.ID:
				edits = append(edits, Edit{f.at(mention), document.Text(now.ID)})
			case means(mention.Text):
			case means(now.Name):
				edits = append(edits, Edit{f.at(mention), document.Text(now.Name)})
			default:
				edits = append(edits, Edit{f.at(mention), document.Text(now.ID)})
			}
		}
	}
	return edits
}
