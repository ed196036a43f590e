package livecheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/template"
)

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func isTemplate(value *document.Node) bool {
	return value.Kind == document.String && len(template.New(value.Text).Names()) > 0
}

// argument checks a fixed value. declared is the part of the author's parameters
// that converts it, if any.
func (c *comparison) argument(path string, value, declared *document.Node, wanted shape) {
	switch {
	case value.Kind == document.Map && wanted.allows("object"):
		for _, field := range value.Fields {
			if inner, found := c.known(CodeArguments, path, field, wanted); found {
				c.argument(join(path, field.Key), field.Value, declared.Get("properties").Get(field.Key), inner)
			}
		}
		for _, name := range requiredOf(wanted.sole()...) {
			if value.Field(name) == nil && !fillsItself(declared.Get("properties").Get(name)) {
				c.errorf(value.Pos, CodeArguments, "%s requires %q, which the arguments lack", c.tool.Remote, join(path, name))
			}
		}
	case value.Kind == document.List && wanted.allows("array"):
		for i, item := range value.Items {
			c.argument(fmt.Sprintf("%s[%d]", path, i), item, declared.Get("items"), wanted.items())
		}
	case isTemplate(value) && declared != nil && typesOf(declared) != nil:
		c.sameTypes(CodeArguments, path, declared, wanted)
	case isTemplate(value):
		if declared == nil && !wanted.allows("string") {
			c.errorf(value.Pos, CodeArguments, "%s takes %q as %s, but a template gives a string; give its type under parameters", c.tool.Remote, path, describe(wanted.types()))
		}
	default:
		c.fixedValue(CodeArguments, path, schema.Convert(declared, value), value.Pos, wanted)
	}
}

// fillsItself reports whether a parameter has a value whatever is given.
func fillsItself(declared *document.Node) bool {
	return declared.Get("const") != nil ||
		slices.ContainsFunc(fieldsOf(declared.Get("properties")), func(field document.Field) bool { return fillsItself(field.Value) })
}

func (c *comparison) known(code, path string, field document.Field, wanted shape) (shape, bool) {
	inner, found := wanted.property(field.Key)
	if !found {
		c.errorf(field.Pos, code, "%s takes no %q%s", c.tool.Remote, join(path, field.Key), offer(field.Key, wanted.names()))
	}
	return inner, found
}

func (c *comparison) fixedValue(code, path string, value *document.Node, pos document.Pos, wanted shape) {
	if err := wanted.validate(value); err != nil {
		advice := ""
		if (value.Kind == document.Number || value.Kind == document.Bool) && wanted.validate(document.Text(value.Text)) == nil {
			advice = "; put it in quotes"
		}
		c.errorf(pos, code, "%s refuses this value of %q: %v%s", c.tool.Remote, path, err, advice)
	}
}

// sameTypes reports whether the server takes every type that the author declares.
func (c *comparison) sameTypes(code, path string, declared *document.Node, wanted shape) bool {
	for _, name := range typesOf(declared) {
		if wanted.allows(name) {
			continue
		}
		report := c.errorf
		if name == "null" || name == "number" && wanted.allows("integer") {
			report = c.warnf // most values will do
		}
		report(declared.Get("type").Pos, code, "%s takes %q as %s, but the parameters say %s", c.tool.Remote, cmp.Or(path, "its arguments"), describe(wanted.types()), name)
		return false
	}
	return true
}

// parameter checks that the server takes what the author's schema lets a model give.
func (c *comparison) parameter(path string, declared *document.Node, wanted shape) {
	if declared.Kind != document.Map || !c.sameTypes(CodeParameters, path, declared, wanted) {
		return
	}
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		if declared.Get(keyword) != nil {
			return
		}
	}
	if constant := declared.Get("const"); constant != nil {
		c.argument(path, constant, declared, wanted)
		return
	}
	for _, choice := range itemsOf(declared.Get("enum")) {
		if !isTemplate(choice) {
			c.fixedValue(CodeParameters, path, schema.Convert(declared, choice), choice.Pos, wanted)
		}
	}
	if items := declared.Get("items"); items != nil {
		c.parameter(path+"[]", items, wanted.items())
	}
	properties := declared.Get("properties")
	if properties == nil && path != "" {
		return // an object that the model fills freely
	}
	for _, field := range fieldsOf(properties) {
		if inner, found := c.known(CodeParameters, path, field, wanted); found {
			c.parameter(join(path, field.Key), field.Value, inner)
		}
	}
	for _, name := range requiredOf(wanted.sole()...) {
		switch field := properties.Field(name); {
		case field == nil:
			c.errorf(declared.Pos, CodeParameters, "%s requires %q, which the parameters lack", c.tool.Remote, join(path, name))
		case !fillsItself(field.Value) && !slices.Contains(requiredOf(declared), name):
			c.warnf(field.Pos, CodeParameters, "%s requires %q, but the parameters let the model leave it out; add it to required", c.tool.Remote, join(path, name))
		}
	}
}
