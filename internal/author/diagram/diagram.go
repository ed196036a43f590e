// Package diagram draws a flow as Mermaid or DOT text.
package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/label"
)

// A Diagram is a flow's boxes and arrows, apart from any syntax. Its ids are its
// own, so the flow's text stands only in labels.
type Diagram struct {
	boxes  []*box
	arrows []*arrow
	groups []*group
	// byNode and byEdge find the box of a node's id, and the arrow of an edge's key.
	byNode map[string]*box
	byEdge map[string]*arrow
	labels label.Labels
}

type shape int

const (
	talking  shape = iota // a node that converses
	acting                // one that runs a tool
	deciding              // a branch
	ending
	outside // the start, and "any node"
)

type box struct {
	id    string
	lines []string
	shape shape
	group *group
	paint *paint

	waitsUntilHeard bool
}

type arrow struct {
	from, to *box
	lines    []string
	dashed   bool
	paint    *paint
}

// A group is one use of a component.
type group struct{ id, title string }

// New returns the diagram of a flow.
func New(f *flow.Flow) *Diagram {
	g := graph.Of(f)
	d := &Diagram{byNode: map[string]*box{}, byEdge: map[string]*arrow{}, labels: label.For(f)}
	start := d.addBox([]string{"start"}, outside, nil)
	groups := map[*graph.Node]*group{}
	for _, node := range g.Nodes {
		if node.Parent != nil && groups[node.Parent] == nil {
			groups[node.Parent] = &group{fmt.Sprint("g", len(d.groups)), d.labels.Short(node.Parent.Name)}
			d.groups = append(d.groups, groups[node.Parent])
		}
		d.byNode[node.ID] = d.addBox(d.linesOf(node), shapeOf(node), groups[node.Parent])
		d.byNode[node.ID].waitsUntilHeard = node.WaitUntilHeard
	}
	d.addArrow(g.Start, start, d.byNode[g.Start.To]).lines = nil
	anywhere := map[*graph.Node]*box{} // for the flow, and for each component
	for _, node := range g.Nodes {
		own := d.byNode[node.ID]
		if node.Global != nil && !node.Global.Flex {
			if anywhere[node.Parent] == nil {
				anywhere[node.Parent] = d.addBox([]string{"any node"}, outside, own.group)
			}
			d.addArrow(node.Global.Jump, anywhere[node.Parent], own).dashed = true
		}
		for _, edge := range append(node.Exits(), node.Inward, node.Outward) {
			if edge != nil && edge.Kind == graph.EdgeBack {
				d.addArrow(edge, own, anywhere[node.Parent]).dashed = true
			} else if edge != nil {
				d.addArrow(edge, own, d.byNode[edge.To])
			}
		}
	}
	return d
}

func (d *Diagram) addBox(lines []string, of shape, in *group) *box {
	added := &box{id: fmt.Sprint("n", len(d.boxes)), lines: lines, shape: of, group: in}
	d.boxes = append(d.boxes, added)
	return added
}

func (d *Diagram) addArrow(edge *graph.Edge, from, to *box) *arrow {
	added := &arrow{from: from, to: to, lines: wrap(d.labels.Edge(edge))}
	if edge.Kind == graph.EdgeNext && from.waitsUntilHeard {
		added.lines = []string{"next, once heard"}
	}
	d.arrows = append(d.arrows, added)
	d.byEdge[edge.Key] = added
	return added
}

// linesOf gives a node's name, and under it what the node is, runs and stores.
func (d *Diagram) linesOf(node *graph.Node) []string {
	lines := wrap(d.labels.Short(node.Name))
	switch caption := cmp.Or(node.Type.Look.Caption, node.Type.Name); {
	case node.Type.Look.NamesTool:
		lines = append(lines, d.labels.Short(caption+": "+node.Action.Name))
	case shapeOf(node) == acting:
		lines = append(lines, "("+caption+")")
	}
	var tools []string
	for _, tool := range node.Tools {
		tools = append(tools, tool.Name)
	}
	if tools != nil {
		lines = append(lines, wrap(d.labels.Short("tools: "+strings.Join(tools, ", ")))...)
	}
	for _, stored := range storedBy(node) {
		lines = append(lines, wrap(d.labels.Short(stored))...)
	}
	if lines == nil {
		return []string{"(no name)"}
	}
	return lines
}

// storedBy names the variables that a node sets and collects. Their values may be secret.
func storedBy(node *graph.Node) (lines []string) {
	var names []string
	for _, assignment := range node.Assignments {
		clearsEntry := assignment.Source == node.Source.Get("collect")
		if !clearsEntry && !slices.Contains(names, assignment.Name) {
			names = append(names, assignment.Name)
		}
	}
	if names != nil {
		lines = append(lines, "sets: "+strings.Join(names, ", "))
	}
	if node.CollectsSecret() {
		lines = append(lines, "collects: "+node.Collect.Into+" (secret)")
	} else if node.Collect != nil {
		lines = append(lines, "collects: "+node.Collect.Into)
	}
	return lines
}

func shapeOf(node *graph.Node) shape {
	switch node.Type.Role {
	case catalog.Talks:
		return talking
	case catalog.Decides:
		return deciding
	case catalog.Ends:
		return ending
	default:
		return acting
	}
}

const lineWidth = 32

// wrap breaks text between words.
func wrap(text string) (lines []string) {
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < lineWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// members returns the boxes of each group, and under nil those of none.
func (d *Diagram) members() map[*group][]*box {
	members := map[*group][]*box{}
	for _, b := range d.boxes {
		members[b.group] = append(members[b.group], b)
	}
	return members
}
