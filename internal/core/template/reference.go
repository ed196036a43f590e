package template

import (
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/jsonpath"
)

// A Reference is a placeholder that is more than a name: slots[1].time | time.
// It is read so only where no variable has that very name.
type Reference struct {
	// Name is all before the filters.
	Name string
	// Root is the variable that Path leads into. With no Path, it is Name.
	Root    string
	Path    *jsonpath.Path
	Filters []Filter
}

// IsPlain reports whether a placeholder can only be a name.
func IsPlain(placeholder string) bool { return !strings.ContainsAny(placeholder, ".[|") }

// ParseReference reads the text between a placeholder's braces. A path that
// does not compile is part of the name.
func ParseReference(placeholder string) Reference {
	pieces := splitAtBars(placeholder)
	name := strings.TrimSpace(pieces[0])
	reference := Reference{Name: name, Root: name}
	for _, piece := range pieces[1:] {
		reference.Filters = append(reference.Filters, parseFilter(piece))
	}
	if start := strings.IndexAny(name, ".["); start > 0 {
		if path, err := jsonpath.New("$" + name[start:]); err == nil {
			reference.Root, reference.Path = name[:start], path
		}
	}
	return reference
}

// splitAtBars passes over the bars between quotes or brackets.
func splitAtBars(text string) (pieces []string) {
	var quote rune
	depth, from := 0, 0
	for at, r := range text {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case (r == '"' || r == '\'') && at > 0 && strings.Contains(" :([=", text[at-1:at]):
			quote = r
		case r == '[':
			depth++
		case r == ']':
			depth--
		case r == '|' && depth <= 0:
			pieces = append(pieces, text[from:at])
			from = at + 1
		}
	}
	return append(pieces, text[from:])
}

// Pick returns the value before any filter.
func (r Reference) Pick(lookup func(name string) (string, bool)) (string, bool) {
	if value, set := lookup(r.Name); set || r.Path == nil {
		return value, set
	}
	text, set := lookup(r.Root)
	if !set {
		return "", false
	}
	root, err := document.ParseJSON([]byte(text))
	if err != nil {
		return "", false
	}
	found := r.Path.Find(root)
	return found.String(), found != nil
}

// Resolve returns a placeholder's value, given a lookup that knows only names.
func Resolve(placeholder string, lookup func(name string) (string, bool), in Locale) (string, bool) {
	if value, set := lookup(placeholder); set || IsPlain(placeholder) {
		return value, set
	}
	reference := ParseReference(placeholder)
	value, set := reference.Pick(lookup)
	return reference.Filter(value, set, in)
}

// Variables returns every name by which the template may read a variable.
func (t *Template) Variables() (names []string) {
	for _, placeholder := range t.Names() {
		names = append(names, placeholder)
		reference := ParseReference(placeholder)
		if reference.Name != placeholder {
			names = append(names, reference.Name)
		}
		if reference.Root != reference.Name {
			names = append(names, reference.Root)
		}
	}
	return names
}
