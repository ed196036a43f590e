package threads_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/testkit/apitest"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json")

const documentPath = "../../../docs/openapi.json"

var schemas struct {
	sync.Mutex
	compiler *jsonschema.Compiler
}

// validate checks JSON against a schema of the committed document, in which no
// object may have a field that the document does not name.
func validate(t testing.TB, pointer, value string) {
	t.Helper()
	schemas.Lock()
	defer schemas.Unlock()
	if schemas.compiler == nil {
		text, err := os.ReadFile(documentPath)
		must(t, err)
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(bytes.ReplaceAll(text, []byte(`"properties": {`), []byte(`"additionalProperties": false, "properties": {`))))
		must(t, err)
		schemas.compiler = jsonschema.NewCompiler()
		must(t, schemas.compiler.AddResource("schema:///api", document))
	}
	schema, err := schemas.compiler.Compile("schema:///api#" + pointer)
	must(t, err)
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(value))
	must(t, err)
	if err := schema.Validate(parsed); err != nil {
		t.Errorf("%.500s\ndoes not fit the OpenAPI document: %v", value, err)
	}
}

func conforms(t testing.TB, name string, request any, reply apitest.Reply) {
	t.Helper()
	const schema = "/content/application~1json/schema"
	if reply.Status != http.StatusOK {
		validate(t, "/components/responses/Error"+schema, reply.Raw)
		return
	}
	operation := "/paths/~1api~1v1~1llm~1" + name + "/post"
	validate(t, operation+"/responses/200"+schema, reply.Raw)
	if fields, ok := request.(body); ok {
		encoded, err := json.Marshal(fields)
		must(t, err)
		validate(t, operation+"/requestBody"+schema, string(encoded))
	}
}

func get(t *testing.T, method, url string) (int, []byte) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, content
}

func TestOpenAPIDocumentMatchesTheHandlers(t *testing.T) {
	c := onSQLite(t).start()
	_, served := get(t, http.MethodGet, c.URL+"/api/v1/openapi.json")
	if *update {
		must(t, os.WriteFile(documentPath, served, 0o644))
	}
	if string(served) != readFile(t, documentPath) {
		t.Fatal("docs/openapi.json is out of date; run: go test ./internal/serve/threads -run OpenAPI -update")
	}
	manual := readFile(t, "../../../docs/threads.md") + readFile(t, "../../../docs/connected-apps.md")
	for path, operations := range gjson.GetBytes(served, "paths").Map() {
		for method, operation := range operations.Map() {
			if status, _ := get(t, strings.ToUpper(method), c.URL+path); status != http.StatusUnauthorized {
				t.Errorf("%s %s without a key gave %d", method, path, status)
			}
			if name := strings.TrimSuffix(operation.Get("operationId").String(), "-sync"); !strings.Contains(manual, name) {
				t.Errorf("the docs do not mention %s", name)
			}
		}
	}
}

func readFile(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}
