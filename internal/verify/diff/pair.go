package diff

import (
	"cmp"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
)

// A pairing says which old thing each new one is. -1 stands for none.
type pairing struct {
	oldOf  []int
	paired []bool // by old index
}

func newPairing(oldCount, newCount int) pairing {
	p := pairing{make([]int, newCount), make([]bool, oldCount)}
	for i := range p.oldOf {
		p.oldOf[i] = -1
	}
	return p
}

// by pairs, in order, the things that are left and have the same key. "" pairs nothing.
func (p pairing) by(oldKey, newKey func(index int) string) {
	waiting := map[string][]int{}
	for i, paired := range p.paired {
		if !paired {
			key := oldKey(i)
			waiting[key] = append(waiting[key], i)
		}
	}
	delete(waiting, "")
	for i, old := range p.oldOf {
		if old >= 0 || len(waiting) == 0 {
			continue
		}
		if key := newKey(i); len(waiting[key]) > 0 {
			p.oldOf[i] = waiting[key][0]
			p.paired[p.oldOf[i]] = true
			waiting[key] = waiting[key][1:]
		}
	}
}

// left returns the indexes of what has no partner.
func (p pairing) left() (removed, added []int) {
	for i, paired := range p.paired {
		if !paired {
			removed = append(removed, i)
		}
	}
	for i, old := range p.oldOf {
		if old < 0 {
			added = append(added, i)
		}
	}
	return removed, added
}

// pairItems pairs the items of two collections: those that are the same, and then by each alias.
func pairItems(before, after []*part) pairing {
	const mostAliases = 3
	p := newPairing(len(before), len(after))
	by := func(key func(*part) string) {
		p.by(func(i int) string { return key(before[i]) }, func(i int) string { return key(after[i]) })
	}
	by((*part).fingerprint)
	for rank := range mostAliases {
		by(func(item *part) string { return item.alias(rank) })
	}
	return p
}

func (p *part) alias(rank int) string {
	if rank >= len(p.aliases) {
		return ""
	}
	return p.aliases[rank]
}

// pairNodes pairs nodes by id. One whose id has changed is known by its name or by what it does.
func pairNodes(before, after *graph.Graph) (p pairing, newIDs map[string]string) {
	p = newPairing(len(before.Nodes), len(after.Nodes))
	newIDs = map[string]string{}
	both := func(node *graph.Node) string { return node.Name + "\x00" + work(node) }
	// The nodes that run components come first, since a node is paired only within its own.
	for _, inside := range []bool{false, true} {
		for _, trait := range []func(*graph.Node) string{localID, both, typeAndName, work} {
			key := func(node *graph.Node, ids map[string]string) string {
				switch own := trait(node); {
				case own == "" || inside != (node.Parent != nil):
					return ""
				case inside:
					return cmp.Or(ids[node.Parent.ID], node.Parent.ID) + "\x00" + own
				default:
					return own
				}
			}
			p.by(func(i int) string { return key(before.Nodes[i], newIDs) }, func(i int) string { return key(after.Nodes[i], nil) })
		}
		for i, old := range p.oldOf {
			if old >= 0 {
				newIDs[before.Nodes[old].ID] = after.Nodes[i].ID
			}
		}
	}
	return p, newIDs
}

func typeAndName(node *graph.Node) string { return node.Type.Name + "\x00" + node.Name }

// work sums up what a node says, runs and tests.
func work(node *graph.Node) string {
	traits := []string{node.Type.Name, node.Component.String()}
	lines := []*graph.Line{node.Instruction}
	for _, tool := range node.AllTools() {
		traits = append(traits, tool.Code, tool.Remote, tool.Description.Source())
		lines = append(lines, tool.Announce)
	}
	for _, line := range lines {
		if line != nil {
			traits = append(traits, line.Text.Source())
		}
	}
	for _, edge := range node.Edges {
		traits = append(traits, edge.Condition, edge.Prompt.Source())
	}
	return strings.Join(append(traits, node.Source.Get("tool_id").String()), "\x00")
}
