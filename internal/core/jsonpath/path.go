// Package jsonpath picks response variables out of tool results.
package jsonpath

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ohler55/ojg/jp"

	"github.com/callflow/callflow/internal/core/document"
)

const maxPathLength = 1000

// ListMark ends a path that gives a list however many items match.
const ListMark = "[]"

// A Path picks a value out of a tool's result.
type Path struct {
	source string
	steps  []string // keys and indexes; which one a step is depends on the data
	query  jp.Expr  // instead of steps, for wildcards, slices and filters
	asList bool
}

var (
	pathStep = regexp.MustCompile(`^(?:\.([^.\[\]*]+)|\.?\[\s*(?:(-?\d+)|"([^"\\]*)"|'([^'\\]*)')\s*\])`)
	// ojg takes neither order-id nor 0 after a dot, and real flows use both.
	awkwardStep = regexp.MustCompile(`\[[^\]]*\]|\.\d+\b|\.\w+(?:-\w+)+`)
)

// New compiles a path: status, $.status, items[0].id, items.0.id,
// ["odd key"], or any other JSONPath. One that ends in [] always gives a list.
func New(source string) (*Path, error) {
	text, asList := strings.CutSuffix(strings.TrimSpace(source), ListMark)
	switch {
	case text == "":
		return nil, errors.New("the path is empty; use $ for the whole result")
	case len(text) > maxPathLength:
		return nil, fmt.Errorf("the path is longer than the limit of %d characters", maxPathLength)
	case text == "$" || strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "$["):
		text = text[1:]
	case text[0] != '[' && text[0] != '.':
		text = "." + text
	}
	path := &Path{source: source, asList: asList}
	for rest := text; rest != ""; {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			query, err := jp.ParseString("$" + awkwardStep.ReplaceAllStringFunc(text, bracketed))
			if err != nil {
				return nil, fmt.Errorf("%q is not a path such as status or items[0].id: %w", source, err)
			}
			return &Path{source: source, query: query, asList: asList}, nil
		}
		path.steps = append(path.steps, strings.Join(step[1:], ""))
		rest = rest[len(step[0]):]
	}
	return path, nil
}

func bracketed(step string) string {
	switch {
	case step[0] == '[':
		return step
	case strings.Contains(step, "-"):
		return "['" + step[1:] + "']"
	default:
		return "[" + step[1:] + "]"
	}
}

// String returns the path as it was written.
func (p *Path) String() string { return p.source }

// Steps returns the keys and indexes of a path without wildcards or filters.
func (p *Path) Steps() (steps []string, plain bool) { return slices.Clone(p.steps), p.query == nil }

// AsList reports whether the path ends in [ListMark].
func (p *Path) AsList() bool { return p.asList }

// Find returns the value at the path, or nil if that is missing or null.
// Several matches come as a list, in the order of the document.
func (p *Path) Find(root *document.Node) *document.Node { return p.FindFirst([]*document.Node{root}) }

// FindFirst returns the value in the first of the roots that has one. Text that is
// no JSON has no empty list in it either, since it may well report a failure.
func (p *Path) FindFirst(roots []*document.Node) *document.Node {
	for _, root := range roots {
		if found := p.match(root); found != nil {
			return found
		}
	}
	if p.asList && (roots[0] == nil || roots[0].Kind != document.String) {
		return document.ListOf()
	}
	return nil
}

func (p *Path) match(root *document.Node) *document.Node {
	if p.query != nil && root != nil {
		return p.search(root)
	}
	found := cmp.Or(walk(root, p.steps), root.Get(p.source)) // a key may itself hold a dot
	if p.asList && found != nil && found.Kind != document.List {
		return document.ListOf(found)
	}
	return found
}

func walk(node *document.Node, steps []string) *document.Node {
	for _, step := range steps {
		if node == nil || node.Kind != document.List {
			node = node.Get(step)
			continue
		}
		index, err := strconv.Atoi(step)
		if index < 0 {
			index += len(node.Items)
		}
		if err != nil || index < 0 || index >= len(node.Items) {
			return nil
		}
		node = node.Items[index]
	}
	if node == nil || node.Kind == document.Null {
		return nil
	}
	return node
}

// search lets ojg locate matches in a copy that has native numbers, and reads
// them from the original, which has their spelling and order.
func (p *Path) search(root *document.Node) (found *document.Node) {
	defer func() {
		if recover() != nil { // ojg panics on some filters, such as == between two maps
			found = nil
		}
	}()
	var matches []*document.Node
	for _, location := range p.query.Locate(native(root), 0) {
		var steps []string
		for _, fragment := range location {
			switch fragment := fragment.(type) {
			case jp.Child:
				steps = append(steps, string(fragment))
			case jp.Nth:
				steps = append(steps, strconv.Itoa(int(fragment)))
			}
		}
		if match := walk(root, steps); match != nil {
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b *document.Node) int {
		return cmp.Or(cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	switch {
	case len(matches) == 0:
		return nil
	case len(matches) == 1 && !p.asList:
		return matches[0]
	default:
		return &document.Node{Kind: document.List, Items: matches}
	}
}

func native(node *document.Node) any {
	switch node.Kind {
	case document.Map:
		fields := make(map[string]any, len(node.Fields))
		for _, field := range node.Fields {
			fields[field.Key] = native(field.Value)
		}
		return fields
	case document.List:
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = native(item)
		}
		return items
	case document.Number:
		if integer, err := strconv.ParseInt(node.Text, 10, 64); err == nil {
			return integer
		}
		number, _ := strconv.ParseFloat(node.Text, 64) // too large gives infinity, which still orders
		return number
	case document.Bool:
		return node.Text == "true"
	case document.String:
		return node.Text
	default:
		return nil
	}
}
