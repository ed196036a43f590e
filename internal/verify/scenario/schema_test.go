package scenario

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/callflow/callflow/internal/core/document"
)

const schemaPath = "../../../schema/scenario.schema.json"

func TestSchemaHasTheReadersKeys(t *testing.T) {
	text, err := os.ReadFile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	root, err := document.ParseJSON(text)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][]string{
		"": scenarioKeys, "properties start": startKeys, "properties expect": ExpectKeys,
		"definitions mock": mockKeys, "definitions step": stepKeys, "definitions turn": turnKeys,
	} {
		part := root
		for _, key := range strings.Fields(path) {
			part = part.Get(key)
		}
		if got := propertiesOf(part.JSON()); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("at %q the schema has %v, and the reader %v", path, got, want)
		}
	}
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	paths, err := Find("../../..")
	if err != nil || len(paths) < 12 {
		t.Fatalf("found %d scenarios: %v", len(paths), err)
	}
	texts := []string{
		"turns: []", "flow: f\nturn: []", "flow: f\nturns: [{go: a}]", "flow: f\nturns: [{silence: 10}]", "flow: f\nversion: 2",
		"flow: f\ntools: {a: [{reslt: 1}]}", "flow: f\nturns: [{user: a, steps: [{}]}]", "flow: f\nturns: [{interrupted: true}]",
		"flow: f\ntools: {a: {result: null}}\nturns: [{dtmf: 1}, {silence: 1m30s}]",
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	for _, text := range texts {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(new(document.Reader).Parse([]byte(text)).JSON()))
		if err != nil {
			t.Fatal(err)
		}
		_, readErr := Parse("s", []byte(text))
		if schemaErr := schema.Validate(value); (schemaErr == nil) != (readErr == nil) {
			t.Errorf("%s\nschema: %v\nreader: %v", text, schemaErr, readErr)
		}
	}
}
