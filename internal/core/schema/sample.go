package schema

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

const (
	// A schema may refer to itself, or ask for any size, so a sample has only so many values and letters.
	mostSampled   = 1000
	longestSample = 2000
)

var formatSamples = map[string]string{
	"date": "2030-01-15", "time": "10:30:00Z", "date-time": "2030-01-15T10:30:00Z", "duration": "PT30M",
	"email": "caller@example.com", "hostname": "example.com", "uri": "https://example.com", "url": "https://example.com",
	"uuid": "00000000-0000-4000-8000-000000000000", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
	"phone": "+14155550123", "digits": "1",
}

// formatsByName are the formats that a property's name suggests.
var formatsByName = map[string]string{"phone": "phone", "number": "phone", "digits": "digits", "email": "email", "date": "date", "url": "url"}

// Sample returns a value that is meant to fit the schema. An object has its
// required properties, or if there are none its first. Only [Validate] can say
// that it does fit: rules such as not and if are passed over.
func Sample(schema *document.Node) *document.Node {
	s := &sampler{root: schema, left: mostSampled}
	return s.value("", schema)
}

type sampler struct {
	root *document.Node
	left int
}

func (s *sampler) value(name string, schema *document.Node) *document.Node {
	s.left--
	schema = s.flattened(schema)
	for _, given := range slices.Concat([]*document.Node{schema.Get("const")}, itemsOf(schema.Get("enum")), itemsOf(schema.Get("examples"))) {
		if given != nil && given.Kind != document.Null {
			return given
		}
	}
	switch kind := typeOf(schema); {
	case kind == "object" || kind == "" && schema.Get("properties") != nil:
		return s.object(schema)
	case kind == "array":
		return s.array(name, schema)
	case kind == "boolean":
		return document.Scalar("true")
	case kind == "integer" || kind == "number":
		return sampleNumber(schema, kind == "integer")
	default:
		return document.Text(sampleText(name, schema))
	}
}

// typeOf returns the first of a schema's types that has a value to give.
func typeOf(schema *document.Node) string {
	kind := schema.Get("type")
	for _, one := range itemsOf(kind) {
		if one.Text != "null" {
			return one.Text
		}
	}
	return kind.String()
}

// flattened adds to a schema what it refers to, all of allOf, and one alternative.
func (s *sampler) flattened(schema *document.Node) *document.Node {
	flat := document.Object()
	for queue := []*document.Node{schema}; len(queue) > 0 && s.left > 0; queue = queue[1:] {
		part := queue[0]
		for _, field := range fieldsOf(part) {
			flat = flat.With(field.Key, merged(field.Key, flat.Get(field.Key), field.Value))
		}
		more := slices.Clone(itemsOf(part.Get("allOf")))
		if target := Target(s.root, part); target != nil {
			more = append(more, target)
		}
		alternatives := slices.Concat(itemsOf(part.Get("anyOf")), itemsOf(part.Get("oneOf")))
		if first := slices.IndexFunc(alternatives, func(one *document.Node) bool { return typeOf(one) != "null" }); first >= 0 {
			more = append(more, alternatives[first])
		}
		s.left -= len(more)
		queue = append(queue, more...)
	}
	return flat
}

func merged(key string, first, second *document.Node) *document.Node {
	switch key {
	case "properties":
		return document.Object(slices.Concat(fieldsOf(first), fieldsOf(second))...)
	case "required":
		return document.ListOf(slices.Concat(itemsOf(first), itemsOf(second))...)
	default:
		return cmp.Or(first, second)
	}
}

func (s *sampler) object(schema *document.Node) *document.Node {
	properties := schema.Get("properties")
	var names []string
	for _, name := range itemsOf(schema.Get("required")) {
		names = append(names, name.Text)
	}
	outermost := s.left == mostSampled-1
	if fields := fieldsOf(properties); len(names) == 0 && len(fields) > 0 && outermost {
		names = append(names, fields[0].Key)
	}
	value := document.Object()
	for _, name := range names {
		if s.left > 0 {
			value = value.With(name, s.value(name, properties.Get(name)))
		}
	}
	return value
}

func (s *sampler) array(name string, schema *document.Node) *document.Node {
	var items []*document.Node
	for _, item := range itemsOf(schema.Get("prefixItems")) {
		items = append(items, s.value(name, item))
	}
	for float64(len(items)) < bound(schema, "minItems", 0) && s.left > 0 {
		items = append(items, s.value(name+strconv.Itoa(len(items)+1), schema.Get("items")))
	}
	return document.ListOf(items...)
}

func bound(schema *document.Node, key string, fallback float64) float64 {
	number, err := strconv.ParseFloat(schema.Get(key).String(), 64)
	if err != nil {
		return fallback
	}
	return number
}

// sampleNumber returns the number nearest to 1 that keeps to the bounds.
func sampleNumber(schema *document.Node, whole bool) *document.Node {
	above, below := bound(schema, "exclusiveMinimum", math.Inf(-1)), bound(schema, "exclusiveMaximum", math.Inf(1))
	least, most := max(above, bound(schema, "minimum", above)), min(below, bound(schema, "maximum", below))
	unit := bound(schema, "multipleOf", 1)
	number := math.Ceil(min(max(1, least), most)/unit) * unit
	if number <= above {
		number += unit
	} else if number >= below || number > most {
		number -= unit
	}
	if !whole && (number <= above || number >= below || number < least || number > most) {
		number = (least + most) / 2
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		number = 1
	}
	return document.Scalar(strconv.FormatFloat(number, 'f', -1, 64))
}

func sampleText(name string, schema *document.Node) string {
	if text, known := formatSamples[schema.Get("format").String()]; known {
		return text
	}
	if pattern := schema.Get("pattern"); pattern != nil {
		return Matching(pattern.Text)
	}
	text, known := formatSamples[formatsByName[strings.TrimSuffix(name, "_number")]]
	if !known {
		text = strings.TrimSuffix("sample-"+name, "-")
	}
	letters := []rune(text)
	for float64(len(letters)) < min(bound(schema, "minLength", 0), longestSample) {
		letters = append(letters, 'x')
	}
	longest := min(max(bound(schema, "maxLength", longestSample), 0), float64(len(letters)))
	return string(letters[:int(longest)])
}
