package flow

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/loader"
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
	sorted := func(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }
	same := func(what string, want, got []string) {
		if diff := cmp.Diff(sorted(want), sorted(got)); diff != "" {
			t.Errorf("%s (-loader +schema):\n%s", what, diff)
		}
	}
	known := map[string][]string{
		"flow": flowFields, "llm": promptAgentFields, "component": componentFields, "state": stateFields, "state-edge": stateEdgeFields,
		"server": loader.ServerKeys, "edge": edgeFields, "global": globalFields, "variable": behaviour.VariableKeys,
	}
	for of, keys := range knownKeys {
		known["node "+of.Name] = keys
	}
	for _, of := range catalog.Tools() {
		known["tool "+of.Name] = slices.Concat(behaviour.ToolKeys, of.Fields.Keys())
	}
	for what, fields := range known {
		definition, of, _ := strings.Cut(what, " ")
		same(what, fields, keysOf(t, root, root.Get("definitions").Get(definition), of))
	}
}
