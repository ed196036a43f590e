// Package analysis finds a flow's faults, proves its rules and writes the
// scenarios that cover it. It puts its questions to package search.
package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/verify/search"
)

// The codes of findings. docs/checks.md explains each.
const (
	codeUnset         = "unset-variable"
	codeUndeclared    = "undeclared-input"
	codeMisspelt      = "misspelt-variable"
	codeUnknownFilter = "unknown-filter"
	codeBadFilter     = "bad-filter"
	codeMaskedSecret  = "masked-secret"
	codeDeadEdge      = "dead-edge"
	codeShadowed      = "shadowed-edge"
	codeNeverRuns     = "tool-never-runs"
	codeSilentFail    = "silent-failure"
	codeDeadAir       = "dead-air"
	codeSilentCycle   = "silent-cycle"
	codeNoEnd         = "no-end"
	codeOverBudget    = "over-budget"
	codeRuleBroken    = "rule-broken"
	codeRuleDoubtful  = "rule-undecided"
	// CodeCredential marks a line that must not be quoted.
	CodeCredential = "literal-credential"
)

var findingCodes = []string{
	codeUnset, codeUndeclared, codeMisspelt, codeUnknownFilter, codeBadFilter, codeMaskedSecret, codeDeadEdge, codeShadowed, codeNeverRuns,
	codeSilentFail, codeDeadAir, codeSilentCycle, codeNoEnd, codeOverBudget, CodeCredential,
}

// mostFindings is one more than a file lists, so that it says that there are more.
const mostFindings = document.MaxProblems + 1

// Options add to what a flow's file says.
type Options struct {
	// Rules is a file of rules, inputs and findings to ignore.
	Rules *RulesFile
	// Ignore lists the codes of warnings to leave out.
	Ignore []string
	// Budget bounds each search; zero is the default.
	Budget int
	// Progress, if set, hears now and then how far the search has come.
	Progress func(status string)
	// More are problems found elsewhere, to be sorted and silenced with the rest.
	More flow.Problems
}

// A Report is all that a check found.
type Report struct {
	Problems flow.Problems
	// Inputs are the variables that the flow reads, that no node sets and that have no default.
	Inputs []string
	Rules  []Verdict
}

// A checker is one check of one flow.
type checker struct {
	*settings
	flow  *flow.Flow
	graph *graph.Graph
	space *search.Space
	reads []usage.Read
	// setters are the nodes that can set each variable.
	setters map[string][]*graph.Node

	found document.Reader
	spent bool
}

func newChecker(ctx context.Context, f *flow.Flow, options Options) *checker {
	g := graph.Of(f)
	c := &checker{settings: readSettings(g, options), flow: f, graph: g, reads: usage.Reads(g), setters: map[string][]*graph.Node{}}
	var conditions []*condition.Condition
	for _, r := range c.rules {
		if r.condition != nil {
			conditions = append(conditions, r.condition)
		}
	}
	c.space = search.New(ctx, f, search.Options{Inputs: c.inputs, Conditions: conditions, Budget: options.Budget, Progress: options.Progress})
	for _, node := range g.Nodes {
		for _, name := range usage.Writes(node) {
			if setters := c.setters[name]; len(setters) == 0 || setters[len(setters)-1] != node {
				c.setters[name] = append(c.setters[name], node)
			}
		}
	}
	return c
}

// Run checks a flow. Its problems are the loader's warnings, the findings and
// the rules that do not hold, in the file's order.
func Run(ctx context.Context, f *flow.Flow, options Options) (Report, error) {
	c := newChecker(ctx, f, options)
	report := Report{Inputs: c.checkInputs()}
	c.checkCredentials()
	c.checkFilters()
	c.checkSecrets()
	never := c.space.Unreachable()
	for _, check := range []func(){
		func() { c.checkEdges(never) }, func() { c.checkShape(never) }, c.checkSilences, c.checkUnset,
	} {
		check()
		c.spent = c.spent || c.space.Spent()
		c.space.Renew()
	}
	if c.spent {
		c.warn(nil, c.graph.Source.Pos, codeOverBudget, "some findings may be missing: %s", c.space.OverBudget())
	}

	problems := slices.Concat(f.Warnings(), options.More, export(c.problems), export(c.found.Problems()))
	for _, r := range c.rules {
		verdict := c.prove(ctx, r)
		report.Rules = append(report.Rules, verdict)
		if verdict.Result != Holds {
			problems = append(problems, r.problem(verdict))
		}
	}
	report.Problems = slices.DeleteFunc(problems, func(p flow.Problem) bool {
		return p.Severity == document.Warning && c.ignores(p.Code, c.graph.ByID[p.Node])
	})
	for i := range report.Problems {
		c.graph.Locate((*document.Problem)(&report.Problems[i]))
	}
	slices.SortStableFunc(report.Problems, func(a, b flow.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return report, context.Cause(ctx)
}

// warn reports a finding at a node, or with nil in the flow as a whole.
func (c *checker) warn(node *graph.Node, pos document.Pos, code, format string, args ...any) {
	if c.ignores(code, node) {
		return // before it counts against the limit on warnings
	}
	c.found.File, c.found.Node = c.graph.File, ""
	if node != nil {
		c.found.File, c.found.Node = node.File, node.ID
		if pos.Line == 0 {
			pos = node.Source.Pos
		}
	}
	c.found.Warnf(pos, code, format, args...)
}

func export(found []document.Problem) (problems flow.Problems) {
	for _, problem := range found {
		problems = append(problems, flow.Problem(problem))
	}
	return problems
}

// listed names the first few of several nodes.
func listed(nodes []*graph.Node) string {
	const most = 3
	switch len(nodes) {
	case 1:
		return nodes[0].Mention()
	case 2:
		return nodes[0].Mention() + " and " + nodes[1].Mention()
	case most:
		return nodes[0].Mention() + ", " + listed(nodes[1:])
	default:
		return fmt.Sprintf("%s, %s and %d more", nodes[0].Mention(), nodes[1].Mention(), len(nodes)-2)
	}
}
