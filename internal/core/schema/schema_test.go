package schema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
)

const order = `{"type": "object", "required": ["id"], "additionalProperties": false, "properties": {
"id": {"type": "string"}, "count": {"type": "integer"}, "gift": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
"prices": {"type": "array", "items": {"type": ["number", "null"]}}}}`

func tree(t *testing.T, text string) *document.Node {
	t.Helper()
	root, err := document.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestConvertKeepsSpelling(t *testing.T) {
	for given, want := range map[string]string{
		`{"id":1.10,"count":"9223372036854775807","gift":"true"}`: `{"id":"1.10","count":9223372036854775807,"gift":true}`,
		`{"count":"05467","prices":["1.10",null],"other":"2"}`:    `{"count":"05467","prices":[1.10,null],"other":"2"}`,
		`{"prices":"[1,2]"}`: `{"prices":[1,2]}`,
	} {
		if got := schema.Convert(tree(t, order), tree(t, given)).String(); got != want {
			t.Errorf("%s becomes %s, want %s", given, got, want)
		}
	}
}

func TestValidate(t *testing.T) {
	err := schema.Validate([]byte(order), tree(t, `{"count":"two","z":1,"a":1}`), false)
	if want := "additional properties 'a', 'z' not allowed; count: got string, want integer; missing property 'id'"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if err := schema.Validate([]byte(order), tree(t, `{"count":2}`), true); err != nil {
		t.Errorf("a partial value gives %v", err)
	}
}

func TestReferencesAreNotLoaded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(path, []byte(order), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := schema.Check([]byte(`{"$ref": "file://` + filepath.ToSlash(path) + `"}`)); err == nil || !strings.Contains(err.Error(), "URLLoader") {
		t.Errorf("got %v, want a refusal to load the file", err)
	}
}
