package eval

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/testkit"
)

const fixture = "testdata/format1/every-key.eval.yaml"

func TestWhatUsersStoredInFormat1StillRuns(t *testing.T) {
	result := evaluate(t, &Loader{}, fixture, Options{Model: obedient(t)})
	if result.Status != Passed || result.PassedRuns != 2 || result.MinPass != 50 || len(result.Runs[0].Verdicts) != 1 {
		t.Fatal(result.Describe(true))
	}
	testkit.Equal(t, len(result.source.setting.Expect.Claims), 7)
}

func compileSchema(t *testing.T) *jsonschema.Schema {
	schema, err := jsonschema.NewCompiler().Compile("../../../schema/eval.schema.json")
	testkit.Must(t, err)
	return schema
}

func TestSchemaHasTheReadersKeys(t *testing.T) {
	root := compileSchema(t).Properties
	testkit.Equal(t, slices.Sorted(maps.Keys(root)), slices.Sorted(slices.Values(evalKeys)))
	testkit.Equal(t, slices.Sorted(maps.Keys(root["expect"].Properties)), slices.Sorted(slices.Values(expectKeys)))
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	texts := []string{"flow: f"}
	for _, more := range []string{
		"version: 2", "runs: 0", "runs: 1000", "runs: 1.5", "max_turns: 501", "min_pass: 0.8", "min_pass: 80%", "min_pass: 101", "turns: []",
		"expect: {judge: Polite}", "expect: {said: [{a: b}]}", "expect: {sayd: [a]}", "tools: {a: {text: ok}}", "tools: {a: [{reslt: 1}]}",
	} {
		texts = append(texts, "caller: c\n"+more)
	}
	examples, _ := filepath.Glob("../../../examples/*/*" + Suffix)
	for _, path := range append(examples, fixture) {
		text, err := os.ReadFile(path)
		testkit.Must(t, err)
		texts = append(texts, string(text))
	}
	schema := compileSchema(t)
	for _, text := range texts {
		r := &document.Reader{}
		root := r.Parse([]byte(text))
		newCase("").read(r, root, false)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(root.JSON()))
		testkit.Must(t, err)
		if err := schema.Validate(value); (err != nil) != r.Failed() {
			t.Errorf("%s\nschema: %v\nreader: %v", text, err, r.Problems())
		}
	}
}

func TestTheExamplesFitTheirFlows(t *testing.T) {
	cases, err := new(Loader).Load("../../../examples")
	testkit.Must(t, err)
	for _, c := range cases {
		if c.Err != nil || c.Warnings != nil {
			t.Errorf("%s: %v %v", c.Name, c.Err, []any{c.Warnings})
		}
	}
}
