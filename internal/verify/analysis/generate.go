package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/internal/verify/search"
	"github.com/callflow/callflow/interpreter"
)

// A Suite is the scenarios that cover a flow.
type Suite struct {
	Tests []Test
	// Covered is what they go through, of Reach.
	Covered Parts
	Reach   Reach
	// Missed is what no scenario reaches.
	Missed []Miss
}

// A Test is a scenario and its golden.
type Test struct {
	Name             string
	Scenario, Golden []byte
	// Events are those of its call.
	Events []interpreter.Event
}

// A Miss is a node, an edge or an outcome of a tool that no scenario reaches.
type Miss struct {
	Node string `json:"node"`
	What string `json:"what"`
	// Proved says that no call can reach it; otherwise none was found.
	Proved bool   `json:"proved"`
	Reason string `json:"reason"`
}

// Generate makes the scenarios that cover a flow. They name it as flowPath.
func Generate(ctx context.Context, f *flow.Flow, flowPath string, options Options) (*Suite, error) {
	c := newChecker(ctx, f, options)
	if problems := export(c.problems); problems.Error() != "" {
		return nil, problems
	}
	calls, missed := c.space.Cover()
	tests, failures := c.scriptAll(ctx, calls, flowPath, options.Progress)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	suite := &Suite{}
	reached := map[search.Goal]bool{}
	uses := map[string]int{}
	for i, call := range calls {
		test, err := tests[i], failures[i]
		name, _ := c.title(call.For)
		uses[name]++
		if uses[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, uses[name])
		}
		for _, goal := range call.Reaches {
			reached[goal] = reached[goal] || err == nil
			if reached[goal] {
				delete(missed, goal)
			} else {
				missed[goal] = search.Answer{Undecided: "a call reaches it, but no scenario could script that call: " + err.Error()}
			}
		}
		test.Name = name
		if err == nil {
			suite.Tests = append(suite.Tests, test)
		}
	}
	never := map[search.Goal]bool{}
	for goal, answer := range missed {
		never[goal] = answer.Never
	}
	suite.Covered, _ = c.partsAmong(func(goal search.Goal) bool { return reached[goal] })
	suite.Reach = c.reach(never)
	suite.Missed = c.explain(missed, never)
	return suite, context.Cause(ctx)
}

// scriptAll gives each call its test, or its error, on every core.
func (c *checker) scriptAll(ctx context.Context, calls []search.Call, flowPath string, progress func(string)) ([]Test, []error) {
	tests, failures := make([]Test, len(calls)), make([]error, len(calls))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(calls) && ctx.Err() == nil; i++ {
		if progress != nil {
			progress(fmt.Sprintf("%s: scripted %d of %d calls", c.graph.File, i, len(calls)))
		}
		group.Go(func() error {
			tests[i], failures[i] = c.script(ctx, calls[i], flowPath)
			return nil
		})
	}
	_ = group.Wait() // each error is in failures
	return tests, failures
}

func (c *checker) script(ctx context.Context, call search.Call, flowPath string) (Test, error) {
	name, description := c.title(call.For)
	s, err := scenarioOf(c.flow, call.Walk, description)
	if err != nil {
		return Test{}, err
	}
	s.Flow = flowPath
	return NewTest(ctx, c.flow, name, s, call.Events)
}

// NewTest writes out the scenario of a call, and makes sure that the file takes the same path as the call's events.
func NewTest(ctx context.Context, f *flow.Flow, name string, s *scenario.Scenario, events []interpreter.Event) (Test, error) {
	text := s.YAML()
	s, err := scenario.Parse("scenario", text)
	if err != nil {
		return Test{}, err
	}
	result := scenario.Play(ctx, f, s, scenario.Options{})
	if len(result.Failures) > 0 {
		return Test{}, errors.New(result.Failures[0].Message)
	}
	if !slices.Equal(Milestones(result.Events), Milestones(events)) {
		return Test{}, errors.New("it takes another path")
	}
	return Test{name, text, golden.Render(f, result.Events), result.Events}, nil
}

func scenarioOf(f *flow.Flow, walk *search.Walk, description string) (*scenario.Scenario, error) {
	s, err := scenario.FromInputs(f, walk.Options, walk.Inputs)
	if err == nil {
		s.Description = description
	}
	return s, err
}

// Milestones returns the path of a call: the edges that it took, and the tools that failed.
func Milestones(events []interpreter.Event) (keys []string) {
	for _, event := range events {
		if event.Edge != nil {
			keys = append(keys, event.Edge.Key)
		} else if event.Kind == interpreter.EventToolError {
			keys = append(keys, event.Name)
		}
	}
	return keys
}

// Save writes the call that breaks a rule as a scenario and its golden. It overwrites neither.
func (v Verdict) Save(ctx context.Context, f *flow.Flow, path string) error {
	s, err := scenarioOf(f, v.walk, fmt.Sprintf("Breaks the rule (%s).", v.Rule))
	if err != nil {
		return err
	}
	return scenario.Save(ctx, path, s, f, v.File)
}

func slug(text string) string {
	const longest = 30
	return cmp.Or(scenario.Stem(text, longest), "node")
}

// TitleOf returns the name and the description of a scenario that is there to take an edge.
func TitleOf(g *graph.Graph, edge *graph.Edge) (name, description string) {
	switch from := g.ByID[edge.From]; edge.Kind {
	case graph.EdgeStart:
		return "start", "The call starts."
	case graph.EdgeGlobal:
		return "jump-to-" + slug(edge.Target.Name), fmt.Sprintf("The call jumps to %s.", edge.Target.Name)
	case graph.EdgeBack:
		return "back-from-" + slug(from.Name), fmt.Sprintf("The call goes back from %s.", from.Name)
	default:
		return slug(from.Name) + "-to-" + slug(edge.Target.Name), fmt.Sprintf("The call goes from %s to %s.", from.Name, edge.Target.Name)
	}
}

func (c *checker) title(goal search.Goal) (name, description string) {
	if goal.Edge != nil {
		return TitleOf(c.graph, goal.Edge)
	}
	name, outcome := slug(goal.Node.Name), "succeeds"
	if goal.Failed {
		outcome = "fails"
	}
	if goal.Tool != goal.Node.Action {
		name += "-" + slug(goal.Tool.Name)
	}
	return name + "-" + outcome, fmt.Sprintf("At %s, %s %s.", goal.Node.Name, goal.Tool.Name, outcome)
}

// explain lists a node that no call enters once, and not each of its edges.
func (c *checker) explain(missed map[search.Goal]search.Answer, never map[search.Goal]bool) (misses []Miss) {
	entered := c.entered(never)
	for _, node := range c.graph.Nodes {
		add := func(goal search.Goal, what string, why func() string) {
			if answer, isMissed := missed[goal]; answer.Never {
				misses = append(misses, Miss{node.ID, what, true, why()})
			} else if isMissed {
				misses = append(misses, Miss{node.ID, what, false, answer.Undecided})
			}
		}
		if !entered[node] {
			misses = append(misses, Miss{node.ID, "the node", true, "no edge that a call can take leads to it"})
			continue
		}
		for _, edge := range node.Drawn() {
			add(search.Goal{Edge: edge}, fmt.Sprintf("%s on line %d", describe(edge), cmp.Or(edge.Source, &document.Node{}).Pos.Line), func() string {
				_, why := c.whyNever(node, edge, never)
				return why
			})
		}
		for _, tool := range node.AllTools() {
			fails := search.Goal{Node: node, Tool: tool, Failed: true}
			add(fails, "a failure of "+tool.Name, func() string { return "the model is never offered the tool" })
			if !never[fails] && tool.CanFail() {
				add(search.Goal{Node: node, Tool: tool}, "a success of "+tool.Name, func() string { return c.whyNeverRuns(tool) })
			}
		}
	}
	return misses
}
