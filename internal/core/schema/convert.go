package schema

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
)

// maxSteps bounds one conversion, since nested unions multiply. What it does not
// reach stays as it is.
const maxSteps = 200_000

// Fit is [Convert] for a schema in JSON.
func Fit(parameters []byte, arguments *document.Node) *document.Node {
	root, err := document.ParseJSON(parameters)
	if err != nil {
		return arguments
	}
	return Convert(root, arguments)
}

// Convert gives each part of value the type that the schema asks for, where that
// loses nothing: text is read as JSON, and a number or a boolean becomes its
// spelling. A valid value stays as it is. The rest is left for Validate to refuse.
func Convert(schema, value *document.Node) *document.Node {
	if schema == nil || value == nil {
		return value
	}
	c := converter{root: schema}
	best := c.convert([]*document.Node{schema}, value)
	if best.changes == 0 || isValid(schema, value) {
		return value
	}
	return best.value
}

func isValid(schema, value *document.Node) bool {
	text := schema.JSON()
	return Validate(text, value, false) == nil && Check(text) == nil
}

type converter struct {
	root  *document.Node
	steps int
}

// A reading is one way to take a value, and how well that fits.
type reading struct {
	value                        *document.Node
	wrongTypes, misfits, changes int
}

func compareReadings(a, b reading) int {
	return cmp.Or(cmp.Compare(a.wrongTypes, b.wrongTypes), cmp.Compare(a.misfits, b.misfits), cmp.Compare(a.changes, b.changes))
}

// convert returns the best reading of a value to which all the schemas apply.
func (c *converter) convert(schemas []*document.Node, value *document.Node) reading {
	var readings []reading
	for _, branch := range c.branches(schemas, nil, value) {
		readings = append(readings, c.read(branch, value))
		if readings[len(readings)-1] == (reading{value: value}) {
			break
		}
		if other := otherType(value); other != nil && hasType(branch, other) {
			changed := c.read(branch, other)
			changed.changes++
			readings = append(readings, changed)
		}
	}
	if len(readings) == 0 {
		return reading{value: value}
	}
	return slices.MinFunc(readings, compareReadings)
}

func otherType(value *document.Node) *document.Node {
	switch value.Kind {
	case document.Number, document.Bool:
		return document.Text(value.Text)
	case document.String:
		if parsed, err := document.ParseJSON([]byte(value.Text)); err == nil && parsed.Kind != document.String {
			return parsed
		}
	default:
	}
	return nil
}

// branches follows references and combinations. It returns, for each way of
// choosing among the unions, all the schemas that then apply.
func (c *converter) branches(todo, taken []*document.Node, value *document.Node) (all [][]*document.Node) {
	c.steps += 1 + len(taken)
	switch {
	case c.steps > maxSteps:
		return nil
	case len(todo) == 0:
		return [][]*document.Node{taken}
	case todo[0] == nil || slices.Contains(taken, todo[0]): // a cycle adds nothing
		return c.branches(todo[1:], taken, value)
	}
	schema := todo[0]
	taken = append(slices.Clip(taken), schema)
	todo = slices.Concat(todo[1:], itemsOf(schema.Get("allOf")), []*document.Node{Target(c.root, schema), c.consequence(schema, value)})
	for _, some := range choices(schema.Get("anyOf")) {
		for _, one := range choices(schema.Get("oneOf")) {
			if c.steps > maxSteps {
				return all
			}
			all = append(all, c.branches(append(slices.Clip(todo), some, one), taken, value)...)
		}
	}
	return all
}

func choices(union *document.Node) []*document.Node {
	if len(itemsOf(union)) == 0 {
		return []*document.Node{nil}
	}
	return union.Items
}

// consequence returns the one of then and else that applies.
func (c *converter) consequence(schema, value *document.Node) *document.Node {
	condition := schema.Get("if")
	if condition == nil {
		return nil
	}
	c.steps += 100 // a condition may refer to its own schema, and must not go deep
	if met := c.convert([]*document.Node{condition}, value); met.wrongTypes+met.misfits == 0 {
		return schema.Get("then")
	}
	return schema.Get("else")
}

// read takes a value as the type that it has, and converts its parts.
func (c *converter) read(branch []*document.Node, value *document.Node) reading {
	whole := reading{value: value}
	if !hasType(branch, value) {
		whole.wrongTypes = 1
		return whole
	}
	converted := &document.Node{Kind: value.Kind, Pos: value.Pos}
	convertPart := func(schemas []*document.Node, part *document.Node) *document.Node {
		best := c.convert(schemas, part)
		whole.misfits += best.wrongTypes + best.misfits
		whole.changes += best.changes
		return best.value
	}
	for _, field := range value.Fields {
		field.Value = convertPart(propertySchemas(branch, field.Key), field.Value)
		converted.Fields = append(converted.Fields, field)
	}
	for i, item := range value.Items {
		converted.Items = append(converted.Items, convertPart(itemSchemas(branch, i), item))
	}
	if whole.changes > 0 {
		whole.value = converted
	}
	for _, schema := range branch {
		whole.misfits += misfits(schema, whole.value)
	}
	return whole
}

var typeOfKind = [...]string{
	document.Null: "null", document.Bool: "boolean", document.Number: "number",
	document.String: "string", document.List: "array", document.Map: "object",
}

// hasType reports whether every schema allows the value's kind. One that names
// no type has the types of its enum or const, or else that which its keywords are for.
func hasType(branch []*document.Node, value *document.Node) bool {
	var declared, implied []*document.Node
	for _, schema := range branch {
		if schema.Get("type") != nil {
			declared = append(declared, schema)
		} else {
			implied = append(implied, schema)
		}
	}
	if len(declared) > 0 {
		return !slices.ContainsFunc(declared, func(schema *document.Node) bool { return !declares(schema.Get("type"), value.Kind) })
	}
	return !slices.ContainsFunc(implied, func(schema *document.Node) bool { return !implies(schema, value.Kind) })
}

func declares(types *document.Node, kind document.Kind) bool {
	return slices.ContainsFunc(append([]*document.Node{types}, types.Items...), func(name *document.Node) bool {
		return name.Text == typeOfKind[kind] || name.Text == "integer" && kind == document.Number
	})
}

func implies(schema *document.Node, kind document.Kind) bool {
	switch allowed := allowedValues(schema); {
	case allowed != nil:
		return slices.ContainsFunc(allowed, func(one *document.Node) bool { return one.Kind == kind })
	case schema.HasAny("properties"):
		return kind == document.Map
	case schema.HasAny("items", "prefixItems"):
		return kind == document.List
	default:
		return true
	}
}

func allowedValues(schema *document.Node) []*document.Node {
	if constant := schema.Field("const"); constant != nil {
		return []*document.Node{constant.Value}
	}
	return itemsOf(schema.Get("enum"))
}

// misfits counts faults of the few sorts that tell a union's branches apart.
func misfits(schema, value *document.Node) (count int) {
	allowed := allowedValues(schema)
	same := func(one *document.Node) bool { return bytes.Equal(one.JSON(), value.JSON()) }
	if schema.Text == "false" || allowed != nil && !slices.ContainsFunc(allowed, same) {
		count++
	}
	if pattern := schema.Get("pattern"); pattern != nil && value.Kind == document.String && !matches(pattern.Text, value.Text) {
		count++
	}
	for _, name := range itemsOf(schema.Get("required")) {
		if value.Kind == document.Map && value.Field(name.Text) == nil {
			count++
		}
	}
	return count
}

func matches(pattern, text string) bool {
	matched, _ := regexp.MatchString(pattern, text) // Check reports a bad pattern
	return matched
}

func propertySchemas(branch []*document.Node, key string) (schemas []*document.Node) {
	for _, schema := range branch {
		before := len(schemas)
		if named := schema.Get("properties").Get(key); named != nil {
			schemas = append(schemas, named)
		}
		for _, pattern := range fieldsOf(schema.Get("patternProperties")) {
			if matches(pattern.Key, key) {
				schemas = append(schemas, pattern.Value)
			}
		}
		if len(schemas) == before {
			schemas = append(schemas, schema.Get("additionalProperties"))
		}
	}
	return schemas
}

func itemSchemas(branch []*document.Node, index int) (schemas []*document.Node) {
	for _, schema := range branch {
		first, rest := schema.Get("prefixItems"), schema.Get("items")
		if rest != nil && rest.Kind == document.List { // as drafts before 2020 wrote a tuple
			first, rest = rest, schema.Get("additionalItems")
		}
		if index < len(itemsOf(first)) {
			rest = first.Items[index]
		}
		schemas = append(schemas, rest)
	}
	return schemas
}
