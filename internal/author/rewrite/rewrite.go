// Package rewrite changes values in a JSON or YAML file and leaves every other
// byte as it was: comments, order, spelling, line ends and encoding.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/callflow/callflow/internal/core/document"
)

// maxSteps bounds the values that one call changes, since each costs a parse.
const maxSteps = 1000

// A Path leads from the top of a file to a value, by keys and list indexes.
type Path []string

// Child returns the path of a value inside this one.
func (p Path) Child(step string) Path { return append(slices.Clip(p), step) }

// In returns the value at the path, or nil.
func (p Path) In(node *document.Node) *document.Node {
	for _, step := range p {
		index, err := strconv.Atoi(step)
		switch field := node.Field(step); {
		case field != nil:
			node = field.Value
		case node != nil && err == nil && index >= 0 && index < len(node.Items):
			node = node.Items[index]
		default:
			return nil
		}
	}
	return node
}

// A File is a document and its text.
type File struct {
	// Root is the document as it now stands.
	Root *document.Node

	name     string
	text     string
	encoding encoding.Encoding
	steps    int
}

// Open parses a file. The name decides between JSON and YAML, as it does for a flow.
func Open(name string, data []byte) (*File, error) {
	root, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	text, err := document.Decode(data)
	return &File{Root: root, name: name, text: string(text), encoding: EncodingOf(data)}, err
}

// EncodingOf follows a file's byte order mark.
func EncodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return unicode.UTF8
	}
}

func parse(name string, data []byte) (*document.Node, error) {
	reader := document.Reader{File: name}
	root := reader.Parse(data)
	for _, problem := range reader.Problems() {
		if problem.Severity == document.Error {
			return nil, errors.New(problem.String())
		}
	}
	return root, nil
}

// Bytes returns the file in its first encoding.
func (f *File) Bytes() ([]byte, error) { return f.encoding.NewEncoder().Bytes([]byte(f.text)) }

// Spans returns where each scalar starts and ends in the decoded text, by its position.
func (f *File) Spans() (map[document.Pos][2]int, error) {
	text, err := newLayout(f.text, f.Root)
	if err != nil {
		return nil, err
	}
	spans := map[document.Pos][2]int{}
	text.root.eachScalar(func(s *span) { spans[s.pos] = [2]int{s.start, s.end} })
	return spans, nil
}

// Set gives the path a value, touching only the parts that differ. A nil value
// removes what is there. A new key, or the index just past a list, adds at the end.
func (f *File) Set(path Path, value *document.Node) error {
	old := path.In(f.Root)
	switch {
	case equal(old, value):
		return nil
	case old == nil || value == nil || old.Kind != value.Kind || old.Kind < document.List || size(old) == 0 || size(value) == 0:
		return f.step(path, value)
	case old.Kind == document.List:
		return f.setItems(path, old.Items, value.Items)
	}
	for _, field := range value.Fields {
		if old.Field(field.Key) == nil {
			f.renameTo(path, field, value)
		}
		if err := f.Set(path.Child(field.Key), field.Value); err != nil {
			return err
		}
	}
	for _, field := range path.In(f.Root).Fields {
		if value.Field(field.Key) == nil {
			if err := f.step(path.Child(field.Key), nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// renameTo gives a new field's key to an old field that has its value and is
// no longer wanted, which so keeps its place and its comment. If that cannot be
// done, the caller adds the one and removes the other.
func (f *File) renameTo(path Path, field document.Field, wanted *document.Node) {
	old := path.In(f.Root)
	index := slices.IndexFunc(old.Fields, func(was document.Field) bool { return wanted.Field(was.Key) == nil && equal(was.Value, field.Value) })
	if index < 0 || f.steps >= maxSteps {
		return
	}
	f.steps++
	renamed := &document.Node{Kind: document.Map, Fields: slices.Clone(old.Fields)}
	renamed.Fields[index].Key = field.Key
	want, _ := with(f.Root, path, renamed)
	if text, err := newLayout(f.text, f.Root); err == nil {
		f.accept(text.rename(path.Child(old.Fields[index].Key), field.Key), want)
	}
}

// accept takes the text if it means exactly what was asked for.
func (f *File) accept(text string, want *document.Node) bool {
	root, err := parse(f.name, []byte(text))
	if err != nil || !equal(root, want) {
		return false
	}
	f.text, f.Root = text, root
	return true
}

func (f *File) setItems(path Path, old, items []*document.Node) error {
	for i, item := range items {
		at := path.Child(strconv.Itoa(i))
		for ; len(old) > len(items)-i && likeness(old[1], item) > likeness(old[0], item); old = old[1:] {
			if err := f.step(at, nil); err != nil {
				return err
			}
		}
		if err := f.Set(at, item); err != nil {
			return err
		}
		old = old[min(1, len(old)):]
	}
	for range old {
		if err := f.step(path.Child(strconv.Itoa(len(items))), nil); err != nil {
			return err
		}
	}
	return nil
}

// step makes one change to the text.
func (f *File) step(path Path, value *document.Node) error {
	place := strings.Join(path, ".")
	f.steps++
	if f.steps > maxSteps {
		return fmt.Errorf("the edit changes more than the limit of %d values", maxSteps)
	}
	want, ok := with(f.Root, path, value)
	if !ok || len(path) == 0 {
		return fmt.Errorf("the file has no place %q", place)
	}
	text, err := newLayout(f.text, f.Root)
	if err != nil {
		return err
	}
	if !f.accept(text.change(path, want), want) {
		return fmt.Errorf("%s cannot be changed without changing other values, as happens with YAML anchors and merges; edit the source", place)
	}
	return nil
}

// with returns a copy of the tree that has the value at the path.
func with(node *document.Node, path Path, value *document.Node) (changed *document.Node, ok bool) {
	if len(path) == 0 {
		return value, true
	}
	if node == nil {
		return nil, false
	}
	child, ok := with(path[:1].In(node), path[1:], value)
	index, err := strconv.Atoi(path[0])
	switch {
	case !ok:
		return nil, false
	case node.Kind == document.Map && child == nil:
		return node.Filter(func(field document.Field) bool { return field.Key != path[0] }), true
	case node.Kind == document.Map:
		return node.With(path[0], child), true
	case node.Kind != document.List || err != nil || index < 0 || index > len(node.Items):
		return nil, false
	}
	items := slices.Clone(node.Items[:index])
	if child != nil {
		items = append(items, child)
	}
	return &document.Node{Kind: document.List, Items: append(items, node.Items[min(index+1, len(node.Items)):]...)}, true
}

// likeness tells an item that was edited from one that was removed.
func likeness(old, item *document.Node) (shared int) {
	if equal(old, item) {
		return math.MaxInt
	}
	for _, field := range old.Fields {
		if equal(field.Value, item.Get(field.Key)) {
			shared++
		}
	}
	return shared
}

func size(node *document.Node) int { return len(node.Items) + len(node.Fields) }

// equal ignores the order of keys, which a browser does not keep.
func equal(a, b *document.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Kind != b.Kind || size(a) != size(b) || a.Kind != document.Null && a.Text != b.Text {
		return false
	}
	for i, field := range a.Fields {
		other := &b.Fields[i]
		if other.Key != field.Key {
			other = b.Field(field.Key)
		}
		if other == nil || !equal(field.Value, other.Value) {
			return false
		}
	}
	return slices.EqualFunc(a.Items, b.Items, equal)
}
