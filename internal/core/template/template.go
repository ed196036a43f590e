// Package template fills {{name}} placeholders in with the values of variables.
package template

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxNesting    = 8
	maxNameLength = 200
)

// A Template is text with {{name}} placeholders. A nil Template is empty.
type Template struct {
	source string
	parts  []part
}

// A part is literal text, or a placeholder whose name is fixed or is itself
// made of parts. An unset placeholder renders as its text.
type part struct {
	text   string
	name   string
	nested []part
}

// New compiles text. Braces that form no placeholder stay as they are.
func New(source string) *Template {
	type opening struct{ offset, firstPart int }
	var (
		parts   []part
		open    []opening
		flushed int
	)
	flush := func(end int) {
		if end > flushed {
			parts = append(parts, part{text: source[flushed:end]})
		}
		flushed = end
	}
	for i := 0; i+1 < len(source); i++ {
		switch rest := source[i:]; {
		case strings.HasPrefix(rest, "{{") && (!strings.HasPrefix(rest, "{{{") || strings.HasPrefix(rest, "{{{{")):
			if len(open) == maxNesting {
				open = open[1:]
			}
			flush(i)
			open = append(open, opening{i, len(parts)})
			i++
		case strings.HasPrefix(rest, "}}") && len(open) > 0:
			start := open[len(open)-1]
			open = open[:len(open)-1]
			i++
			flush(i + 1)
			if placeholder, ok := newPlaceholder(source[start.offset:i+1], parts[start.firstPart:]); ok {
				parts = append(parts[:start.firstPart], placeholder)
			}
		}
	}
	flush(len(source))
	return &Template{source, parts}
}

func newPlaceholder(text string, inner []part) (part, bool) {
	if len(text) > maxNameLength || strings.Contains(text, "\n") {
		return part{}, false
	}
	if len(inner) > 1 {
		return part{text: text, nested: slices.Clone(inner)}, true
	}
	name := nameIn(text)
	return part{text: text, name: name}, name != ""
}

func nameIn(placeholder string) string {
	return strings.TrimSpace(placeholder[2 : len(placeholder)-2])
}

// Source returns the text that the template was compiled from.
func (t *Template) Source() string {
	if t == nil {
		return ""
	}
	return t.source
}

// Names returns the fixed names that the template reads, in order, once each.
func (t *Template) Names() []string {
	if t == nil {
		return nil
	}
	var names []string
	seen := map[string]bool{"": true}
	var visit func([]part)
	visit = func(parts []part) {
		for _, p := range parts {
			if !seen[p.name] {
				seen[p.name] = true
				names = append(names, p.name)
			}
			visit(p.nested)
		}
	}
	visit(t.parts)
	return names
}

// Render fills in the placeholders; an unset one stays as it is. A value is
// never scanned for placeholders again.
func (t *Template) Render(lookup func(name string) (string, bool)) string {
	if t == nil {
		return ""
	}
	return render(t.parts, lookup)
}

// Fill is Render that also reports whether every placeholder had a value.
func (t *Template) Fill(lookup func(name string) (string, bool)) (text string, complete bool) {
	complete = true
	text = t.Render(func(name string) (string, bool) {
		value, set := lookup(name)
		complete = complete && set
		return value, set
	})
	return text, complete
}

// AsName returns the variable that the template stands for: the one that it
// reads, if it is a single placeholder, and otherwise the one that its text names.
func (t *Template) AsName(lookup func(name string) (string, bool)) string {
	if len(t.parts) != 1 {
		return t.source
	}
	_, name := t.parts[0].resolve(lookup)
	return cmp.Or(name, t.source)
}

func render(parts []part, lookup func(string) (string, bool)) string {
	if len(parts) == 1 {
		return parts[0].render(lookup)
	}
	var buffer [8]string
	pieces := buffer[:0]
	for i := range parts {
		pieces = append(pieces, parts[i].render(lookup))
	}
	return strings.Join(pieces, "")
}

func (p *part) render(lookup func(string) (string, bool)) string {
	text, name := p.text, p.name
	if p.nested != nil {
		text, name = p.resolve(lookup)
	}
	if name != "" {
		if value, set := lookup(name); set {
			return value
		}
	}
	return text
}

// resolve returns the part's text and, for a placeholder, the name that it reads.
func (p *part) resolve(lookup func(string) (string, bool)) (text, name string) {
	if p.nested == nil {
		return p.text, p.name
	}
	text = render(p.nested, lookup)
	return text, nameIn(text)
}
