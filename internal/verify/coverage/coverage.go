// Package coverage adds up which nodes, edges and tool failures of a flow a set
// of calls has been through.
package coverage

import (
	"context"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/interpreter"
)

// A Set holds the coverage of any number of flows, told apart by their pointers.
// The zero value is empty. It is not safe for concurrent use.
type Set struct {
	flows []*Counts
	index map[*flow.Flow]*Counts
}

// Counts says how often calls went through each part of one flow.
type Counts struct {
	Flow *flow.Flow
	// Reach is what some call could go through.
	Reach analysis.Reach
	// Nodes are counted by id, and Edges by key.
	Nodes, Edges map[string]int
	Failures     map[analysis.Failure]int
}

// Of returns a flow's counts, with what its calls can reach.
func (s *Set) Of(ctx context.Context, f *flow.Flow, options analysis.Options) (*Counts, error) {
	counts := s.join(f)
	var err error
	counts.Reach, err = analysis.Reachable(ctx, f, options)
	return counts, err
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
