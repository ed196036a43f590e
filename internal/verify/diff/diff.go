// Package diff says how the behaviour of two flows differs. Each flow is brought
// into one form that all its spellings share, and those forms are compared.
package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/analysis"
)

// A Report is the changes from one flow to another, and what follows from them. It holds no secret.
type Report struct {
	Changes     []Change      `json:"changes"`
	Unreachable []Unreachable `json:"unreachable"`
	Rules       []Rule        `json:"rules"`
	// OverBudget says that a search stopped early, so that Unreachable may lack
	// something, or list what was unreachable before.
	OverBudget bool `json:"over_budget,omitempty"`
}

// A Change is one edited value.
type Change struct {
	// Node is "" for the flow's own fields, and for a definition that several nodes use.
	Node string `json:"node"`
	// Name is the node's display name, if it has one.
	Name  string `json:"name,omitempty"`
	Field string `json:"field"`
	// Old is nil for what was added, and New for what was removed.
	Old *document.Node `json:"old"`
	New *document.Node `json:"new"`
	// UsedBy lists the nodes that the value bears on, if there are several.
	UsedBy []string `json:"used_by,omitempty"`
	// Secret says that something which is masked in Old and New has changed.
	Secret bool `json:"secret,omitempty"`

	// about says in words which item Field is in, and the captions what Old and New stand for.
	about, oldCaption, newCaption string
}

// wholeNode is the field of a node that was added or removed.
const wholeNode = "node"

// Compare returns the changes from one flow to another, and searches for what follows from them.
func Compare(ctx context.Context, before, after *flow.Flow, options analysis.Options) (*Report, error) {
	v := newVersions(before, after)
	report := &Report{Changes: v.changes(ctx), Unreachable: []Unreachable{}, Rules: []Rule{}}
	if len(report.Changes) == 0 {
		return report, context.Cause(ctx)
	}
	if err := v.addUnreachable(ctx, report, options); err != nil {
		return nil, err
	}
	rules, err := v.newlyFailingRules(ctx, options)
	report.Rules = append(report.Rules, rules...)
	return report, err
}

// versions are the two flows, with their nodes paired.
type versions struct {
	before, after *flow.Flow
	nodes         pairing
	// newIDs gives the id that each old node has now, if it is still there.
	newIDs  map[string]string
	secrets *secrets
}

func newVersions(before, after *flow.Flow) *versions {
	v := &versions{before: before, after: after, secrets: secretsOf(graph.Of(before), graph.Of(after))}
	v.nodes, v.newIDs = pairNodes(graph.Of(before), graph.Of(after))
	return v
}

func (v *versions) changes(ctx context.Context) []Change {
	before, after := newDescriber(graph.Of(v.before), v.newIDs), newDescriber(graph.Of(v.after), nil)
	c := &comparer{order: &orderJudge{ctx: ctx, flow: v.after}, known: map[editKey]*edit{}}
	// A component's node is not added or removed by one use more or less of the component.
	kept := map[*document.Node]bool{}
	for i, old := range v.nodes.oldOf {
		if old >= 0 {
			kept[before.graph.Nodes[old].Source] = true
			kept[after.graph.Nodes[i].Source] = true
		}
	}
	for i, node := range after.graph.Nodes {
		switch old := v.nodes.oldOf[i]; {
		case old >= 0:
			c.compareNodes(before, after, before.graph.Nodes[old], node)
		case !kept[node.Source]:
			c.note(site{node: node, field: wholeNode, sources: [2]*document.Node{nil, node.Source}}, nil, after.node(node))
		}
	}
	removed, _ := v.nodes.left()
	for _, i := range removed {
		if node := before.graph.Nodes[i]; !kept[node.Source] {
			c.note(site{node: node, field: wholeNode, sources: [2]*document.Node{node.Source, nil}}, before.node(node), nil)
		}
	}
	c.compare(site{}, before.flow(), after.flow())
	return v.export(c.edits)
}

func (c *comparer) compareNodes(before, after *describer, oldNode, newNode *graph.Node) {
	oldPart, newPart := before.node(oldNode), after.node(newNode)
	oldTargets, oldFixed := before.outcomes(oldNode)
	newTargets, newFixed := after.outcomes(newNode)
	if oldFixed && newFixed && oldTargets == newTargets {
		isSlot := func(child *part) bool { return slices.Contains(catalog.SlotKinds, child.key) }
		oldPart.children = slices.DeleteFunc(oldPart.children, isSlot)
		newPart.children = slices.DeleteFunc(newPart.children, isSlot)
	}
	at := site{node: newNode, sources: [2]*document.Node{oldNode.Source, newNode.Source}}
	c.compare(at, oldPart, newPart)
	c.compareAssignmentOrder(at, oldNode, newNode)
}

// export masks the edits, and puts those of the flow first and those of each node together.
func (v *versions) export(edits []*edit) []Change {
	changes := []Change{}
	rank := map[string]int{"": 0}
	for _, e := range edits {
		change := Change{Field: e.field, about: v.secrets.hide(e.about)}
		change.Old, change.New, change.Secret = v.secrets.hideBoth(e.before.shown(), e.after.shown())
		if e.before != nil && e.before.shape == leaf {
			change.oldCaption = v.secrets.hide(e.before.caption)
		}
		if e.after != nil && e.after.shape == leaf {
			change.newCaption = v.secrets.hide(e.after.caption)
		}
		if len(e.users) > 1 {
			for _, user := range e.users {
				change.UsedBy = append(change.UsedBy, user.ID)
			}
		}
		if len(e.users) == 1 || len(e.users) > 1 && !e.shared {
			change.Node, change.Name = e.node.ID, v.nameOf(e.node)
		}
		if _, ranked := rank[change.Node]; !ranked {
			rank[change.Node] = len(rank)
		}
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(rank[a.Node], rank[b.Node]) })
	return changes
}

func (v *versions) nameOf(node *graph.Node) string {
	if node.Name == node.ID {
		return ""
	}
	return v.secrets.hide(node.Name)
}
