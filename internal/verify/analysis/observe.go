package analysis

import (
	"fmt"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

// An Observer holds single calls against a flow's rules. It is safe for concurrent use.
type Observer struct {
	flow  *flow.Flow
	rules []*rule
}

// NewObserver reads the rules of a flow, and of more if that is not nil. A fault in them comes as flow.Problems.
func NewObserver(f *flow.Flow, more *RulesFile) (*Observer, error) {
	read := readSettings(graph.Of(f), Options{Rules: more})
	if problems := export(read.problems); problems.Error() != "" {
		return nil, problems
	}
	return &Observer{f, read.rules}, nil
}

// HasRules reports whether there is anything to observe.
func (o *Observer) HasRules() bool { return len(o.rules) > 0 }

// An arrival is a call's coming to a node, with the rules whose conditions were false then.
type arrival struct {
	event interpreter.Event
	unmet []*rule
}

func (a arrival) enters(node *graph.Node) bool {
	return a.event.Node == node.ID && graph.Enters(a.event.Edge.Kind)
}

// Observe steps a call again, and returns a problem for each rule that it broke.
func (o *Observer) Observe(options interpreter.Options, inputs []interpreter.Input) (broken flow.Problems, err error) {
	if !o.HasRules() {
		return nil, nil
	}
	arrivals, err := o.arrivals(options, inputs)
	if err != nil {
		return nil, err
	}
	var path []string
	for _, arrived := range arrivals {
		path = append(path, arrived.event.Node)
	}
	startsMidway := options.StartNode != "" && options.StartNode != graph.Of(o.flow).Start.To
	for _, r := range o.rules {
		at := r.brokenAt(arrivals)
		if at < 0 || startsMidway && r.after != nil { // what came before such a call is not known
			continue
		}
		broken = append(broken, flow.Problem{
			File: r.file, Line: r.pos.Line, Column: r.pos.Column, Severity: document.Error, Code: codeRuleBroken,
			Message: fmt.Sprintf("the rule (%s) is broken by %s", r, scenario.Route(path[:at+1])),
		})
	}
	return broken, nil
}

func (o *Observer) arrivals(options interpreter.Options, inputs []interpreter.Input) (arrivals []arrival, err error) {
	session, err := interpreter.NewSession(o.flow, options)
	if err != nil {
		return nil, err
	}
	for _, input := range inputs {
		before := session.Clone()
		output, err := session.Step(input)
		if err != nil {
			return nil, err
		}
		for i, event := range output.Events {
			switch event.Kind {
			case interpreter.EventEntered:
				arrivals = append(arrivals, o.arrive(moment{graph.Of(o.flow), before, session, output.Events, i}))
			case interpreter.EventRolledBack:
				arrivals = slices.DeleteFunc(arrivals, func(a arrival) bool { return a.event.ID >= event.ID })
			default:
			}
		}
	}
	return arrivals, nil
}

func (o *Observer) arrive(now moment) arrival {
	arrived := arrival{event: now.events[now.at]}
	for _, r := range o.rules {
		applies := r.condition != nil && arrived.event.Node == r.node.ID && arrived.event.Edge.Kind != graph.EdgeOutward
		if applies && !r.condition.Holds(now) {
			arrived.unmet = append(arrived.unmet, r)
		}
	}
	return arrived
}

// brokenAt returns the index of the first arrival that breaks the rule, or -1.
func (r *rule) brokenAt(arrivals []arrival) int {
	if r.condition != nil {
		return slices.IndexFunc(arrivals, func(a arrival) bool { return slices.Contains(a.unmet, r) })
	}
	entries := 0
	for i, arrived := range arrivals {
		switch {
		case arrived.enters(r.node) && entries == r.most: // which is zero for only_after
			return i
		case arrived.enters(r.node):
			entries++
		case r.after != nil && arrived.enters(r.after):
			return -1
		}
	}
	return -1
}

// A moment gives the variables as they were when a node was entered, in the middle of a step.
type moment struct {
	graph         *graph.Graph
	before, after *interpreter.Session
	events        []interpreter.Event
	at            int
}

// Lookup prefers the sessions to the events, in which secrets are masked.
func (m moment) Lookup(name string) (string, bool) {
	edge := m.events[m.at].Edge
	switch name {
	case "current_node", "current_agent_state":
		return m.nameOf(edge.To)
	case "previous_node", "previous_agent_state":
		return m.nameOf(edge.From)
	}
	if !slices.ContainsFunc(m.events[m.at:], func(event interpreter.Event) bool { return changes(event, name) }) {
		return m.after.Variable(name)
	}
	for _, event := range slices.Backward(m.events[:m.at]) {
		if !changes(event, name) {
			continue
		}
		if event.Kind == interpreter.EventSet || event.Kind == interpreter.EventToolError {
			return event.Text, true
		}
		return "", false
	}
	return m.before.Variable(name)
}

func (m moment) nameOf(id string) (string, bool) {
	if node := m.graph.ByID[id]; node != nil {
		return node.Name, true
	}
	return "", false
}

func changes(event interpreter.Event, variable string) bool {
	switch event.Kind {
	case interpreter.EventSet, interpreter.EventUnset:
		return event.Name == variable
	case interpreter.EventToolResult, interpreter.EventToolError:
		return variable == "tool_error"
	default:
		return false
	}
}
