// Package document reads JSON and YAML into one tree that keeps the order of keys,
// the spelling of scalars and the place of every value.
package document

import (
	"encoding/json"
	"slices"
)

// Kind is a value's JSON type.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "true or false", "a number", "text", "a list", "a map"}[k]
}

// Pos is a place in a file. Both numbers start at 1; columns count characters.
type Pos struct{ Line, Column int }

// A Node is one value. Trees are shared, so treat them as immutable. Methods
// that only read accept a nil node.
type Node struct {
	Kind   Kind
	Pos    Pos
	Text   string // a scalar as it was typed
	Items  []*Node
	Fields []Field
}

// A Field is one entry of a map.
type Field struct {
	Key   string
	Pos   Pos
	Value *Node
}

// Text returns a string node.
func Text(text string) *Node { return &Node{Kind: String, Text: text} }

// Scalar types text as an unquoted scalar: valid JSON has its JSON type, and
// all else is a string.
func Scalar(text string) *Node {
	node := Text(text)
	switch {
	case text == "null":
		node.Kind = Null
	case text == "true" || text == "false":
		node.Kind = Bool
	case text != "" && (text[0] == '-' || isDigit(text[0])) && isDigit(text[len(text)-1]) && json.Valid([]byte(text)):
		node.Kind = Number
	}
	return node
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Object returns a map of the given fields.
func Object(fields ...Field) *Node { return &Node{Kind: Map, Fields: fields} }

// Get returns the value under key. A null value counts as absent.
func (n *Node) Get(key string) *Node {
	if field := n.Field(key); field != nil && field.Value.Kind != Null {
		return field.Value
	}
	return nil
}

// Field returns the last entry under key, or nil.
func (n *Node) Field(key string) *Field {
	if n == nil {
		return nil
	}
	for i := len(n.Fields) - 1; i >= 0; i-- {
		if n.Fields[i].Key == key {
			return &n.Fields[i]
		}
	}
	return nil
}

// With returns a copy of the map in which key has the value.
func (n *Node) With(key string, value *Node) *Node {
	changed := Object()
	if n != nil {
		changed.Pos = n.Pos
		changed.Fields = slices.Clone(n.Fields)
	}
	if field := changed.Field(key); field != nil {
		field.Value = value
	} else {
		changed.Fields = append(changed.Fields, Field{Key: key, Value: value})
	}
	return changed
}

// Filter returns a copy of the map with the fields that keep accepts.
func (n *Node) Filter(keep func(Field) bool) *Node {
	kept := &Node{Kind: Map, Pos: n.Pos}
	for _, field := range n.Fields {
		if keep(field) {
			kept.Fields = append(kept.Fields, field)
		}
	}
	return kept
}

// Transform returns a copy of the tree with change applied to every scalar.
func (n *Node) Transform(change func(scalar *Node) *Node) *Node {
	if n.Kind < List {
		return change(n)
	}
	changed := &Node{Kind: n.Kind, Pos: n.Pos}
	for _, item := range n.Items {
		changed.Items = append(changed.Items, item.Transform(change))
	}
	for _, field := range n.Fields {
		changed.Fields = append(changed.Fields, Field{field.Key, field.Pos, field.Value.Transform(change)})
	}
	return changed
}

// String returns the value as a variable holds it: a scalar's spelling, or
// else its JSON.
func (n *Node) String() string {
	switch {
	case n == nil:
		return ""
	case n.Kind < List:
		return n.Text
	default:
		return string(n.JSON())
	}
}

// ListOf returns a list of the given items.
func ListOf(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// Texts returns a map from pairs of key and text.
func Texts(pairs ...string) *Node {
	object := Object()
	for pair := range slices.Chunk(pairs, 2) {
		object.Fields = append(object.Fields, Field{Key: pair[0], Value: Text(pair[1])})
	}
	return object
}

// Only returns a copy of the map with just these keys.
func (n *Node) Only(keys ...string) *Node {
	return n.Filter(func(field Field) bool { return slices.Contains(keys, field.Key) })
}

// Without returns a copy of the map that lacks these keys.
func (n *Node) Without(keys ...string) *Node {
	return n.Filter(func(field Field) bool { return !slices.Contains(keys, field.Key) })
}

// HasAny reports whether any of the keys has a value.
func (n *Node) HasAny(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return n.Get(key) != nil })
}
