// Package coverage adds up which nodes, edges and tool failures of a flow a set
// of calls has been through.
package coverage

import (
	"context"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/interpreter"
)

// A Set holds the coverage of any number of flows, told apart by their pointers.
// The zero value is empty. It is not safe for concurrent use.
type Set struct {
	// Reachable, if set, is asked in place of [analysis.Reachable], and may remember its answers.
	Reachable func(context.Context, *flow.Flow, analysis.Options) (analysis.Reach, error)

	flows []*Counts
	index map[*flow.Flow]*Counts
	// unloaded counts the tests whose flow is not known.
	unloaded int
}

// Counts says how often calls went through each part of one flow.
type Counts struct {
	Flow *flow.Flow
	// Reach is all that is not proved unreachable.
	Reach analysis.Reach
	// Nodes are counted by id, and Edges by key.
	Nodes, Edges map[string]int
	Failures     map[analysis.Failure]int
}

// Of returns a flow's counts, with what its calls can reach. Where they have been
// through everything, it makes no search.
func (s *Set) Of(ctx context.Context, f *flow.Flow, options analysis.Options) (*Counts, error) {
	counts := s.join(f)
	all := analysis.PartsOf(f)
	counts.Reach = analysis.Reach{Parts: all}
	if _, gaps := all.Split(counts.covers); gaps.Len() == 0 {
		return counts, nil
	}
	reachable := s.Reachable
	if reachable == nil {
		reachable = analysis.Reachable
	}
	reach, err := reachable(ctx, f, options)
	// A call may do what a proof assumes away, such as start at another node.
	unreachable := reach.Unreachable.Set()
	reach.Parts, reach.Unreachable = all.Split(func(part analysis.Part) bool { return !unreachable[part] || counts.covers(part) })
	counts.Reach = reach
	return counts, err
}

func (c *Counts) covers(part analysis.Part) bool {
	switch {
	case part.Node != nil:
		return c.Nodes[part.Node.ID] > 0
	case part.Edge != nil:
		return c.Edges[part.Edge.Key] > 0
	default:
		return c.Failures[part.Failure] > 0
	}
}

func (s *Set) join(f *flow.Flow) *Counts {
	if s.index[f] == nil {
		if s.index == nil {
			s.index = map[*flow.Flow]*Counts{}
		}
		s.index[f] = &Counts{Flow: f, Nodes: map[string]int{}, Edges: map[string]int{}, Failures: map[analysis.Failure]int{}}
		s.flows = append(s.flows, s.index[f])
	}
	return s.index[f]
}

// Add counts one call. What an interruption rolled back counts too, since it ran.
func (s *Set) Add(f *flow.Flow, events []interpreter.Event) {
	counts := s.join(f)
	for _, event := range events {
		switch event.Kind {
		case interpreter.EventEntered:
			counts.Nodes[event.Node]++
			counts.Edges[event.Edge.Key]++
		case interpreter.EventToolError:
			counts.Failures[analysis.Failure{Node: event.Node, Tool: event.Name}]++
		default:
		}
	}
}

// AddFailed counts a test that covers nothing, so that its flow is in the totals. f is nil if that does not load.
func (s *Set) AddFailed(f *flow.Flow) {
	if f == nil {
		s.unloaded++
	} else {
		s.join(f)
	}
}

// Extends reports whether a call goes through anything that none in the set has.
func (s *Set) Extends(f *flow.Flow, events []interpreter.Event) bool {
	counts := s.join(f)
	return slices.ContainsFunc(events, func(event interpreter.Event) bool {
		return event.Kind == interpreter.EventEntered && counts.Edges[event.Edge.Key] == 0 ||
			event.Kind == interpreter.EventToolError && counts.Failures[analysis.Failure{Node: event.Node, Tool: event.Name}] == 0
	})
}
