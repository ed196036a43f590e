package diff

import (
	"fmt"
	"strings"
)

// The marks round removed and added text, as git diff --word-diff has them.
var (
	plainMarks  = map[fate][2]string{removed: {"[-", "-]"}, added: {"{+", "+}"}}
	colourMarks = map[fate][2]string{removed: {"\x1b[31m[-", "-]\x1b[0m"}, added: {"\x1b[32m{+", "+}\x1b[0m"}}
)

// Text returns the report for a terminal.
func (r *Report) Text(colour bool) string {
	marks := plainMarks
	if colour {
		marks = colourMarks
	}
	var out strings.Builder
	for _, s := range r.sections() {
		if s.node == "" {
			out.WriteString("flow\n")
		} else {
			fmt.Fprintf(&out, "node %s\n", title(oneLine, s.node, s.name))
		}
		for _, e := range s.entries {
			fmt.Fprintf(&out, "  %s\n", e.heading(oneLine))
			for line := range strings.Lines(marked(e.spans, marks, func(text string) string { return text })) {
				fmt.Fprintln(&out, strings.TrimRight("    "+line, " \n"))
			}
		}
		out.WriteString("\n")
	}
	for _, unreachable := range r.Unreachable {
		fmt.Fprintf(&out, "now unreachable: %s\n", unreachable.line(oneLine))
	}
	for _, rule := range r.Rules {
		fmt.Fprintf(&out, "rule %s\n", rule.line(oneLine))
	}
	return out.String() + r.summary() + "\n"
}

func marked(spans []span, marks map[fate][2]string, escape func(string) string) string {
	var out strings.Builder
	for _, piece := range spans {
		out.WriteString(marks[piece.fate][0] + escape(piece.text) + marks[piece.fate][1])
	}
	return out.String()
}
