package diagram

import (
	"fmt"
	"strings"
)

var dotShapes = map[shape]string{
	talking: "box", acting: "component", deciding: "hexagon", ending: "box, peripheries=2", outside: "ellipse",
}

// Graphviz reads entities in a label, and escapes such as \N.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

func dotLabel(lines ...string) string {
	return `label="` + dotEscaper.Replace(strings.Join(lines, "\n")) + `"`
}

// DOT returns the diagram for Graphviz.
func (d *Diagram) DOT() string {
	var out strings.Builder
	out.WriteString("digraph flow {\n  graph [fontname=Helvetica]\n  node [fontname=Helvetica]\n  edge [fontname=Helvetica, fontsize=11]\n")
	members := d.members()
	writeBoxes := func(indent string, in *group) {
		for _, b := range members[in] {
			fmt.Fprintf(&out, "%s%s [%s, shape=%s", indent, b.id, dotLabel(b.lines...), dotShapes[b.shape])
			if b.paint != nil {
				fmt.Fprintf(&out, ", style=filled, fillcolor=%q%s", b.paint.fill, b.paint.dot())
			}
			out.WriteString("]\n")
		}
	}
	writeBoxes("  ", nil)
	for _, in := range d.groups {
		fmt.Fprintf(&out, "  subgraph cluster_%s {\n    %s\n", in.id, dotLabel(in.title))
		writeBoxes("    ", in)
		out.WriteString("  }\n")
	}
	for _, a := range d.arrows {
		fmt.Fprintf(&out, "  %s -> %s [%s", a.from.id, a.to.id, dotLabel(a.lines...))
		if a.dashed {
			out.WriteString(", style=dashed")
		}
		out.WriteString(a.paint.dot() + "]\n")
	}
	return out.String() + "}\n"
}

func (p *paint) dot() string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf(", color=%q, fontcolor=%q, penwidth=%d", p.line, p.text, p.width)
}
