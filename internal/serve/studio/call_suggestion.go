package studio

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/nodes"
)

// suggestResult offers a result to start from: one that a scenario of the agent
// mocks, or else the shape that the tool's response variables read.
func (s *studio) suggestResult(agent *agents.Agent, call *nodes.ToolCall) string {
	paths, _ := s.scenariosOf(agent) // without them there is still the shape
	var mocked []scenario.Mock
	for _, path := range paths {
		if script, err := scenario.Load(path); err == nil {
			for _, mocks := range script.Tools {
				if name := filepath.Base(mocks.Name); name == call.Name || name == call.Remote || name == call.Node {
					mocked = append(mocked, mocks.Calls...)
				}
			}
		}
	}
	mocked = slices.DeleteFunc(mocked, func(mock scenario.Mock) bool { return mock.Result.IsError || mock.Result.Failure != "" })
	if len(mocked) > 0 {
		best := mocked[max(0, slices.IndexFunc(mocked, func(mock scenario.Mock) bool { return mock.Args.String() == string(call.Arguments) }))]
		return cmp.Or(string(best.Result.Structured), best.Result.Text)
	}
	return shapeOf(agent, call).String()
}

// shapeOf returns a result with a place for each of the tool's response variables.
func shapeOf(agent *agents.Agent, call *nodes.ToolCall) *document.Node {
	node, shape := graph.Of(agent.Flow).ByID[call.Node], document.Object()
	for _, tool := range node.AllTools() {
		if tool.Name == call.Name {
			for _, output := range tool.Outputs {
				if steps, plain := output.Path.Steps(); plain {
					shape = withPlace(shape, steps)
				}
			}
		}
	}
	return shape
}

// withPlace gives a value an empty place at the end of the steps, where a number picks from a list.
func withPlace(value *document.Node, steps []string) *document.Node {
	if len(steps) == 0 {
		return cmp.Or(value, document.Text(""))
	}
	if _, err := strconv.Atoi(steps[0]); err != nil {
		return value.With(steps[0], withPlace(value.Get(steps[0]), steps[1:]))
	}
	return &document.Node{Kind: document.List, Items: []*document.Node{withPlace(rewrite.Path{"0"}.In(value), steps[1:])}}
}
