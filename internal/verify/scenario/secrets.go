package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/recordfile"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/interpreter"
)

// shortSecret is the length below which a secret is replaced only where it is a whole value.
const shortSecret = 4

const matchesNothing = `$.`

// secrets maps each secret value of a call to its stand-in. One value has one
// stand-in everywhere, so that the scenario routes as the call did.
type secrets map[string]string

func (s secrets) learn(g *graph.Graph, session *interpreter.Session) {
	shown := session.Variables()
	for _, name := range slices.Sorted(maps.Keys(shown)) {
		value, _ := session.Variable(name)
		// The scenario does not give a default, so that is only masked.
		if shown[name] == variables.Mask && (value != g.Declared.Defaults[name] || recordfile.IsPlaceholder(value) || testedFor(g, value)) {
			s.add(g, value)
		}
	}
}

func (s secrets) add(g *graph.Graph, value string) {
	switch {
	case value == "" || s[value] != "":
	case recordfile.IsPlaceholder(value) || testedFor(g, value):
		s[value] = value
	case strings.Trim(value, "0123456789") == "":
		s[value] = fmt.Sprintf("9%0*d", max(len(value)-1, 1), len(s)+1)
	default:
		s[value] = "test-secret-" + strconv.Itoa(len(s)+1)
	}
}

// testedFor reports whether a condition of the flow spells the value out, so that no other would route the same.
func testedFor(g *graph.Graph, value string) (found bool) {
	for _, node := range g.Nodes {
		for _, edge := range node.Exits() {
			if edge.Test != nil {
				edge.Test.Term().Walk(func(t *condition.Term) {
					found = found || t.Op != condition.Variable && len(t.Args) == 0 && t.Text == value
				})
			}
		}
	}
	return found
}

func (s secrets) hide(scenario *Scenario, session *interpreter.Session) {
	var patterns []string
	for _, value := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		if len(value) >= shortSecret {
			patterns = append(patterns, regexp.QuoteMeta(strings.ToValidUTF8(value, "\uFFFD")))
		}
	}
	h := hider{s, regexp.MustCompile(cmp.Or(strings.Join(patterns, "|"), matchesNothing)), session}
	scenario.Call.Variables = h.variables(scenario.Call.Variables)
	scenario.Call.Metadata = []byte(h.json(string(scenario.Call.Metadata)))
	for _, tool := range scenario.Tools {
		for i := range tool.Calls {
			mock := &tool.Calls[i]
			mock.Result.Text = h.json(mock.Result.Text)
			mock.Result.Failure = h.text(mock.Result.Failure)
			mock.Result.Structured = []byte(h.json(string(mock.Result.Structured)))
			mock.Result.Blocks = slices.Clone(mock.Result.Blocks)
			for j, block := range mock.Result.Blocks {
				mock.Result.Blocks[j] = h.json(block)
			}
			// A credential that the flow itself holds has no stand-in to compare with.
			mock.Args = h.tree(mock.Args)
			if strings.Contains(mock.Args.String(), variables.Mask) {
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
	inside  *regexp.Regexp
	session *interpreter.Session
}

func (h hider) text(text string) string {
	if standIn, secret := h.whole[text]; secret {
		return standIn
	}
	// What lies between the secrets may hold them in another spelling, which is masked.
	var hidden strings.Builder
	end := 0
	for _, match := range h.inside.FindAllStringIndex(text, -1) {
		hidden.WriteString(h.session.Redact(text[end:match[0]]) + h.whole[text[match[0]:match[1]]])
		end = match[1]
	}
	return hidden.String() + h.session.Redact(text[end:])
}

func (h hider) tree(value *document.Node) *document.Node {
	if value == nil {
		return nil
	}
	return value.Transform(func(scalar *document.Node) *document.Node {
		if hidden := h.text(scalar.Text); hidden != scalar.Text && scalar.Kind == document.Number {
			return document.Scalar(hidden)
		} else if hidden != scalar.Text {
			return document.Text(hidden)
		}
		return scalar
	})
}

// json keeps the layout of text, unless a secret in it is escaped or a bare number.
func (h hider) json(text string) string {
	parsed, err := document.ParseJSON([]byte(text))
	if err != nil {
		return h.text(text)
	}
	hidden := string(h.tree(parsed).JSON())
	if inPlace, err := document.ParseJSON([]byte(h.text(text))); err == nil && string(inPlace.JSON()) == hidden {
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
		input.Text = h.text(input.Text)
		input.Variables = h.variables(input.Variables)
	}
	for i := range turn.Steps {
		step := &turn.Steps[i]
		step.Args = h.tree(step.Args)
		step.Extract = h.tree(step.Extract)
		step.Fail = h.text(step.Fail)
		if step.Reply != nil {
			step.Reply = new(h.text(*step.Reply))
		}
	}
}
