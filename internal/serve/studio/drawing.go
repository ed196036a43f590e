package studio

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/author/restructure"
	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

const longestSummary = 400 // characters

// A drawing is what the page needs to lay a flow out.
type drawing struct {
	PromptAgent bool `json:"promptAgent"`
	// Engine leads to the flow inside its export; it is nil if there is none.
	Engine rewrite.Path `json:"engine,omitzero"`
	Nodes  []nodeView   `json:"nodes"`
	Edges  []edgeView   `json:"edges"`
}

type nodeView struct {
	ID       string     `json:"id"`
	Name     string     `json:"name"`
	Type     string     `json:"type"`
	Parent   string     `json:"parent,omitempty"`
	Summary  string     `json:"summary"`
	Static   bool       `json:"static,omitempty"`
	Start    bool       `json:"start,omitempty"`
	Global   string     `json:"global,omitempty"`
	Back     []edgeView `json:"back,omitempty"`
	Tools    []string   `json:"tools,omitempty"`
	Notes    []note     `json:"notes,omitempty"`
	Position *point     `json:"position,omitempty"`
	// Path is nil for a node in another file.
	Path rewrite.Path `json:"path,omitzero"`
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type edgeView struct {
	Key   string `json:"key"`
	Kind  string `json:"kind"`
	From  string `json:"from"`
	To    string `json:"to"`
	Label string `json:"label"`
}

// structureOf works from the masked files, so that no text of it can hold a secret. It returns nil if they hold no flow.
func structureOf(now *snapshot, m *mask) *restructure.Flow {
	if m == nil {
		return nil
	}
	root, _ := document.ParseJSON(m.files[now.main]) // it was written from a tree
	if masked, err := load(now.main, m.files); err == nil {
		return restructure.New(graph.Of(masked), now.main, root)
	}
	if g := sketch(now.main, root); g != nil {
		return restructure.New(g, now.main, root)
	}
	return nil
}

func (d *drawing) draw(now *snapshot, m *mask) {
	f := structureOf(now, m)
	if f == nil {
		return
	}
	g := f.Graph
	d.PromptAgent = g.PromptAgent
	d.Engine = f.Engine()
	brief := func(text string) string {
		line := []rune(strings.Join(strings.Fields(m.marks.Replace(text)), " "))
		return string(line[:min(len(line), longestSummary)])
	}
	for _, node := range g.Nodes {
		view := nodeView{ID: node.ID, Name: node.Name, Type: node.Type.Name, Start: node.ID == g.Start.To, Path: f.PathOf(node)}
		view.Position = pointOf(f.PositionOf(node))
		if parent := node.Parent; parent != nil {
			view.Parent = parent.ID
			view.Start = parent.Inward != nil && parent.Inward.Target == node
		}
		if node.Global != nil && !node.Global.Flex {
			view.Global = brief(node.Global.Jump.Prompt.Source())
		}
		summary, static := summaryOf(g, node)
		for _, each := range notesOf(node.Source) {
			view.Notes = append(view.Notes, note{each.Kind, brief(each.Text)})
		}
		view.Summary = brief(summary)
		view.Static = static
		if node.Talks() {
			for _, tool := range node.Tools {
				view.Tools = append(view.Tools, tool.Name)
			}
		}
		for _, edge := range node.Exits() {
			drawn := edgeView{edge.Key, edge.Kind, node.ID, edge.To, brief(cmp.Or(edge.Condition, edge.Prompt.Source()))}
			if edge.Kind == graph.EdgeBack {
				view.Back = append(view.Back, drawn)
			} else {
				d.Edges = append(d.Edges, drawn)
			}
		}
		d.Nodes = append(d.Nodes, view)
	}
}

func pointOf(position *document.Node) *point {
	x, errX := strconv.ParseFloat(position.Get("x").String(), 64)
	y, errY := strconv.ParseFloat(position.Get("y").String(), 64)
	if errX != nil || errY != nil || !(math.Abs(x)+math.Abs(y) < 1e7) { // NaN too
		return nil
	}
	return &point{x, y}
}

// summaryOf returns what a node does, and whether that is a sentence that it says.
func summaryOf(g *graph.Graph, node *graph.Node) (summary string, static bool) {
	line := node.Instruction
	if g.PromptAgent && line.Text == nil {
		return g.Prompt.Source(), false
	}
	if runs := behaviour.Summary(node); runs != "" {
		return runs, false
	}
	if node.Action != nil {
		line = node.Action.Announce
	}
	if line == nil {
		return "", false
	}
	return line.Text.Source(), line.Static
}
