// Package search answers whether any call can do a certain thing, and finds the
// inputs of one that does.
//
// The interpreter itself is stepped through an outline of the flow, in which
// the search decides how each condition turns out. That gives a finite graph of
// states, whose steps say what they need of the variables and what they store.
// Variables are followed as sets of sample values, one for each way that the
// conditions can fall. An inquiry tries three means on each question, the
// cheapest first: a sweep with no variables, a bound that joins all the values
// that come to a state, and sweeps with the variables that have proved to matter.
//
// A proof allows more than a call can do, so what it cannot reach no call can.
// A walk counts only once a real session of the real flow has taken it.
package search

import (
	"context"
	"fmt"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

const (
	// Unless it is given a budget, one question may search this many states.
	leastBudget   = 3_000_000
	budgetPerNode = 3_000
	// moveCost is what one move of the interpreter counts for.
	moveCost = 10
)

// Options say what is known beyond the flow.
type Options struct {
	Inputs []Input
	// Conditions are those that questions will ask about.
	Conditions []*condition.Condition
	Budget     int
	Progress   func(status string)
}

// An Input is a variable that the host supplies.
type Input struct {
	Name, Example string
	// Values, if any, are all that it can have.
	Values   []string
	Optional bool
}

// A Space is all the calls that one flow allows. It is not safe for concurrent use.
type Space struct {
	flow    *flow.Flow
	graph   *graph.Graph
	outline *outline
	*variableSet
	sets       *sets
	worlds     *worlds
	wholeViews map[mode]*view
	// arguments has a sample for each schema.
	arguments map[string]*document.Node
	// folded is finite; exact may not be, and only ever gives examples.
	folded, exact *stateGraph

	budget, left int
	// built is the work that went into the states.
	built int

	ctx      context.Context
	progress func(status string)
	polls    int
}

// New prepares the search of a flow. States are found as questions need them.
func New(ctx context.Context, f *flow.Flow, options Options) *Space {
	s := &Space{flow: f, graph: graph.Of(f), budget: options.Budget, ctx: ctx, progress: options.Progress}
	if s.budget <= 0 {
		s.budget = max(leastBudget, budgetPerNode*len(s.graph.Nodes))
	}
	s.variableSet = newVariableSet(s.graph, options)
	s.sets = newSets()
	s.worlds = newWorlds(s.sets, len(s.all))
	s.wholeViews = map[mode]*view{}
	s.arguments = map[string]*document.Node{}
	s.outline = newOutline(s.graph, s.variableSet)
	s.folded = newStateGraph(s, false)
	s.exact = newStateGraph(s, true)
	s.Renew()
	return s
}

// Renew gives the next questions a whole budget.
func (s *Space) Renew() { s.left = s.budget }

// spendAtMost sets the rest of the budget aside, until the function that it returns is called.
func (s *Space) spendAtMost(amount int) (restore func()) {
	aside := max(s.left-amount, 0)
	s.left -= aside
	return func() { s.left += aside }
}

// Spent reports whether the budget has run out. States of the interpreter are
// kept, so they count against every question.
func (s *Space) Spent() bool {
	s.polls++
	if s.progress != nil && s.polls%1024 == 0 {
		s.progress(fmt.Sprintf("%s: searched %d states", s.graph.File, s.polls))
	}
	return s.left <= 0 || s.built > s.budget || s.ctx.Err() != nil
}

// Steps returns the steps of ordinary calls, whatever the variables hold, but
// for those that skip refuses. complete is false if the budget ran out.
func (s *Space) Steps(skip func(*Step) bool) (steps []*Step, complete bool) {
	seen := map[*State]bool{s.folded.start: true}
	for queue := []*State{s.folded.start}; len(queue) > 0; queue = queue[1:] {
		if s.Spent() {
			return nil, false
		}
		for _, step := range queue[0].ordinarySteps() {
			if skip(step) {
				continue
			}
			steps = append(steps, step)
			if !seen[step.To] {
				seen[step.To] = true
				queue = append(queue, step.To)
			}
		}
	}
	return steps, true
}
