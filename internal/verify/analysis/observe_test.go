package analysis

import (
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
)

// The brute-force walker judges a call by its events alone, and shares no code with the observer.
func TestTheObserverAgreesWithBruteForce(t *testing.T) {
	seen := map[bool]int{}
	eachRandomFlow(t, func(t *testing.T, d dice, f *flow.Flow) {
		rules := readSettings(graph.Of(f), Options{}).rules
		for range 10 {
			options := interpreter.Options{Variables: map[string]string{"h": d.oneOf(anyValue[1:]...)}}
			call := newCall(f, &findings{rules, map[*rule]int{}, map[string]bool{}}, options.Variables)
			call.step(interpreter.Input{Kind: interpreter.InputStart})
			for len(call.inputs) < 25 && call.session.Ended() == "" {
				if in := call.anyInput(d); len(call.session.Pending()) == 0 && in.Kind == interpreter.InputUser || in.ID != 0 {
					call.step(in)
				}
			}
			for _, r := range rules {
				broken, err := (&Observer{f, []*rule{r}}).Observe(options, call.inputs)
				want := call.broken[r] > 0
				seen[want]++
				if err != nil || (len(broken) > 0) != want {
					t.Errorf("%s: want broken to be %t, got %v, %v", r, want, broken, err)
				}
			}
		}
	})
	if seen[true] == 0 || seen[false] == 0 {
		t.Errorf("the calls are too one-sided to show anything: %v", seen)
	}
}
