package diagram

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Mermaid's own defaults, past which it draws nothing.
const (
	mermaidMaxEdges = 500
	mermaidMaxText  = 50000
)

var mermaidShapes = map[shape]string{
	talking: "(%s)", acting: "[[%s]]", deciding: "{{%s}}", ending: "([%s])", outside: "((%s))",
}

// Even between quotes, Mermaid reads HTML, Markdown, mathematics, icons, comments
// and one keyword. So these are written as entities: some characters anywhere, and
// others where they could start such a thing.
var mermaidSyntax = regexp.MustCompile(": |[\"#$%&*;<>\\[\\\\\\]`|~:ﬂ¶]|\\b_+|_+\\b|^[-+=]|^\\d+[.)]|direction")

var mermaidEntities = map[rune]string{'"': "#quot;", '<': "#lt;", '>': "#gt;", '&': "#amp;"}

func mermaidLabel(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = mermaidSyntax.ReplaceAllStringFunc(line, mermaidEscape)
	}
	return `"` + strings.Join(escaped, "<br>") + `"`
}

func mermaidEscape(syntax string) (escaped string) {
	switch syntax {
	case ": ":
		return syntax
	case "direction":
		return "#100;irection"
	}
	for _, r := range syntax {
		escaped += cmp.Or(mermaidEntities[r], "#"+strconv.Itoa(int(r))+";")
	}
	return escaped
}

// Mermaid returns the diagram as a Mermaid flowchart.
func (d *Diagram) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	members := d.members()
	writeBoxes := func(indent string, in *group) {
		for _, b := range members[in] {
			fmt.Fprintf(&out, "%s%s"+mermaidShapes[b.shape]+"\n", indent, b.id, mermaidLabel(b.lines...))
		}
	}
	writeBoxes("  ", nil)
	for _, in := range d.groups {
		fmt.Fprintf(&out, "  subgraph %s [%s]\n", in.id, mermaidLabel(cmp.Or(in.title, " ")))
		writeBoxes("    ", in)
		out.WriteString("  end\n")
	}
	for _, a := range d.arrows {
		line := "-->"
		if a.dashed {
			line = "-.->"
		}
		if a.lines != nil {
			line += "|" + mermaidLabel(a.lines...) + "|"
		}
		fmt.Fprintf(&out, "  %s %s %s\n", a.from.id, line, a.to.id)
	}
	for _, p := range paints {
		d.writeMermaidPaint(&out, p)
	}
	return out.String()
}

func (d *Diagram) writeMermaidPaint(out *strings.Builder, p *paint) {
	var boxes, arrows []string
	for _, b := range d.boxes {
		if b.paint == p {
			boxes = append(boxes, b.id)
		}
	}
	for i, a := range d.arrows {
		if a.paint == p {
			arrows = append(arrows, strconv.Itoa(i))
		}
	}
	stroke := fmt.Sprintf("stroke:%s,stroke-width:%dpx", p.line, p.width)
	if boxes != nil {
		fmt.Fprintf(out, "  classDef %s fill:%s,color:%s,%s\n  class %s %[1]s\n", p.name, p.fill, p.text, stroke, strings.Join(boxes, ","))
	}
	if arrows != nil {
		fmt.Fprintf(out, "  linkStyle %s %s\n", strings.Join(arrows, ","), stroke)
	}
}

// FitsMermaid reports whether Mermaid draws the diagram with its default settings.
func (d *Diagram) FitsMermaid() bool {
	return len(d.arrows) <= mermaidMaxEdges && len(utf16.Encode([]rune(d.Mermaid()))) <= mermaidMaxText
}
