package graph

import (
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
)

// A Rewriter says how a graph made from another differs from it. Each function
// gets a part of the original, which it must not change.
type Rewriter struct {
	// Node, if set, may change what the node's copy says. Its edges and tools are in place.
	Node func(copied *Node)
	Edge func(*Edge) Edge
	Tool func(*Tool) Tool
}

// Rewrite returns a new graph of the same shape.
func (r Rewriter) Rewrite(g *Graph) *Graph {
	made := new(*g)
	made.Nodes = nil
	made.Globals = nil
	made.ByID = map[string]*Node{}
	for _, node := range g.Nodes {
		made.ByID[node.ID] = new(*node)
		made.Nodes = append(made.Nodes, made.ByID[node.ID])
	}
	for _, node := range made.Nodes {
		r.link(made, node)
		if r.Node != nil {
			r.Node(node)
		}
	}
	for _, global := range g.Globals {
		made.Globals = append(made.Globals, made.Nodes[global.Index])
	}
	made.Start = r.edge(made, g.Start)
	return made
}

// link points a copied node at the parts of its own graph.
func (r Rewriter) link(made *Graph, node *Node) {
	if node.Parent != nil {
		node.Parent = made.Nodes[node.Parent.Index]
	}
	node.Action = r.tool(node.Action)
	node.Tools = slices.Clone(node.Tools)
	for i, tool := range node.Tools {
		node.Tools[i] = r.tool(tool)
	}
	node.Edges = r.edges(made, node.Edges)
	for _, kind := range catalog.SlotKinds {
		*node.Slot(kind) = r.edge(made, *node.Slot(kind))
	}
	node.Inward = r.edge(made, node.Inward)
	node.Outward = r.edge(made, node.Outward)
	if node.Global != nil {
		node.Global = new(*node.Global)
		node.Global.Jump = r.edge(made, node.Global.Jump)
		node.Global.Back = r.edges(made, node.Global.Back)
	}
}

func (r Rewriter) tool(tool *Tool) *Tool {
	if tool == nil {
		return nil
	}
	return new(r.Tool(tool))
}

func (r Rewriter) edge(made *Graph, edge *Edge) *Edge {
	if edge == nil {
		return nil
	}
	rewritten := r.Edge(edge)
	if edge.Target != nil {
		rewritten.Target = made.Nodes[edge.Target.Index]
	}
	return &rewritten
}

func (r Rewriter) edges(made *Graph, edges []*Edge) (rewritten []*Edge) {
	for _, edge := range edges {
		rewritten = append(rewritten, r.edge(made, edge))
	}
	return rewritten
}
