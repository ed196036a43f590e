package studio

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// onlyMoves reports whether a change only places nodes, which neither a call nor a check can notice.
func (p proposal) onlyMoves() (places, bool) {
	if p.before.flow == nil || p.after.flow == nil || len(p.before.files) != len(p.after.files) {
		return nil, false
	}
	parse := func(now *snapshot) *document.Node {
		return (&document.Reader{File: now.main}).Parse(now.files[now.main])
	}
	moved := places{}
	return moved, moved.match(parse(p.before), parse(p.after))
}

// carryOver spares such a change a new check, which takes seconds on a large flow.
func (c *findingCache) carryOver(p proposal, moved places) {
	report, checked := c.find(p.before)
	if !checked {
		return
	}
	report.Problems = slices.Clone(report.Problems)
	for i, problem := range report.Problems {
		if filepath.Base(problem.File) != p.before.main {
			continue
		}
		place, known := moved[document.Pos{Line: problem.Line, Column: problem.Column}]
		if !known || place.Line != problem.Line && strings.Contains(problem.Message, "on line ") {
			return
		}
		report.Problems[i].Line, report.Problems[i].Column = place.Line, place.Column
	}
	c.keep(p.after, report)
}

// places has, for each place in one version of a file, the same place in another.
type places map[document.Pos]document.Pos

// match reports whether two values differ in nothing but the positions of nodes.
func (moved places) match(before, after *document.Node) bool {
	sameField := func(a, b document.Field) bool {
		return a.Key == b.Key && moved.add(a.Pos, b.Pos) && moved.match(a.Value, b.Value)
	}
	return before.Kind == after.Kind && before.Text == after.Text && moved.add(before.Pos, after.Pos) &&
		slices.EqualFunc(before.Items, after.Items, moved.match) &&
		slices.EqualFunc(unplaced(before), unplaced(after), sameField)
}

// add fails where two things that began at one place, as a map and its first key do, have parted.
func (moved places) add(before, after document.Pos) bool {
	other, known := moved[before]
	moved[before] = after
	return !known || other == after
}

func unplaced(value *document.Node) []document.Field {
	switch {
	case value.Get("nodes") != nil:
		return value.Without("layout").Fields
	case value.Get("id") != nil:
		return value.Without("display_position").Fields
	default:
		return value.Fields
	}
}
