package utterance

import (
	"cmp"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/nodes"
)

// A slot is one argument of one function call of a step.
type slot struct {
	step, call int
	name       string
	// value is the search's, and schema the argument's.
	value, schema *document.Node
}

// addValues tells each turn's cue what the model takes from the words. A text is left to the
// caller if another takes the same path. All else stays as the search chose it.
func addValues(c *call, turns []*turn) {
	type text struct {
		*turn
		slot
	}
	var texts []text
	var edits []edit
	fix := func(t *turn, at slot) {
		t.cue.gives = t.cue.gives.With(at.name, document.Text(c.redact(at.value.String())))
	}
	for _, t := range turns {
		for _, at := range t.slots(c.steps) {
			t.cue.properties = t.cue.properties.With(at.name, at.schema)
			if at.value.Kind != document.String || at.schema.Get("enum") != nil {
				fix(t, at)
				continue
			}
			other := anyText(len(texts))
			texts = append(texts, text{t, at})
			edits = append(edits, func(steps []step) { at.set(steps, other) })
		}
	}
	_, open := c.apply(edits)
	for i, found := range texts {
		if open[i] {
			found.free = append(found.free, found.slot)
			found.cue.invents = appendNew(found.cue.invents, found.name)
		} else {
			fix(found.turn, found.slot)
		}
	}
}

// slots returns the values that the model gives in the turn, up to the first
// tool's result, from which later ones may come.
func (t *turn) slots(steps []step) (slots []slot) {
	for i := t.first + 1; i < t.end && !steps[i].isResult(); i++ {
		request := steps[i].answers.Request
		if request == nil || request.Purpose == nodes.PurposeArguments {
			continue
		}
		for number, called := range steps[i].input.Reply.Calls {
			for _, field := range objectOf(called.Arguments).Fields {
				if field.Value.Kind != document.Null && field.Value.String() != "" {
					slots = append(slots, slot{i, number, field.Key, field.Value, schemaOf(request, called, field.Key)})
				}
			}
		}
	}
	return slots
}

func (s step) isResult() bool { return s.answers.Call != nil && !s.answers.Call.Describe }

func objectOf(text string) *document.Node {
	if parsed, err := document.ParseJSON([]byte(text)); err == nil && parsed.Kind == document.Map {
		return parsed
	}
	return document.Object()
}

func schemaOf(request *nodes.ModelRequest, called nodes.FunctionCall, argument string) (schema *document.Node) {
	for _, function := range request.Functions {
		if function.Name == called.Name {
			schema = objectOf(string(function.Parameters)).Get("properties").Get(argument)
		}
	}
	return cmp.Or(schema, document.Object())
}

func (at slot) set(steps []step, value string) {
	reply := &steps[at.step].input.Reply
	reply.Calls = slices.Clone(reply.Calls)
	called := &reply.Calls[at.call]
	called.Arguments = objectOf(called.Arguments).With(at.name, document.Text(value)).String()
}
