package interpreter_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
)

const threeWays = `
tools: [{name: charge, url: "https://example.com/charge"}]
start_node_id: ask
nodes:
  - {id: ask, say: "Well?", edges: [{prompt: Pay, to: pay}, {prompt: Hours, to: hours}, {prompt: Place, to: place}]}
  - {id: pay, type: function, tool_id: charge, prompt: Say that you are charging., next: bye}
  - {id: hours, prompt: Give the hours.}
  - {id: place, prompt: Give the address.}
  - {id: bye, type: end}
`

func threeWayModel(way string) *slowModel {
	return &slowModel{replies: map[string]string{
		"ask reply": "transition_to_" + way + " {}", "pay announce": "Charging.", "hours reply": "Nine.", "place reply": "High Street.",
	}}
}

func TestOnlyTheRightGuessIsHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plain := threeWayModel("place")
		slow := takeTurn(t, threeWays, interpreter.Host{Model: plain, Tools: plain})
		testkit.Equal(t, slow.why, map[string]time.Duration{"reply": 2 * time.Second})

		model := threeWayModel("place")
		turn := takeTurn(t, threeWays, interpreter.Host{Model: model, Tools: model, Lookahead: interpreter.NewLookahead(4)})
		testkit.Equal(t, turn.said, "High Street.")
		testkit.Equal(t, turn.wait, time.Second)
		testkit.Equal(t, slices.Sorted(slices.Values(model.log)), []string{"ask reply", "cancelled hours reply", "cancelled pay announce", "place reply"})
		testkit.Equal(t, model.calls, nil)
	})
}

func TestGuessesFollowWhatEarlierCallsChose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lookahead := interpreter.NewLookahead(1)
		for _, want := range []time.Duration{2 * time.Second, time.Second} {
			model := threeWayModel("place")
			testkit.Equal(t, takeTurn(t, threeWays, interpreter.Host{Model: model, Tools: model, Lookahead: lookahead}).wait, want)
		}
	})
}

func TestOneGuessServesNodesThatShareALine(t *testing.T) {
	const source = `
start_node_id: ask
nodes:
  - {id: ask, say: "Well?", edges: [{prompt: Happy, to: happy}, {prompt: Unhappy, to: unhappy}]}
  - {id: happy, type: end, prompt: Say goodbye.}
  - {id: unhappy, type: end, prompt: Say goodbye.}
`
	synctest.Test(t, func(t *testing.T) {
		model := &slowModel{replies: map[string]string{"ask reply": "transition_to_unhappy {}", "happy announce": "Bye."}}
		turn := takeTurn(t, source, interpreter.Host{Model: model, Tools: model, Lookahead: interpreter.NewLookahead(4)})
		testkit.Equal(t, turn.said, "Bye.")
		testkit.Equal(t, turn.wait, time.Second)
		testkit.Equal(t, len(model.requests), 2)
	})
}

func TestAChoiceThatIsAlreadyMadeStartsNoGuess(t *testing.T) {
	const source = `
start_node_id: ask
nodes:
  - {id: ask, say: "Well?", edges: [{prompt: Has a question, to: which}]}
  - {id: which, type: branch, edges: [{prompt: Hours, to: hours}], else: place}
  - {id: hours, prompt: Give the hours.}
  - {id: place, prompt: Give the address.}
`
	synctest.Test(t, func(t *testing.T) {
		model := &slowModel{quickGuesses: true, replies: map[string]string{
			"ask reply": "transition_to_which {}", "which choose": "none {}", "place reply": "High Street.",
		}}
		takeTurn(t, source, interpreter.Host{Model: model, Tools: model, Lookahead: interpreter.NewLookahead(1)})
		testkit.Equal(t, model.log, []string{"which choose", "ask reply", "place reply"})
	})
}

func TestGuessingPausesAfterARefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lookahead := interpreter.NewLookahead(1)
		var refusals []int
		for range 8 { // two seconds each
			model := threeWayModel("hours")
			model.refusesGuesses = true
			testkit.Equal(t, takeTurn(t, threeWays, interpreter.Host{Model: model, Tools: model, Lookahead: lookahead}).said, "Nine.")
			refusals = append(refusals, strings.Count(strings.Join(model.log, " "), "refused"))
		}
		testkit.Equal(t, refusals, []int{1, 1, 0, 1, 0, 0, 0, 1})
	})
}

func TestAllCallsTogetherHaveALimitOfGuesses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls, limit = 60, 128
		model, lookahead := threeWayModel("hours"), interpreter.NewLookahead(3)
		for range calls {
			go takeTurn(t, threeWays, interpreter.Host{Model: model, Tools: model, Lookahead: lookahead})
		}
		synctest.Wait()
		testkit.Equal(t, len(model.requests), calls+limit)
		time.Sleep(time.Minute)
	})
}
