package livecheck

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
)

// maxParts ends the expansion of a schema that refers to itself.
const maxParts = 200

// A shape is what a server's schema says of one place in a value. Whatever it
// does not understand, it allows. The zero shape allows everything.
type shape struct {
	root *document.Node
	// parts are all the schemas that may apply here, and firm those that must.
	parts, firm []*document.Node
	// vague is set where some value is allowed by a part that was not read.
	vague bool
	// untyped is set where a part allows any type.
	untyped bool
}

func shapeOf(text []byte) shape {
	root, err := document.ParseJSON(text)
	if err != nil {
		return shape{}
	}
	s := shape{root: root}
	s.add(root, true)
	return s
}

func itemsOf(list *document.Node) []*document.Node { return cmp.Or(list, &document.Node{}).Items }

func fieldsOf(object *document.Node) []document.Field { return cmp.Or(object, &document.Node{}).Fields }

func (s *shape) add(part *document.Node, firm bool) {
	if part == nil || part.Kind != document.Map || len(s.parts) >= maxParts || part.Get("if") != nil {
		s.vague = true
		return
	}
	s.parts = append(s.parts, part)
	if firm {
		s.firm = append(s.firm, part)
	}
	before := len(s.parts)
	if reference := part.Get("$ref"); reference != nil {
		s.add(s.resolve(reference.Text), firm)
	}
	for _, inner := range itemsOf(part.Get("allOf")) {
		s.add(inner, firm)
	}
	choices := slices.Concat(itemsOf(part.Get("anyOf")), itemsOf(part.Get("oneOf")))
	for _, choice := range choices {
		s.add(choice, false)
	}
	s.untyped = s.untyped || len(s.parts) == before && part.Get("type") == nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func (s *shape) resolve(reference string) *document.Node {
	steps := strings.Split(reference, "/")
	if steps[0] != "#" {
		return nil
	}
	target := s.root
	for _, step := range steps[1:] {
		target = target.Get(pointerEscapes.Replace(step))
	}
	return target
}

// typesOf reads a schema's own type keyword.
func typesOf(part *document.Node) (types []string) {
	if keyword := part.Get("type"); keyword != nil {
		for _, name := range append([]*document.Node{keyword}, keyword.Items...) {
			if name.Kind == document.String {
				types = append(types, name.Text)
			}
		}
	}
	return types
}

// types returns nil where any type will do.
func (s shape) types() (types []string) {
	for _, part := range s.firm {
		if own := typesOf(part); own != nil {
			return own
		}
	}
	if s.vague || s.untyped {
		return nil
	}
	for _, part := range s.parts {
		types = append(types, typesOf(part)...)
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func (s shape) allows(name string) bool {
	types := s.types()
	return types == nil || slices.Contains(types, name) || name == "integer" && slices.Contains(types, "number")
}

func describe(types []string) string {
	var words []string
	for _, name := range types {
		switch name {
		case "null":
		case "array", "integer", "object":
			words = append(words, "an "+name)
		default:
			words = append(words, "a "+name)
		}
	}
	return cmp.Or(strings.Join(words, " or "), "null")
}

// sole returns the parts that hold for any value but null.
func (s shape) sole() []*document.Node {
	choices := slices.DeleteFunc(slices.Clone(s.parts), func(part *document.Node) bool {
		return slices.Contains(s.firm, part) || part.Get("type") == nil || part.Get("type").Text == "null"
	})
	if len(choices) != 1 || s.vague || s.untyped {
		return s.firm
	}
	return slices.Concat(s.firm, choices)
}

func (s shape) descend(pick func(part *document.Node) *document.Node) (inner shape, found bool) {
	inner = shape{root: s.root, vague: s.vague}
	sole := s.sole()
	for _, part := range s.parts {
		if child := pick(part); child != nil {
			inner.add(child, slices.Contains(sole, part))
			found = true
		}
	}
	return inner, found
}

func (s shape) items() shape {
	inner, _ := s.descend(func(part *document.Node) *document.Node {
		if part.Get("prefixItems") != nil {
			return document.Scalar("true")
		}
		return part.Get("items")
	})
	return inner
}

// property takes a schema that lists properties to list them all, unless it says
// that there may be others: a server drops an argument that it does not know.
func (s shape) property(name string) (inner shape, found bool) {
	inner, found = s.descend(func(part *document.Node) *document.Node { return part.Get("properties").Get(name) })
	if found {
		return inner, true
	}
	if !s.allows("object") {
		return shape{}, false
	}
	closed := false
	for _, part := range s.parts {
		others := part.Get("additionalProperties")
		if part.Get("patternProperties") != nil || others != nil && others.Text != "false" {
			return shape{}, true
		}
		closed = closed || others != nil || len(fieldsOf(part.Get("properties"))) > 0
	}
	return shape{}, s.vague || !closed
}

func (s shape) names() (names []string) {
	for _, part := range s.parts {
		for _, field := range fieldsOf(part.Get("properties")) {
			if !slices.Contains(names, field.Key) {
				names = append(names, field.Key)
			}
		}
	}
	return names
}

func requiredOf(parts ...*document.Node) (names []string) {
	for _, part := range parts {
		for _, name := range itemsOf(part.Get("required")) {
			names = append(names, name.Text)
		}
	}
	return names
}

// validate checks one fixed value.
func (s shape) validate(value *document.Node) error {
	if len(s.firm) == 0 || s.vague {
		return nil
	}
	whole := s.firm[0]
	for _, key := range []string{"$schema", "$defs", "definitions"} {
		if shared := s.root.Get(key); shared != nil {
			whole = whole.With(key, shared)
		}
	}
	return schema.Validate(whole.JSON(), value, false)
}
