package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/testkit"
)

func parsed(t *testing.T, text string) *document.Node {
	t.Helper()
	node, err := document.ParseJSON([]byte(text))
	testkit.Must(t, err)
	return node
}

const definitions = `"$defs":{
	"N":{"type":"integer"}, "a/b c":{"type":"boolean"}, "Named":{"$anchor":"named","type":"number"},
	"Loop":{"anyOf":[{"$ref":"#/$defs/Loop"},{"type":"integer"}]}, "Self":{"$ref":"#/$defs/Self"}, "If":{"if":{"$ref":"#/$defs/If"}},
	"Tree":{"type":"object","properties":{"n":{"$ref":"#/$defs/N"},"kids":{"type":"array","items":{"$ref":"#/$defs/Tree"}}}},
	"Card":{"properties":{"kind":{"const":"card"},"id":{"type":"string"}}},
	"Bank":{"properties":{"kind":{"const":"bank"},"id":{"type":"integer"}}}}`

func TestFit(t *testing.T) {
	for _, c := range []struct{ schema, given, want string }{
		{`{"type":"integer"}`, `"3"`, `3`},
		{`{"type":"integer"}`, `"12345678901234567890"`, `12345678901234567890`},
		{`{"type":"number"}`, `"2.50"`, `2.50`},
		{`{"type":"boolean"}`, `"true"`, `true`},
		{`{"type":"string"}`, `94107`, `"94107"`},
		{`{"type":"string"}`, `false`, `"false"`},
		{`{"type":"array","items":{"type":"integer"}}`, `"[\"1\", 2]"`, `[1,2]`},
		{`{"$ref":"#/$defs/Tree"}`, `"{\"n\":\"1\",\"kids\":[{\"kids\":\"[{\\\"n\\\":\\\"2\\\"}]\"}]}"`, `{"n":1,"kids":[{"kids":[{"n":2}]}]}`},
		{`{"$ref":"#/$defs/a~1b%20c"}`, `"false"`, `false`},
		{`{"$ref":"#named"}`, `"1.5"`, `1.5`},
		{`{"$ref":"#/$defs/Loop/anyOf/1"}`, `"1"`, `1`},
		{`{"allOf":[{"type":["string","integer"]},{"$ref":"#/$defs/N"}]}`, `"3"`, `3`},
		{`{"anyOf":[{"type":"null"},{"$ref":"#/$defs/Tree"}]}`, `{"n":"3"}`, `{"n":3}`},
		{`{"anyOf":[{"type":"null"},{"$ref":"#/$defs/Tree"}]}`, `{"n":"3","kids":null}`, `{"n":3,"kids":null}`},
		{`{"oneOf":[{"$ref":"#/$defs/Card"},{"$ref":"#/$defs/Bank"}]}`, `{"kind":"bank","id":"7"}`, `{"kind":"bank","id":7}`},
		{`{"oneOf":[{"$ref":"#/$defs/Bank"},{"$ref":"#/$defs/Card"}]}`, `{"kind":"card","id":7}`, `{"kind":"card","id":"7"}`},
		{`{"anyOf":[{"type":"string","pattern":"^all$"},{"type":"integer"}]}`, `"3"`, `3`},
		{`{"type":["integer","null"]}`, `"3"`, `3`},
		{`{"prefixItems":[{"type":"string"},{"type":"boolean"}],"items":{"type":"number"}}`, `[1,"true","2"]`, `["1",true,2]`},
		{`{"items":[{"type":"string"}],"additionalItems":{"type":"number"}}`, `[1,"2"]`, `["1",2]`},
		{
			`{"properties":{"a":{}},"patternProperties":{"^is":{"type":"boolean"}},"additionalProperties":{"type":"integer"}}`,
			`{"a":"1","isOn":"true","z":"2"}`, `{"a":"1","isOn":true,"z":2}`,
		},
		{`{"enum":[1,2]}`, `"2"`, `2`},
		{`{"enum":["all",2]}`, `"2"`, `2`},
		{`{"enum":["1","2"]}`, `2`, `"2"`},
		{`{"const":true}`, `"true"`, `true`},
		{`{"type":"integer","const":"4"}`, `"4"`, `4`},
		{`{"if":{"$ref":"#/$defs/Card"},"then":{"$ref":"#/$defs/Card"},"else":{"$ref":"#/$defs/Bank"}}`, `{"kind":"bank","id":"7"}`, `{"kind":"bank","id":7}`},

		// What fits already, or would lose something, stays.
		{`{"type":["integer","string"]}`, `"3"`, `"3"`},
		{`{}`, `"3"`, `"3"`},
		{`{"type":"integer"}`, `"007"`, `"007"`},
		{`{"type":"integer"}`, `"three"`, `"three"`},
		{`{"type":"integer"}`, `"true"`, `"true"`},
		{`{"type":"boolean"}`, `1`, `1`},
		{`{"type":"string"}`, `null`, `null`},
		{`{"type":"array"}`, `"a, b"`, `"a, b"`},
		{`{"$ref":"#/$defs/Loop"}`, `"3"`, `"3"`},
		{`{"$ref":"#/$defs/Self"}`, `"3"`, `"3"`},
		{`{"$ref":"#/$defs/If"}`, `"3"`, `"3"`},
		{`{"$ref":"#/$defs/Nowhere"}`, `"3"`, `"3"`},
	} {
		parameters := fmt.Sprintf(`{"type":"object","properties":{"v":%s},%s}`, c.schema, definitions)
		got := schema.Fit([]byte(parameters), parsed(t, `{"v":`+c.given+`}`)).Field("v").Value.JSON()
		if string(got) != c.want {
			t.Errorf("%s for %s gives %s, want %s", c.given, c.schema, got, c.want)
		}
	}
}

func TestFitEndsOnUnionsThatMultiply(t *testing.T) {
	union := `{"anyOf":[{"type":"integer"},{"type":"number"},{"type":"boolean"}]}`
	parameters := `{"allOf":[` + strings.Repeat(union+",", 60) + union + `]}`
	testkit.Equal(t, schema.Fit([]byte(parameters), document.Text("x")).String(), "x")
}

func TestTakesArguments(t *testing.T) {
	for keywords, want := range map[string]bool{
		`"$ref":"#/$defs/Tree"`:                        true,
		`"anyOf":[{"$ref":"#/$defs/Card"}]`:            true,
		`"additionalProperties":{"type":"string"}`:     true,
		`"properties":{},"additionalProperties":false`: false,
		`"$ref":"#"`: false,
	} {
		if got := schema.TakesArguments(parsed(t, "{"+keywords+","+definitions+"}")); got != want {
			t.Errorf("%s: got %t", keywords, got)
		}
	}
}
