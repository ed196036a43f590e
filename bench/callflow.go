package main

import (
	"fmt"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
)

// The conditions of a route's even and odd nodes.
var (
	equationEdge = [2]string{
		`transition_condition: {type: equation, equations: [{left: "{{tier}}", operator: "==", right: gold}]}`,
		`transition_condition: {type: equation, equations: [{left: "{{total}}", operator: ">", right: "100"}]}`,
	}
	whenEdge = [2]string{`when: tier == "gold"`, `when: total > 100`}
)

func callflowRoute(conditions [2]string) job {
	var source strings.Builder
	source.WriteString("nodes:\n")
	for i := range routeLength {
		next := nodeID(i + 1)
		if i == routeLength-1 {
			next = "done"
		}
		fmt.Fprintf(&source, "- {id: %s, type: branch, edges: [{%s, to: %s}], else: lost}\n", nodeID(i), conditions[i%2], next)
	}
	source.WriteString("- {id: done, type: end}\n- {id: lost, type: end}\n")
	f := must(flow.Parse("route.yaml", []byte(source.String())))
	return func() error {
		session, err := interpreter.NewSession(f, interpreter.Options{Variables: variables})
		if err != nil {
			return err
		}
		out, err := session.Step(interpreter.Input{Kind: interpreter.InputStart})
		if err != nil {
			return err
		}
		// There is an event for each node, and two for entering done and ending.
		return checkRoute(session.Node(), len(out.Events)-2)
	}
}

func callflowRing() *flow.Flow {
	var source strings.Builder
	source.WriteString("nodes:\n")
	for i := range ringSize {
		const node = `- id: %s
  say: Thank you {{name}}, this is step %d.
  edges:
    - transition_condition: {type: equation, equations: [{left: "{{last_user_message}}", operator: contains, right: next}]}
      to: %s
`
		fmt.Fprintf(&source, node, nodeID(i), i, nodeID((i+1)%ringSize))
	}
	return must(flow.Parse("ring.yaml", []byte(source.String())))
}

func callflowTurns(saved bool) job {
	f := callflowRing()
	return func() error {
		session, err := interpreter.NewSession(f, interpreter.Options{Variables: variables})
		if err != nil {
			return err
		}
		if err := callflowTurn(session, 0); err != nil {
			return err
		}
		for turn := 1; turn <= turnsInCall; turn++ {
			if saved {
				session, err = reload(f, session)
				if err != nil {
					return err
				}
			}
			if err := callflowTurn(session, turn); err != nil {
				return err
			}
		}
		if saved {
			_, err = session.Save()
		}
		return err
	}
}

func reload(f *flow.Flow, session *interpreter.Session) (*interpreter.Session, error) {
	stored, err := session.Save()
	if err != nil {
		return nil, err
	}
	return interpreter.Restore(f, stored)
}

// callflowTurn plays a turn of the ring; turn 0 is the greeting.
func callflowTurn(session *interpreter.Session, turn int) error {
	in := interpreter.Input{Kind: interpreter.InputStart}
	if turn > 0 {
		in.Kind = interpreter.InputUser
		in.Text = messages[(turn-1)%turnsInCall]
	}
	out, err := session.Step(in)
	if err != nil {
		return err
	}
	if len(out.Effects) != 1 {
		return fmt.Errorf("turn %d has %d effects, want one sentence", turn, len(out.Effects))
	}
	return checkSentence(turn, out.Effects[0].Text)
}
