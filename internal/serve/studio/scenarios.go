package studio

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/coverage"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

func (s *studio) scenarioRoutes() routes {
	return routes{
		"GET /studio/api/agents/{agent}/scenarios": s.runScenarios,
	}
}

type scenarioView struct {
	trace
	File    string `json:"file"`
	Passed  bool   `json:"passed"`
	Failure string `json:"failure,omitempty"`
}

// A coverageView has the keys of the edges that count, and how much is proved unreachable.
type coverageView struct {
	Covered     []string `json:"covered"`
	Missing     []string `json:"missing"`
	Unreachable struct {
		Nodes int `json:"nodes"`
		Edges int `json:"edges"`
	} `json:"unreachable"`
	OverBudget bool `json:"over_budget"`
}

// scenariosOf returns the agent's scenarios in the flows folder.
func (s *studio) scenariosOf(agent *agents.Agent) ([]string, error) {
	paths, err := scenario.Find(s.folder())
	own, statErr := os.Stat(agent.Path)
	return slices.DeleteFunc(paths, func(path string) bool {
		// The flow's name is read by itself, so that a scenario with a fault still shows as failed.
		data, _ := document.ReadFile(os.DirFS(filepath.Dir(path)).Open, filepath.Base(path))
		named := scenario.Scenario{File: path, Flow: (&document.Reader{File: path}).Parse(data).Get("flow").String()}
		if named.Flow == "" {
			return filepath.Dir(path) != filepath.Dir(agent.Path)
		}
		other, err := os.Stat(named.FlowPath())
		return err != nil || !os.SameFile(own, other)
	}), errors.Join(err, statErr)
}

func (s *studio) runScenarios(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	paths, err := s.scenariosOf(agent)
	if err != nil {
		return nil, err
	}
	var suite scenario.Suite
	var set coverage.Set
	views := []scenarioView{}
	for _, path := range paths {
		outcome := suite.Verify(r.Context(), path, scenario.Options{}, false)
		view := scenarioView{trace: newTrace(nil, interpreter.Options{}), File: s.shownPath(path), Passed: outcome.Err == nil}
		if outcome.Result != nil {
			view.trace = newTrace(outcome.Flow, outcome.Result.Options)
			view.add(outcome.Result.Events)
		}
		if outcome.Err != nil {
			view.Failure = outcome.Err.Error()
		} else {
			set.Add(agent.Flow, outcome.Result.Events)
		}
		views = append(views, view)
	}
	shown := coverageView{Covered: []string{}, Missing: []string{}}
	if !agent.Broken {
		counts, err := set.Of(r.Context(), agent.Flow, analysis.Options{})
		if err != nil {
			return nil, err
		}
		shown.Unreachable.Nodes = len(counts.Reach.Unreachable.Nodes)
		shown.Unreachable.Edges = len(counts.Reach.Unreachable.Edges)
		shown.OverBudget = counts.Report().OverBudget
		for _, edge := range counts.Reach.Edges {
			if counts.Edges[edge.Key] > 0 {
				shown.Covered = append(shown.Covered, edge.Key)
			} else {
				shown.Missing = append(shown.Missing, edge.Key)
			}
		}
	}
	return map[string]any{"scenarios": views, "coverage": shown}, nil
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// saveScenario names the call after where it stands, and puts it with the agent's other scenarios.
func (s *studio) saveScenario(_ http.ResponseWriter, r *http.Request, c *testCall) (any, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	agent := s.Agents.Get(c.agent.ID)
	if agent == nil || agent.Broken || agent.Version != c.agent.Version {
		return nil, refused("the flow has changed since this call began; hold a new call to save it")
	}
	script, err := scenario.FromInputs(agent.Flow, c.options, c.inputs())
	if err != nil {
		return nil, refused("%v", err)
	}
	others, err := s.scenariosOf(agent)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(append(others, agent.Path)[0])
	if _, err := s.inside(folder); err != nil {
		return nil, err
	}
	name := agent.ID + "-" + graph.Of(agent.Flow).ByID[c.driver.Session.Node()].Name
	name = strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	stem := filepath.Join(folder, cmp.Or(name[:min(len(name), 80)], "call"))
	path := stem + scenario.Suffix
	for n := 2; scenario.CheckFree(path) != nil; n++ {
		path = stem + "-" + strconv.Itoa(n) + scenario.Suffix
	}
	if err := scenario.Save(r.Context(), path, script, agent.Flow, agent.Path); err != nil {
		_ = os.Remove(path) // the name was free, and a scenario with no golden would fail the tests
		return nil, refused("the call cannot be saved: %v", err)
	}
	return map[string]string{"file": s.shownPath(path)}, nil
}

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
	return shape.String()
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
