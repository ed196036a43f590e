package rewrite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// orderWithin orders each map of the value that stands under one of the keys.
func (f *File) orderWithin(path Path, value *document.Node, keys []string) error {
	if value == nil {
		return nil
	}
	if len(path) > 0 && slices.Contains(keys, path[len(path)-1]) {
		return f.order(path, value)
	}
	for i, item := range value.Items {
		if err := f.orderWithin(path.Child(strconv.Itoa(i)), item, keys); err != nil {
			return err
		}
	}
	for _, field := range value.Fields {
		if err := f.orderWithin(path.Child(field.Key), field.Value, keys); err != nil {
			return err
		}
	}
	return nil
}

// order puts the keys of the map at a path in the order that those of like have.
func (f *File) order(path Path, like *document.Node) error {
	keys := keysOf(like)
	if slices.Equal(keysOf(path.In(f.Root)), keys) {
		return nil
	}
	text, err := newLayout(f.text, f.Root)
	if err != nil {
		return err
	}
	if !f.accept(text.reorder(path, keys), f.Root) || !slices.Equal(keysOf(path.In(f.Root)), keys) {
		return fmt.Errorf("%s cannot be put in another order, as happens with YAML anchors and merges; edit the source", strings.Join(path, "."))
	}
	return nil
}

func keysOf(node *document.Node) (keys []string) {
	if node == nil {
		return nil
	}
	for _, field := range node.Fields {
		keys = append(keys, field.Key)
	}
	return keys
}

// reorder returns the text with a map's entries in the order of keys. A comment after an entry goes with it.
func (l *layout) reorder(path Path, keys []string) string {
	found, ok := l.entryAt(path)
	if !ok || len(found.value.entries) != len(keys) {
		return l.text
	}
	in := found.value
	end := func(e entry) int {
		if in.bracketed() {
			return e.value.end
		}
		return l.lineEnd(e.value.end)
	}
	var out strings.Builder
	done := 0
	for i, place := range in.entries {
		wanted, ok := l.entryAt(path.Child(keys[i]))
		if !ok {
			return l.text
		}
		out.WriteString(l.text[done:place.start] + l.text[wanted.start:end(wanted)])
		done = end(place)
	}
	return out.String() + l.text[done:]
}
