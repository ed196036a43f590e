// Package restructure works out the edits that rename or remove a part of a
// flow, together with everything in its file that refers to that part.
package restructure

import (
	"errors"
	"slices"
	"strconv"

	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// An Edit sets the value at a path, or removes it if it has none.
type Edit struct {
	Path  rewrite.Path   `json:"path"`
	Value *document.Node `json:"value,omitempty"`
}

// A Flow is a graph, and the place of each of its parts in its own file.
type Flow struct {
	Graph *graph.Graph

	file  string
	root  *document.Node
	paths map[document.Pos]rewrite.Path
}

// New takes a graph and the JSON document of the file that it was made from.
func New(g *graph.Graph, file string, root *document.Node) *Flow {
	f := &Flow{Graph: g, file: file, root: root, paths: map[document.Pos]rewrite.Path{}}
	walk(root, rewrite.Path{}, func(value *document.Node, path rewrite.Path) { f.paths[value.Pos] = path })
	return f
}

func walk(value *document.Node, path rewrite.Path, visit func(*document.Node, rewrite.Path)) {
	visit(value, path)
	for i, item := range value.Items {
		walk(item, path.Child(strconv.Itoa(i)), visit)
	}
	for _, field := range value.Fields {
		walk(field.Value, path.Child(field.Key), visit)
	}
}

// Engine leads to the flow inside its export.
func (f *Flow) Engine() rewrite.Path { return f.paths[f.Graph.Source.Pos] }

// PathOf returns nil for a node in another file.
func (f *Flow) PathOf(node *graph.Node) rewrite.Path {
	if node.File != f.file {
		return nil
	}
	return f.paths[node.Source.Pos]
}

// PositionOf returns the map with a node's x and y: Retell's on the node, or else its line in the layout table.
func (f *Flow) PositionOf(node *graph.Node) *document.Node {
	if own := node.Source.Get("display_position"); own != nil {
		return own
	}
	if scope, err := f.scopeOf(node); err == nil {
		return scope.Get("layout").Get(f.localID(node))
	}
	return nil
}

// A scope is the flow or component that lists a node.
type scope struct {
	*document.Node
	path rewrite.Path
}

func (f *Flow) scopeOf(node *graph.Node) (scope, error) {
	path := f.PathOf(node)
	switch {
	case path == nil:
		return scope{}, errors.New("this node is in a shared component's own file, which the studio does not edit")
	case slices.Equal(path, f.Engine()):
		return scope{}, errors.New("a single-prompt agent has no other node, and no id for this one")
	}
	path = path[:len(path)-2]
	return scope{path.In(f.root), path}, nil
}

// keys are those that differ between a flow and a prompt agent.
type keys struct{ list, id, start string }

func (f *Flow) keys() keys {
	if f.Graph.PromptAgent {
		return keys{"states", "name", "starting_state"}
	}
	return keys{"nodes", "id", "start_node_id"}
}

func (f *Flow) localID(node *graph.Node) string { return node.Source.Get(f.keys().id).String() }

// same is also true of the copies that each use of a component makes of its nodes.
func same(a, b *graph.Node) bool {
	return a != nil && a.File == b.File && a.Source.Pos == b.Source.Pos
}
