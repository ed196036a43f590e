package flow

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/internal/core/document"
)

// keysOf returns the properties that a part of the schema offers for one type.
func keysOf(t *testing.T, root, part *document.Node, of string) (keys []string) {
	if reference := part.Get("$ref"); reference != nil {
		return keysOf(t, root, root.Get("definitions").Get(strings.TrimPrefix(reference.Text, "#/definitions/")), of)
	}
	if part.Get("if") != nil && strings.Contains(part.Get("if").String(), `"`+of+`"`) {
		return keysOf(t, root, part.Get("then"), of)
	}
	reader := new(document.Reader)
	for _, field := range reader.Fields(part, "properties") {
		if field.Value.Get("description") == nil && field.Value.Get("$ref") == nil {
			t.Errorf("%s has no description", field.Key)
		}
		keys = append(keys, field.Key)
	}
	for _, inner := range reader.List(part, "allOf") {
		keys = append(keys, keysOf(t, root, inner, of)...)
	}
	return keys
}

func TestSchemaHasTheLoadersFields(t *testing.T) {
	data, err := os.ReadFile("../schema/flow.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	root, err := document.ParseJSON(data)
	if err != nil {
		t.Fatal(err)
	}
	same := func(what string, want, got []string) {
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s (-loader +schema):\n%s", what, diff)
		}
	}
	known := map[string][]string{
		"flow": flowFields, "llm": promptAgentFields, "component": componentFields, "state": stateFields, "state-edge": stateEdgeFields,
		"server": serverFields, "edge": edgeFields, "global": globalFields, "variable": variableFields,
	}
	types := map[string][]string{}
	for name, of := range nodeTypes {
		known["node "+string(name)], types["node"] = of.fields, append(types["node"], string(name))
	}
	for name, of := range toolTypes {
		known["tool "+name] = slices.Concat(toolFields, of.fields)
	}
	types["tool"] = slices.Collect(maps.Keys(toolTypes))
	for what, fields := range known {
		definition, of, _ := strings.Cut(what, " ")
		same(what, fields, keysOf(t, root, root.Get("definitions").Get(definition), of))
	}
	manual, _ := os.ReadFile("../docs/flows.md")
	for definition, want := range types {
		var got []string
		for _, name := range root.Get("definitions").Get(definition).Get("properties").Get("type").Get("enum").Items {
			if got = append(got, name.Text); !strings.Contains(string(manual), "`"+name.Text+"`") {
				t.Errorf("docs/flows.md lacks the %s type %s", definition, name.Text)
			}
		}
		same("the types of "+definition, want, got)
	}
}
