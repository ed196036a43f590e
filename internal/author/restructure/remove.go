package restructure

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// A Removal takes something out of a flow.
type Removal struct {
	Edits []Edit
	// Rules are the claims that go with it, in words.
	Rules []string
}

// Remove takes out a node, the ways to it, its position and what the rules say of it.
func (f *Flow) Remove(node *graph.Node) (Removal, error) {
	in, err := f.scopeOf(node)
	if err != nil {
		return Removal{}, err
	}
	id, siblings := f.localID(node), itemsOf(in.Get(f.keys().list))
	if names(in.Get(f.keys().start), id) || node.ID == f.Graph.Start.To {
		return Removal{}, errors.New("calls start at this node; make another the start first")
	}
	gone := []*document.Node{node.Source}
	for _, sibling := range siblings {
		for _, way := range waysFrom(sibling) {
			if slices.ContainsFunc(destinationsOf(way), func(to *document.Node) bool { return names(to, id) }) {
				gone = append(gone, f.cut(way))
			}
		}
	}
	if position := in.Get("layout").Get(id); position != nil {
		gone = append(gone, position)
	}
	goes := func(mention *document.Node) bool {
		meant := f.meantBy(mention)
		return meant != nil && (same(meant, node) || same(meant.Parent, node))
	}
	for _, entry := range f.settings("ignore") {
		if slices.ContainsFunc(subjectsOf(entry), goes) {
			gone = append(gone, entry)
		}
	}
	var removal Removal
	for _, rule := range f.settings("rules") {
		parts, claims := partsOfRule(rule, goes)
		gone = append(gone, parts...)
		removal.Rules = append(removal.Rules, claims...)
	}
	removal.Edits = f.removing(gone)
	return removal, nil
}

// Unlink takes out the node's edge with this key.
func (f *Flow) Unlink(node *graph.Node, key string) ([]Edit, error) {
	if _, err := f.scopeOf(node); err != nil {
		return nil, err
	}
	for _, edge := range node.Exits() {
		if edge.Key == key {
			return f.removing([]*document.Node{f.cut(edge.Source)}), nil
		}
	}
	return nil, errors.New("the node has no such edge")
}

// cut returns what must go for a way to be gone. Retell's slots stay, unwired, as its editor leaves them.
func (f *Flow) cut(way *document.Node) *document.Node {
	if path := f.at(way); path[:len(path)-1].In(f.root).Kind == document.Map {
		return cmp.Or(way.Get("destination_node_id"), way)
	}
	return way
}

// partsOfRule returns what must go from a rule along with some nodes, and the claims that are lost so.
func partsOfRule(rule *document.Node, goes func(*document.Node) bool) (parts []*document.Node, claims []string) {
	subjects, after := subjectsOf(rule), oneOrMore(rule.Get("only_after"))
	if len(subjects) == 0 {
		return nil, nil
	}
	claim := func(words ...string) {
		text := subjects[0].Text + " " + strings.Join(words, " ")
		if name := rule.Get("name"); name != nil {
			text = name.Text + ": " + text
		}
		claims = append(claims, text)
	}
	whole := goes(subjects[0])
	for _, earlier := range after {
		if whole || goes(earlier) {
			parts = append(parts, earlier)
			claim("only after", earlier.Text)
		}
	}
	if test := rule.Get("only_if"); whole && test != nil {
		claim("only if", test.Text)
	}
	if most := rule.Get("at_most"); whole && most.String() == "1" {
		claim("at most once")
	} else if whole && most != nil {
		claim("at most", most.Text, "times")
	}
	if whole || len(parts) > 0 && len(parts) == len(after) && !rule.HasAny("only_if", "at_most") {
		return []*document.Node{rule}, claims
	}
	return parts, claims
}

// mayGoWhenEmpty are the lists and tables that are not left behind with nothing in them.
var mayGoWhenEmpty = []string{"edges", "finetune_transition_examples", "rules", "ignore", "only_after", "layout"}

// removing returns the edits from the end of the file up, so that none shifts the index of a later one.
func (f *Flow) removing(values []*document.Node) (edits []Edit) {
	gone := map[document.Pos]bool{}
	for _, value := range values {
		gone[value.Pos] = true
	}
	var visit func(value *document.Node)
	visit = func(value *document.Node) {
		inner := slices.Clone(value.Items)
		for _, field := range value.Fields {
			inner = append(inner, field.Value)
		}
		path := f.at(value)
		emptied := len(inner) > 0 && !slices.ContainsFunc(inner, func(part *document.Node) bool { return !gone[part.Pos] })
		if gone[value.Pos] || emptied && slices.Contains(mayGoWhenEmpty, path[len(path)-1]) {
			edits = append(edits, Edit{Path: path})
			return
		}
		for _, part := range slices.Backward(inner) {
			visit(part)
		}
	}
	visit(f.root)
	return edits
}
