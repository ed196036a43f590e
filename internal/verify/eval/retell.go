package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/nodes"
)

// retellKeys are those of TestCaseDefinitionResponse in Retell's SDK.
var retellKeys = []string{
	"name", "user_prompt", "metrics", "dynamic_variables", "tool_mocks",
	"llm_model", "response_engine", "type", "test_case_definition_id", "creation_timestamp", "user_modified_timestamp",
}

// retellCasesIn takes one case, a list, or a map round a list, such as a page of the API.
func retellCasesIn(root *document.Node) []*document.Node {
	isCase := func(value *document.Node) bool { return value.Field("user_prompt") != nil }
	switch {
	case root == nil || root.Field("caller") != nil:
		return nil
	case isCase(root):
		return []*document.Node{root}
	case slices.ContainsFunc(root.Items, isCase):
		return root.Items
	}
	var cases []*document.Node
	for _, field := range root.Fields {
		if slices.ContainsFunc(field.Value.Items, isCase) {
			cases = append(cases, field.Value.Items...)
		}
	}
	return cases
}

func (l *Loader) retellCases(path string, root *document.Node, sources []*document.Node) (cases []*Case) {
	tools := scenario.ToolsByName(l.Flow)
	for i, source := range sources {
		c := newCase(path)
		r := &document.Reader{File: path}
		name := cmp.Or(r.Text(source, "name"), fmt.Sprint("case ", i+1))
		c.Name += ": " + golden.Text(name)
		c.stem = name
		if r.Expect(source, document.Map, "a test case") {
			c.readRetell(r, source, tools)
		}
		c.Err = l.bind(c, r)
		cases = append(cases, c)
	}
	if more := root.Get("has_more"); more.String() == "true" {
		cases[0].warn(more.Pos, "partial-list", "this is one page of the test cases; Retell has more")
	}
	return cases
}

func (c *Case) readRetell(r *document.Reader, source *document.Node, tools map[string]*graph.Tool) {
	r.Unknown(source, retellKeys, c.warn)
	c.persona = r.Required(source, "user_prompt", "a test case")
	c.readCriteria(r, source, "metrics")
	c.setting = &scenario.Scenario{File: c.File, MockHint: "add one to tool_mocks, since an eval never runs a real tool"}
	c.setting.Start.Pos = source.Pos
	c.setting.Call.Variables = map[string]string{}
	for _, field := range r.Fields(source, "dynamic_variables") {
		c.setting.Call.Variables[field.Key] = field.Value.String()
	}
	for _, entry := range r.Maps(source, "tool_mocks") {
		name := r.Required(entry, "tool_name", "a mock")
		if mock, given := readRetellMock(r, entry, tools[name]); given {
			c.addMock(name, mock)
		}
	}
}

// readRetellMock reports false for a blank mock, which Retell takes for none.
func readRetellMock(r *document.Reader, entry *document.Node, tool *graph.Tool) (mock scenario.Mock, given bool) {
	mock = scenario.Mock{Pos: entry.Pos, Repeats: true}
	if rule := r.Map(entry, "input_match_rule"); r.OneOf(rule, "type", "any", "partial_match") == "partial_match" {
		mock.When = r.Map(rule, "args")
	}
	output := entry.Get("output").String()
	if succeeds := r.Bool(entry, "result", true); !succeeds && tool != nil && tool.Kind().OnLine() {
		mock.Result = nodes.ToolResult{Failure: cmp.Or(output, "it did not succeed")}
		return mock, true
	}
	mock.Result.Text = output
	return mock, strings.TrimSpace(output) != ""
}

func (c *Case) addMock(name string, mock scenario.Mock) {
	index := slices.IndexFunc(c.setting.Tools, func(mocks scenario.Mocks) bool { return mocks.Name == name })
	if index < 0 {
		index = len(c.setting.Tools)
		c.setting.Tools = append(c.setting.Tools, scenario.Mocks{Name: name, Pos: mock.Pos})
	}
	c.setting.Tools[index].Calls = append(c.setting.Tools[index].Calls, mock)
}
