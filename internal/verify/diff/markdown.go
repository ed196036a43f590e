package diff

import (
	"fmt"
	"strings"
	"unicode"
)

var (
	htmlMarks = map[fate][2]string{removed: {"<del>", "</del>"}, added: {"<ins>", "</ins>"}}
	htmlText  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// Markdown returns the report for a pull request. The author's text stands only
// in code and pre, where it makes no markup, link or mention.
func (r *Report) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "## callflow diff: %s\n", r.summary())
	if len(r.Rules) > 0 {
		out.WriteString("\n### Rules that now fail\n\n")
	}
	for _, rule := range r.Rules {
		fmt.Fprintf(&out, "- %s\n", rule.line(code))
	}
	if len(r.Unreachable) > 0 {
		out.WriteString("\n### Now unreachable\n\n")
	}
	for _, unreachable := range r.Unreachable {
		fmt.Fprintf(&out, "- %s\n", unreachable.line(code))
	}
	for _, s := range r.sections() {
		if s.node == "" {
			out.WriteString("\n### Flow\n")
		} else {
			fmt.Fprintf(&out, "\n### Node %s\n", title(code, s.node, s.name))
		}
		for _, e := range s.entries {
			fmt.Fprintf(&out, "\n%s\n", e.heading(code))
			if len(e.spans) > 0 {
				fmt.Fprintf(&out, "\n<pre>%s</pre>\n", marked(e.spans, htmlMarks, htmlText.Replace))
			}
		}
	}
	return out.String()
}

// code returns text as inline code. Markdown is still read inside a code element, so all punctuation there is escaped.
func code(text string) string {
	text = oneLine(text)
	if !strings.ContainsAny(text, "`<") && strings.TrimSpace(text) != "" {
		return "`" + text + "`"
	}
	var escaped strings.Builder
	for _, r := range text {
		if r < unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			fmt.Fprintf(&escaped, "&#%d;", r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return "<code>" + escaped.String() + "</code>"
}
