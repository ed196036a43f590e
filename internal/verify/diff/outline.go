package diff

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/callflow/callflow/internal/core/document"
)

// A section is the changes of one node, or of the flow, as people read them.
type section struct {
	node, name string
	entries    []entry
}

// An entry is one change. notes are callflow's words, and all else is the author's.
type entry struct {
	field, about string
	notes        []string
	usedBy       []string
	spans        []span
}

func (r *Report) sections() (sections []section) {
	for _, change := range r.Changes {
		if len(sections) == 0 || sections[len(sections)-1].node != change.Node {
			sections = append(sections, section{node: change.Node, name: change.Name})
		}
		last := &sections[len(sections)-1]
		last.entries = append(last.entries, change.entry())
	}
	return sections
}

func (c Change) entry() entry {
	e := entry{field: c.Field, about: c.about, usedBy: c.UsedBy}
	before, after := spelt(c.Old, c.oldCaption), spelt(c.New, c.newCaption)
	isText := func(value *document.Node, spelling string) bool {
		return value.Kind == document.String && c.oldCaption+c.newCaption == "" && len(token.FindAllString(spelling, 2)) > 1
	}
	switch {
	case c.Old == nil:
		e.notes = []string{"added"}
		e.spans = []span{{added, after}}
	case c.New == nil:
		e.notes = []string{"removed"}
		e.spans = []span{{removed, before}}
	case before == after && c.Secret:
	case isText(c.Old, before) && isText(c.New, after):
		e.spans = elide(compareWords(before, after))
	case c.Old.Kind >= document.List || c.New.Kind >= document.List:
		e.spans = []span{{removed, before}, {kept, "\n"}, {added, after}}
	case before == after: // as 2 and "2" are
		e.spans = []span{{removed, string(c.Old.JSON())}, {kept, " "}, {added, string(c.New.JSON())}}
	default:
		e.spans = []span{{removed, before}, {kept, " "}, {added, after}}
	}
	if c.Secret {
		e.notes = append(e.notes, "a secret changed")
	}
	for i, piece := range e.spans {
		e.spans[i].text = visible(piece.text)
		if piece.fate != kept && strings.TrimSpace(piece.text) == "" {
			e.spans[i].text = strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(e.spans[i].text)
		}
	}
	return e
}

// spelt writes a value, which may be nil, as a YAML file would.
func spelt(value *document.Node, caption string) string {
	switch {
	case value == nil:
		return ""
	case caption != "":
		return value.Text + ` "` + caption + `"`
	case value.Kind == document.Map && len(value.Fields) > 0:
		return strings.TrimSuffix(string(document.YAMLStyle{}.Write(value)), "\n")
	case value.Kind == document.List && len(value.Items) > 0:
		var lines []string
		for _, item := range value.Items {
			lines = append(lines, "- "+strings.ReplaceAll(spelt(item, ""), "\n", "\n  "))
		}
		return strings.Join(lines, "\n")
	case value.Kind == document.String && value.Text != "":
		return value.Text
	default:
		return string(value.JSON())
	}
}

// unseen are the characters that pasted text brings, and that look like a space or like nothing.
const unseen = "\u00a0\u00ad\u200b\u2060\ufeff"

// visible spells out the characters that would steer a terminal, or hide a change.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		steers := r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if steers || strings.ContainsRune(unseen, r) {
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func oneLine(text string) string { return strings.ReplaceAll(visible(text), "\n", `\n`) }

// summary counts what the report holds.
func (r *Report) summary() string {
	if len(r.Changes) == 0 {
		return "no change of behaviour"
	}
	counts := []string{counted(len(r.Changes), "change", "changes")}
	if len(r.Unreachable) > 0 {
		counts = append(counts, fmt.Sprintf("%d now unreachable", len(r.Unreachable)))
	}
	if len(r.Rules) > 0 {
		counts = append(counts, counted(len(r.Rules), "rule now fails", "rules now fail"))
	}
	if r.OverBudget {
		counts = append(counts, "reachability undecided (raise --budget)")
	}
	return strings.Join(counts, ", ")
}

func counted(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

// A quoter marks the author's text within a line of the report.
type quoter func(string) string

func title(quote quoter, node, name string) string {
	if name == "" {
		return quote(node)
	}
	return quote(node) + " " + quote(`"`+name+`"`)
}

func (e entry) heading(quote quoter) string {
	const mostUsers = 5
	var remarks []string
	if e.about == aboutOrder {
		remarks = append(remarks, e.about)
	} else if e.about != "" {
		remarks = append(remarks, quote(e.about))
	}
	remarks = append(remarks, e.notes...)
	if users := e.usedBy; len(users) > mostUsers {
		remarks = append(remarks, fmt.Sprintf("used by %s and %d more", quote(users[0]), len(users)-1))
	} else if len(users) > 0 {
		remarks = append(remarks, "used by "+quote(strings.Join(users, ", ")))
	}
	if len(remarks) == 0 {
		return quote(e.field)
	}
	return quote(e.field) + " (" + strings.Join(remarks, "; ") + ")"
}

func (u Unreachable) line(quote quoter) string {
	switch node := title(quote, u.Node, u.Name); {
	case u.Edge == "":
		return node
	case u.To == "":
		return fmt.Sprintf("the way back from %s (%s)", node, quote(u.Edge))
	default:
		return fmt.Sprintf("the edge from %s to %s (%s)", node, quote(u.To), quote(u.Edge))
	}
}

func (r Rule) line(quote quoter) string {
	line := r.Result + ": " + quote(r.Rule)
	if r.Reason != "" {
		line += ": " + quote(r.Reason)
	}
	return line
}
