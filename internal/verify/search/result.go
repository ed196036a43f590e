package search

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/jsonpath"
)

const maxIndex = 100

// A wish is a value that a response path should find, or that it should find none.
type wish struct {
	path *jsonpath.Path
	pick
}

func (w wish) metBy(result *document.Node) bool {
	found := w.path.Find(result)
	return w.matters == notAtAll || (found != nil) == w.set && (w.matters == beingSet || found.String() == w.text)
}

// resultFor builds a tool's result. Paths may overlap, so the wishes that
// matter most go first. ok is false if one that matters cannot be met.
func resultFor(wishes []wish) (result *document.Node, ok bool) {
	slices.SortStableFunc(wishes, func(a, b wish) int { return int(b.matters - a.matters) })
	result = document.Object()
	for i, w := range wishes {
		if !w.set || w.matters < beingThis && w.path.Find(result) != nil {
			continue
		}
		changed := withValue(result, w.path, w.text)
		if !slices.ContainsFunc(wishes[:i], func(earlier wish) bool { return !earlier.metBy(changed) }) {
			result = changed
		}
	}
	return result, !slices.ContainsFunc(wishes, func(w wish) bool { return !w.metBy(result) })
}

var (
	pathFilter = regexp.MustCompile(`\[\?\(?\s*@\.([\w.-]+)\s*(?:([=<>]=?)\s*['"]?([^'")\]]*)['"]?)?[^\]]*\]`)
	pathSlice  = regexp.MustCompile(`\[(-?\d*)[:,][^\]]*\]`)
)

// withValue returns root with a value at the path. For a wildcard or a simple
// filter, it makes one item that matches.
func withValue(root *document.Node, path *jsonpath.Path, text string) *document.Node {
	if list := document.ListIn(text); list != nil && path.AsList() {
		return withItems(root, path, list.Items)
	}
	return withMatch(root, path, 0, scalar(text))
}

// withItems returns root with a list at the path, or with a match for each item.
func withItems(root *document.Node, path *jsonpath.Path, items []*document.Node) *document.Node {
	if steps, plain := path.Steps(); plain {
		return put(root, steps, document.ListOf(items...))
	}
	for i, item := range items {
		root = withMatch(root, path, i, item)
	}
	return root
}

// withMatch puts a value in the item of this index, wherever the path leaves the item open.
func withMatch(root *document.Node, path *jsonpath.Path, index int, value *document.Node) *document.Node {
	steps, plain := path.Steps()
	if plain {
		return put(root, steps, value)
	}
	item := "[" + strconv.Itoa(index) + "]"
	manySteps := strings.NewReplacer("[*]", item, ".*", item, "..", ".")
	stepsOf := func(source string) []string {
		simple, err := jsonpath.New(manySteps.Replace(pathSlice.ReplaceAllString(pathFilter.ReplaceAllString(source, item), "[0$1]")))
		if err != nil {
			return nil
		}
		steps, _ := simple.Steps()
		return steps
	}
	source := path.String()
	for _, at := range pathFilter.FindAllStringIndex(source, -1) {
		test := pathFilter.FindStringSubmatch(source[at[0]:])
		wanted := test[3]
		if number := decimal(wanted); number != nil {
			wanted = spelt(around(number)[map[string]int{">": 1, "<": 2}[test[2]]])
		}
		root = put(root, stepsOf(source[:at[1]]+"."+test[1]), scalar(wanted))
	}
	return put(root, stepsOf(source), value)
}

// scalar types a value as a tool would, keeping its spelling.
func scalar(text string) *document.Node {
	if tree, err := document.ParseJSON([]byte(text)); err == nil && tree.Kind >= document.List && tree.String() == text {
		return tree
	}
	if node := document.Scalar(text); node.Kind != document.Null {
		return node
	}
	return document.Text(text)
}

func put(into *document.Node, steps []string, value *document.Node) *document.Node {
	if len(steps) == 0 {
		return value
	}
	index, err := strconv.Atoi(steps[0])
	if err != nil || index > maxIndex || index < -maxIndex || into != nil && len(into.Fields) > 0 {
		return into.With(steps[0], put(into.Get(steps[0]), steps[1:], value))
	}
	list := &document.Node{Kind: document.List}
	if into != nil {
		list.Items = slices.Clone(into.Items)
	}
	for len(list.Items) < max(index+1, -index) {
		list.Items = append(list.Items, document.Object())
	}
	if index < 0 {
		index += len(list.Items)
	}
	list.Items[index] = put(list.Items[index], steps[1:], value)
	return list
}
