package scenario

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/globals"
	"github.com/callflow/callflow/internal/doc"
	"github.com/callflow/callflow/interpreter"
)

// shortSecret is the length below which a secret is replaced only where it is a whole value.
const shortSecret = 4

const standInPrefix = "test-secret-"

// secrets maps each secret value of a call to its stand-in. One value has one
// stand-in everywhere, so that the scenario routes as the call did.
type secrets map[string]string

func (s secrets) learn(session *interpreter.Session) {
	shown := session.Variables()
	for _, name := range slices.Sorted(maps.Keys(shown)) {
		if value, _ := session.Variable(name); shown[name] == globals.Mask && value != "" && s[value] == "" {
			s[value] = standInPrefix + strconv.Itoa(len(s)+1)
		}
	}
}

func (s secrets) hide(scenario *Scenario, session *interpreter.Session) {
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		if len(value) >= shortSecret {
			pairs = append(pairs, value, s[value])
		}
	}
	h := hider{s, strings.NewReplacer(pairs...), session}
	scenario.Call.Variables = h.variables(scenario.Call.Variables)
	scenario.Call.Metadata = []byte(h.json(string(scenario.Call.Metadata)))
	for _, tool := range scenario.Tools {
		for i := range tool.Calls {
			mock := &tool.Calls[i]
			mock.Result.Text, mock.Result.Failure = h.json(mock.Result.Text), h.text(mock.Result.Failure)
			mock.Result.Structured = []byte(h.json(string(mock.Result.Structured)))
			// A credential that the flow itself holds has no stand-in to compare with.
			if mock.Args = h.tree(mock.Args); strings.Contains(mock.Args.String(), globals.Mask) {
				mock.Args = nil
			}
		}
	}
	h.turn(&scenario.Start)
	for i := range scenario.Turns {
		h.turn(&scenario.Turns[i])
	}
}

type hider struct {
	whole   secrets
	inside  *strings.Replacer
	session *interpreter.Session
}

func (h hider) text(text string) string {
	if standIn, secret := h.whole[text]; secret {
		return standIn
	}
	// Mask what is left, but not the stand-ins, which may hold a secret such as "test".
	parts := strings.Split(h.inside.Replace(text), standInPrefix)
	for i := range parts {
		parts[i] = h.session.Redact(parts[i])
	}
	return strings.Join(parts, standInPrefix)
}

func (h hider) tree(value *doc.Node) *doc.Node {
	if value == nil {
		return nil
	}
	return value.Transform(func(scalar *doc.Node) *doc.Node {
		if hidden := h.text(scalar.Text); hidden != scalar.Text {
			return doc.Text(hidden)
		}
		return scalar
	})
}

// json keeps the layout of text, unless a secret in it is escaped or a bare number.
func (h hider) json(text string) string {
	parsed, err := doc.ParseJSON([]byte(text))
	if err != nil {
		return h.text(text)
	}
	hidden := string(h.tree(parsed).JSON())
	if inPlace, err := doc.ParseJSON([]byte(h.text(text))); err == nil && string(inPlace.JSON()) == hidden {
		return h.text(text)
	}
	return hidden
}

func (h hider) variables(variables map[string]string) map[string]string {
	hidden := map[string]string{}
	for name, value := range variables {
		hidden[name] = h.text(value)
	}
	return hidden
}

func (h hider) turn(turn *Turn) {
	turn.Extract = h.tree(turn.Extract)
	for i := range turn.Inputs {
		input := &turn.Inputs[i]
		input.Text, input.Variables = h.text(input.Text), h.variables(input.Variables)
	}
	for i := range turn.Steps {
		step := &turn.Steps[i]
		step.Args, step.Extract, step.Fail = h.tree(step.Args), h.tree(step.Extract), h.text(step.Fail)
		if step.Reply != nil {
			step.Reply = new(h.text(*step.Reply))
		}
	}
}
