package schema

import (
	"testing"

	"github.com/callflow/callflow/internal/core/document"
)

func sampleOf(t *testing.T, schema string) *document.Node {
	t.Helper()
	parsed, err := document.ParseJSON([]byte(schema))
	if err != nil {
		t.Fatal(err)
	}
	return Sample(parsed)
}

func TestSampleFitsItsSchema(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":"string"}`:                                                   `"sample-a"`,
		`{"type":["null","string"],"maxLength":3}`:                            `"sam"`,
		`{"type":"string","minLength":10}`:                                    `"sample-axx"`,
		`{"type":"string","pattern":"^[A-Z]{2}-\\d{4}$"}`:                     `"AA-1111"`,
		`{"type":"string","format":"date"}`:                                   `"2030-01-15"`,
		`{"type":"string","enum":[null,"b"]}`:                                 `"b"`,
		`{"const":7}`:                                                         `7`,
		`{"type":"integer","minimum":1.5}`:                                    `2`,
		`{"type":"integer","exclusiveMinimum":5}`:                             `6`,
		`{"type":"integer","exclusiveMaximum":0}`:                             `-1`,
		`{"type":"integer","minimum":10,"multipleOf":15}`:                     `15`,
		`{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}`:         `0.5`,
		`{"type":"array","minItems":2,"uniqueItems":true}`:                    `["sample-a1","sample-a2"]`,
		`{"anyOf":[{"type":"null"},{"type":"boolean"}]}`:                      `true`,
		`{"$ref":"#/$defs/place"}`:                                            `{"city":"sample-city"}`,
		`{"allOf":[{"$ref":"#/$defs/place"},{"required":["zip"]}]}`:           `{"zip":"sample-zip","city":"sample-city"}`,
		`{"type":"object","properties":{"parent":{"$ref":"#/properties/a"}}}`: `{}`,
	} {
		schema := `{"type":"object","required":["a"],"properties":{"a":` + property + `},"$defs":{"place":{"type":"object","required":["city"]}}}`
		sample := sampleOf(t, schema)
		if got := string(sample.Get("a").JSON()); got != want {
			t.Errorf("%s: got %s, want %s", property, got, want)
		}
		if err := Validate([]byte(schema), sample, false); err != nil {
			t.Errorf("%s: %v", property, err)
		}
	}
}

func TestSampleOfAnEndlessSchemaIsSmall(t *testing.T) {
	for _, schema := range []string{
		`{"$ref":"#"}`,
		`{"type":"object","required":["a","b"],"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"}}}`,
		`{"type":"array","minItems":1e18,"items":{"type":"string","minLength":1e18}}`,
	} {
		if size := len(sampleOf(t, schema).JSON()); size > mostSampled*(longestSample+3) {
			t.Errorf("%s: %d bytes", schema, size)
		}
	}
}
