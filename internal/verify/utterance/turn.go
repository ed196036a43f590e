package utterance

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A turn is the caller's words, at c.steps[first], and the steps up to the next words or keys.
type turn struct {
	first, end int
	cue        *cue
	// free are the values that the words may choose.
	free []slot
}

// anyText returns words or a value that no condition can have in mind. Each number gives another.
func anyText(number int) string { return "Something else " + strconv.Itoa(number) }

// turnsOf leaves out the turns whose words a condition of the flow dictates.
func turnsOf(c *call) (turns []*turn) {
	var all []*turn
	var edits []edit
	for i, s := range c.steps {
		if last := len(all) - 1; last >= 0 && s.isCallersTurn() {
			all[last].end = min(all[last].end, i)
		}
		if s.input.Kind != interpreter.InputUser {
			continue
		}
		t := &turn{first: i, end: len(c.steps)}
		all = append(all, t)
		edits = append(edits, t.saying(&line{says: anyText(i)}))
	}
	_, open := c.apply(edits)
	for i, t := range all {
		if open[i] {
			t.cue = c.cueOf(c.steps[t.first:t.end])
			turns = append(turns, t)
		}
	}
	addValues(c, turns)
	return turns
}

// saying puts a line's words and values into the turn.
func (t *turn) saying(said *line) edit {
	return func(steps []step) {
		steps[t.first].input.Text = said.says
		for _, at := range t.free {
			if value := said.values.Get(at.name).String(); value != "" {
				at.set(steps, value)
			}
		}
	}
}

// cueOf says what the words in steps[0] must do, for the model to choose as it does in the others.
func (c *call) cueOf(steps []step) *cue {
	g := graph.Of(c.flow)
	node := g.ByID[steps[0].node]
	result := &cue{purpose: purpose{node: node.ID}, role: clip(c.redact(g.Prompt.Source()), maxContext), title: "an answer"}
	if node.Instruction != nil {
		result.agent = clip(c.redact(node.Instruction.Text.Source()), maxContext)
	}
	for _, s := range steps {
		for _, function := range s.chosen() {
			result.means = appendNew(result.means, conditionOf(function))
		}
	}
	for _, s := range steps {
		for _, function := range s.offer() {
			if condition := conditionOf(function); function.Tool == "" && !slices.Contains(result.means, condition) {
				result.avoids = appendNew(result.avoids, condition)
			}
		}
	}
	if len(result.means) > 0 {
		result.title = "words for (" + label.For(c.flow).Short(result.means[0]) + ")"
	}
	return result
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// conditionOf says when the model should call a function. A request holds no secret.
func conditionOf(function nodes.Function) string {
	description := clip(function.Description, maxCondition)
	if function.Tool != "" {
		return strings.TrimSpace("The agent needs its tool " + function.Tool + ". " + description)
	}
	return cmp.Or(description, "The call should go on to "+strings.TrimPrefix(function.Name, "transition_to_"))
}

// clip makes one line of at most so many characters.
func clip(text string, most int) string {
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return string(letters)
}
