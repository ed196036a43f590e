package analysis

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
)

var randomFlows = flag.Int("flows", 40, "how many random flows of each kind the property tests try")

func eachRandomFlow(t *testing.T, test func(t *testing.T, d dice, f *flow.Flow)) {
	for number := range 2 * *randomFlows {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			d := newDice(number / 2)
			d.phone = number%2 == 1
			source := randomFlow(d)
			test(t, d, parse(t, source))
			if t.Failed() {
				t.Log(source)
			}
		})
	}
}

func startCall(f *flow.Flow, c *checker, found *findings, h, x string) *call {
	variables := map[string]string{"h": h}
	if c.declared("x") {
		variables["x"] = x
	}
	maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
	call := newCall(f, found, variables)
	call.step(interpreter.Input{Kind: interpreter.InputStart})
	return call
}

func TestVerdictsAgreeWithBruteForce(t *testing.T) {
	results := map[string]int{}
	eachRandomFlow(t, func(t *testing.T, d dice, f *flow.Flow) {
		c := newChecker(t.Context(), f, Options{})
		newFindings := func() *findings { return &findings{c.rules, map[*rule]int{}, map[string]bool{}} }
		orderly, unruly := newFindings(), newFindings()
		walkAll([]*call{startCall(f, c, orderly, "", ""), startCall(f, c, orderly, "a", "7"), startCall(f, c, orderly, "4", "a")}, 600)
		for range 40 {
			call := startCall(f, c, unruly, d.oneOf(anyValue...), d.oneOf(anyValue...))
			for range 25 {
				call.step(call.anyInput(d))
			}
		}
		for goal := range c.space.Unreachable() {
			if goal.Edge != nil && (orderly.taken[goal.Edge.Key] || unruly.taken[goal.Edge.Key]) {
				t.Errorf("a call took %s, which was proved unreachable", goal.Edge.Key)
			}
		}
		for _, r := range c.rules {
			verdict := c.prove(t.Context(), r)
			results[verdict.Result]++
			if verdict.Result == Undecided {
				t.Logf("%s: %s", r, verdict.Reason)
			}
			switch shortest := orderly.broken[r]; {
			case verdict.Result == Holds && shortest+unruly.broken[r] > 0:
				t.Errorf("%s: said to hold, but a call broke it", r)
			case verdict.Result == Undecided && shortest > 0:
				t.Errorf("%s: an orderly call broke it, but the verdict is: %s", r, verdict.Reason)
			case verdict.Result == Broken && shortest > 0 && shortest < len(verdict.Path):
				t.Errorf("%s: broken within %d nodes, but the path is %s", r, shortest, verdict.Reason)
			case verdict.Result == Broken:
				again := newCall(f, newFindings(), verdict.walk.Options.Variables)
				for _, in := range verdict.walk.Inputs {
					again.step(in)
				}
				if again.broken[r] != len(verdict.Path) {
					t.Errorf("%s: the call along %s does not break it there", r, verdict.Reason)
				}
			}
		}
	})
	t.Log(results)
	if total := results[Holds] + results[Broken] + results[Undecided]; total > 500 && (results[Holds] < total/5 || results[Broken] < total/5 || results[Undecided] > total/20) {
		t.Errorf("the verdicts are too one-sided to show anything: %v", results)
	}
}

func TestScenariosReachWhatBruteForceReaches(t *testing.T) {
	eachRandomFlow(t, func(t *testing.T, _ dice, f *flow.Flow) {
		c, found := newChecker(t.Context(), f, Options{}), &findings{taken: map[string]bool{}}
		walkAll([]*call{startCall(f, c, found, "", ""), startCall(f, c, found, "a", "7")}, 400)
		suite, err := Generate(context.Background(), f, "flow.yaml", Options{})
		if err != nil {
			t.Fatal(err)
		}
		covered := playSuite(t, f, suite)
		for key := range found.taken {
			if !covered[key] {
				t.Errorf("a call took %s, but no scenario does: %v", key, suite.Missed)
			}
		}
	})
}
