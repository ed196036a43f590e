package diff

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// A site is where in a flow two parts are being compared.
type site struct {
	node  *graph.Node // nil in the flow's own fields
	field string
	about string
	// item tells apart the items of a list that have the same label.
	item string
	// sources are the old and the new definition that the field belongs to. One
	// edit there is one change, however many nodes use it.
	sources [2]*document.Node
	// shared: the definition is a tool, a server or a component, and not a node.
	shared bool
}

func (s site) inField(child *part) site {
	if s.field != "" {
		s.field += "."
	}
	s.field += child.label()
	return s
}

func (s site) inItem(items []*part, index int) site {
	item := items[index]
	s.field += "[" + item.label() + "]"
	s.item += strconv.Itoa(index) + " "
	s.about = cmp.Or(item.caption, s.about)
	return s
}

// An edit is one changed value, and the nodes that it bears on.
type edit struct {
	site
	before, after *part
	users         []*graph.Node
}

type editKey struct {
	sources       [2]*document.Node
	field, item   string
	before, after bool
}

// A comparer collects the edits between two flows.
type comparer struct {
	order *orderJudge
	edits []*edit
	known map[editKey]*edit
}

func (c *comparer) note(at site, before, after *part) {
	key := editKey{at.sources, at.field, at.item, before != nil, after != nil}
	found := c.known[key]
	if found == nil {
		found = &edit{site: at, before: before, after: after}
		c.known[key] = found
		c.edits = append(c.edits, found)
	}
	if at.node != nil && (len(found.users) == 0 || found.users[len(found.users)-1] != at.node) {
		found.users = append(found.users, at.node)
	}
}

// compare takes nil for a part that is absent.
func (c *comparer) compare(at site, before, after *part) {
	if before == nil || after == nil {
		if only := cmp.Or(before, after); !only.implied && !only.dependent {
			c.note(at, before, after)
		}
		return
	}
	if before.implied && after.implied {
		return // what they follow from has changed, if anything has
	}
	if before.shape != after.shape || before.distinct && after.distinct && !related(before, after) {
		c.note(at, before, after)
		return
	}
	if before.definition != nil && after.definition != nil {
		if before.fingerprint() == after.fingerprint() {
			return
		}
		at = site{node: at.node, field: after.path, sources: [2]*document.Node{before.definition, after.definition}, shared: true}
	}
	switch after.shape {
	case leaf:
		if before.meaning != after.meaning {
			c.note(at, before, after)
		}
	case record:
		c.compareRecords(at, before.children, after.children)
	case sequence:
		c.compareSequences(at, before, after)
	case collection:
		c.compareCollections(at, before.children, after.children)
	}
}

func related(before, after *part) bool {
	for rank, alias := range before.aliases {
		if alias != "" && alias == after.alias(rank) {
			return true
		}
	}
	return false
}

func (c *comparer) compareRecords(at site, before, after []*part) {
	p := newPairing(len(before), len(after))
	p.by(func(i int) string { return "." + before[i].key }, func(i int) string { return "." + after[i].key })
	for i, old := range p.oldOf {
		if old >= 0 {
			c.compare(at.inField(after[i]), before[old], after[i])
		} else {
			c.compare(at.inField(after[i]), nil, after[i])
		}
	}
	removed, _ := p.left()
	for _, i := range removed {
		c.compare(at.inField(before[i]), before[i], nil)
	}
}

func (c *comparer) compareSequences(at site, before, after *part) {
	oldPrints, newPrints := fingerprints(before.children), fingerprints(after.children)
	if slices.Equal(oldPrints, newPrints) {
		return
	}
	if slices.Equal(slices.Sorted(slices.Values(oldPrints)), slices.Sorted(slices.Values(newPrints))) {
		at.about = aboutOrder
		c.note(at, before, after)
		return
	}
	for _, hunk := range hunksOf(oldPrints, newPrints) {
		edited := min(hunk.End-hunk.Start, hunk.ReplEnd-hunk.ReplStart)
		for i := range edited {
			c.compare(at.inItem(after.children, hunk.ReplStart+i), before.children[hunk.Start+i], after.children[hunk.ReplStart+i])
		}
		for i := hunk.Start + edited; i < hunk.End; i++ {
			c.note(at.inItem(before.children, i), before.children[i], nil)
		}
		for i := hunk.ReplStart + edited; i < hunk.ReplEnd; i++ {
			c.note(at.inItem(after.children, i), nil, after.children[i])
		}
	}
}

func fingerprints(parts []*part) (prints []string) {
	for _, p := range parts {
		prints = append(prints, p.fingerprint())
	}
	return prints
}

func (c *comparer) compareCollections(at site, before, after []*part) {
	p := pairItems(before, after)
	if oldOrder, newOrder := c.order.steering(before, after, p); oldOrder != nil {
		reordered := at
		reordered.about = aboutOrder
		c.note(reordered, oldOrder, newOrder)
	}
	removed, added := p.left()
	if len(removed) == 1 && len(added) == 1 && !after[added[0]].dependent { // one was put in the other's place
		p.oldOf[added[0]] = removed[0]
		removed = nil
	}
	for _, i := range removed {
		c.compare(at.inItem(before, i), before[i], nil)
	}
	for i, old := range p.oldOf {
		if old >= 0 {
			c.compare(at.inItem(after, i), before[old], after[i])
		} else {
			c.compare(at.inItem(after, i), nil, after[i])
		}
	}
}
