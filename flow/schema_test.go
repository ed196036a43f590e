package flow_test

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/convert"
	"github.com/callflow/callflow/internal/core/document"
)

// validator returns what an editor would say about a file.
func validator(t *testing.T) func(source string) error {
	schema, err := jsonschema.NewCompiler().Compile("../schema/flow.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return func(source string) error {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(new(document.Reader).Parse([]byte(source)).JSON()))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
}

// manualFlows returns the YAML blocks of the docs that are whole flows.
func manualFlows(t *testing.T) map[string]string {
	flows := map[string]string{}
	for _, page := range []string{"flows.md", "nodes.md", "retell.md"} {
		for i, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, "../docs/"+page), -1) {
			flows[fmt.Sprintf("%s, example %d", page, i+1)] = block[1]
		}
	}
	return flows
}

func TestManualsFlowsLoadCleanly(t *testing.T) {
	flows := manualFlows(t)
	for name, source := range flows {
		f, err := flow.Parse(name, []byte(source))
		if problems := problemsOf(t, f, err); len(problems) > 0 {
			t.Errorf("%v", []flow.Problem(problems))
		}
	}
	if len(flows) < 3 {
		t.Errorf("the docs have only %d flows", len(flows))
	}
}

func TestManualListsEveryProblemCode(t *testing.T) {
	manual := read(t, "../docs/flows.md")
	reported := regexp.MustCompile(`(?:(?:Errorf|Warnf|report)\([^"]*|SyntaxError\{[^"]*|problem\.Message = )"([a-z-]+)", `)
	paths, _ := filepath.Glob("*.go")
	inner, _ := filepath.Glob("../internal/core/*/*.go")
	codes := map[string]bool{}
	for _, path := range slices.Concat(paths, inner) {
		for _, match := range reported.FindAllStringSubmatch(read(t, path), -1) {
			if !strings.HasSuffix(path, "_test.go") {
				codes[match[1]] = strings.Contains(manual, "`"+match[1]+"`")
			}
		}
	}
	if len(codes) < 25 || slices.Contains(slices.Collect(maps.Values(codes)), false) {
		t.Errorf("which codes docs/flows.md lists: %v", codes)
	}
}

func TestSchemaAcceptsExamples(t *testing.T) {
	validate, flows := validator(t), manualFlows(t)
	paths, _ := filepath.Glob("../examples/*/*.yaml")
	for _, path := range append(paths, "../internal/author/convert/testdata/everything.yaml") {
		if !strings.HasSuffix(path, ".scenario.yaml") && !strings.HasSuffix(path, ".eval.yaml") {
			flows[path] = read(t, path)
		}
	}
	for name, source := range flows {
		if err := validate(source); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSchemaAgreesOnTheCorpus(t *testing.T) {
	validate := validator(t)
	for _, row := range corpusRows(t) {
		path := filepath.Join(corpus, row[0])
		if err := validate(read(t, path)); (err == nil) != (row[3] == "loads") {
			t.Errorf("%s is %q, but the schema gives %v", row[0], row[3], err)
		}
		if f, err := flow.Load(path); err == nil {
			if err := validate(string(convert.ToYAML(f))); err != nil {
				t.Errorf("%s as YAML: %v", row[0], err)
			}
		}
	}
}

func TestSchemaRefusesMistakes(t *testing.T) {
	validate := validator(t)
	for _, source := range []string{
		"nodes: [{say: Hi}]", "nodes: [{id: a, type: brnch}]", "nodes: [{id: a, type: mcp, mcp_id: b}]", "nodes: [{id: a, edges: [b]}]",
		"nodes: [{id: a, next: [b]}]", "rules: [{reach: a}]", "rules: [{node: a, at_most: once}]", "inputs: {a: {value: 1}}",
		"ignore: [{node: a}]", "start_speaker: caller", "states: [{state_prompt: Hi}]", "conversationFlow: {nodes: {}}",
	} {
		if validate(source) == nil {
			t.Errorf("the schema accepts %s", source)
		}
	}
}
