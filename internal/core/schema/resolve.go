package schema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// Target returns the part of root that a schema's $ref names, or nil.
func Target(root, schema *document.Node) *document.Node {
	ref := schema.Get("$ref")
	if ref == nil {
		return nil
	}
	id, fragment, _ := strings.Cut(ref.Text, "#")
	fragment, err := url.PathUnescape(fragment)
	if err != nil {
		return nil
	}
	if id != "" {
		root = findBy(root, "$id", id)
	}
	if fragment != "" && fragment[0] != '/' {
		return findBy(root, "$anchor", fragment)
	}
	for _, step := range strings.Split(fragment, "/")[1:] {
		index, err := strconv.Atoi(step)
		if err == nil && index >= 0 && index < len(itemsOf(root)) {
			root = root.Items[index]
		} else {
			root = root.Get(pointerEscapes.Replace(step))
		}
	}
	return root
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func findBy(node *document.Node, key, name string) *document.Node {
	if node == nil || node.Get(key).String() == name {
		return node
	}
	children := slices.Clone(node.Items)
	for _, field := range node.Fields {
		children = append(children, field.Value)
	}
	for _, child := range children {
		if found := findBy(child, key, name); found != nil {
			return found
		}
	}
	return nil
}

func itemsOf(list *document.Node) []*document.Node {
	if list == nil {
		return nil
	}
	return list.Items
}

func fieldsOf(object *document.Node) []document.Field {
	if object == nil {
		return nil
	}
	return object.Fields
}

// TakesArguments reports whether a tool's schema names a property, or says that
// there may be others.
func TakesArguments(root *document.Node) bool {
	seen := map[*document.Node]bool{nil: true}
	for queue := []*document.Node{root}; len(queue) > 0; queue = queue[1:] {
		schema := queue[0]
		if seen[schema] {
			continue
		}
		seen[schema] = true
		extra := schema.Get("additionalProperties")
		if len(fieldsOf(schema.Get("properties"))) > 0 || schema.Get("patternProperties") != nil || extra != nil && extra.Text != "false" {
			return true
		}
		queue = append(queue, Target(root, schema))
		for _, key := range []string{"allOf", "anyOf", "oneOf"} {
			queue = append(queue, itemsOf(schema.Get(key))...)
		}
	}
	return false
}
