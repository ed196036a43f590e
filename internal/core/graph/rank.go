package graph

// SetRanks gives each node its Rank: its place in the reverse post-order of a
// depth-first walk from the start, and then from each node not yet seen.
func (g *Graph) SetRanks() {
	seen, next := make([]bool, len(g.Nodes)), len(g.Nodes)
	var visit func(*Node)
	visit = func(node *Node) {
		if node == nil || seen[node.Index] {
			return
		}
		seen[node.Index] = true
		for _, edge := range append(node.Exits(), node.Inward, node.Outward) {
			if edge != nil {
				visit(edge.Target)
			}
		}
		next--
		node.Rank = next
	}
	visit(g.Start.Target)
	for _, node := range g.Nodes {
		visit(node)
	}
}
