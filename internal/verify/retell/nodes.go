package retell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
)

// A directory finds the flow's nodes that a log's stand for. One inside a component
// is there once for each use of the component.
type directory struct {
	nodes map[ref][]*graph.Node
	// byID and byName count the log's distinct nodes that were found in each way.
	byID, byName int
}

// newDirectory goes by id, and else by name: an editor gives new ids to a copy of a flow.
func newDirectory(g *graph.Graph, visits []*visit) directory {
	logged := map[string]bool{}
	for _, v := range visits {
		logged[v.node.id] = true
	}
	ids, names := map[string][]*graph.Node{}, map[string][]*graph.Node{}
	for _, node := range g.Nodes {
		own := ownID(node)
		ids[own] = append(ids[own], node)
		if node.Parent != nil {
			ids[node.ID] = append(ids[node.ID], node)
		}
		if !logged[own] && !logged[node.ID] && node.Name != "" {
			names[node.Name] = append(names[node.Name], node)
		}
	}
	d := directory{nodes: map[ref][]*graph.Node{}}
	for _, v := range visits {
		switch _, seen := d.nodes[v.node]; {
		case seen:
		case ids[v.node.id] != nil:
			d.nodes[v.node] = ids[v.node.id]
			d.byID++
		case names[v.node.name] != nil:
			d.nodes[v.node] = names[v.node.name]
			d.byName++
		default:
			d.nodes[v.node] = nil
		}
	}
	return d
}

// ownID is a node's id as its file has it.
func ownID(node *graph.Node) string {
	if node.Parent == nil {
		return node.ID
	}
	return strings.TrimPrefix(node.ID, node.Parent.ID+"/")
}

// is goes by id, since a session runs on a copy of the graph.
func (d directory) is(node *graph.Node, logged ref) bool {
	return slices.ContainsFunc(d.nodes[logged], func(found *graph.Node) bool { return found.ID == node.ID })
}

func (d directory) has(logged ref) bool { return len(d.nodes[logged]) > 0 }

func (d directory) inComponent(logged ref) bool {
	return slices.ContainsFunc(d.nodes[logged], func(node *graph.Node) bool { return node.Parent != nil || node.Component != nil })
}

// isPassage reports whether a node only leads into a component or out of one.
// Retell does not say whether its logs show these, so they may or may not.
func isPassage(node *graph.Node) bool { return node.Inward != nil || node.Outward != nil }

// leadsTo reports whether a way into node gets to the logged one, at once or through passages.
func (d directory) leadsTo(node *graph.Node, logged ref) bool {
	seen := map[*graph.Node]bool{}
	var reaches func(*graph.Node) bool
	reaches = func(node *graph.Node) bool {
		if node == nil || seen[node] {
			return false
		}
		seen[node] = true
		switch {
		case d.is(node, logged):
			return true
		case node.Inward != nil:
			return reaches(node.Inward.Target)
		case node.Outward != nil:
			return d.is(node.Parent, logged) || slices.ContainsFunc(node.Parent.Exits(), func(edge *graph.Edge) bool { return reaches(edge.Target) })
		default:
			return false
		}
	}
	return reaches(node)
}

// exitsTowards reports whether node is the exit of a component that the logged node lies outside of.
// The call must have left, whether or not the flow then goes the same way.
func (d directory) exitsTowards(node *graph.Node, logged ref) bool {
	if node == nil || node.Outward == nil || !d.has(logged) {
		return false
	}
	return !slices.ContainsFunc(d.nodes[logged], func(found *graph.Node) bool { return strings.HasPrefix(found.ID, node.Parent.ID+"/") })
}

func (d directory) edgeLeadsTo(edge *graph.Edge, logged ref) bool {
	return edge != nil && d.leadsTo(edge.Target, logged)
}

// String gives the name that the author knows, and the id that finds it in the file.
func (r ref) String() string {
	switch {
	case r.id == "":
		return fmt.Sprintf("%q", r.name)
	case r.name == "" || r.name == r.id:
		return fmt.Sprintf("%q", r.id)
	default:
		return fmt.Sprintf("%q named %q", r.id, r.name)
	}
}

func refOf(node *graph.Node) ref {
	if node.Name == ownID(node) {
		return ref{id: node.ID}
	}
	return ref{node.ID, node.Name}
}
