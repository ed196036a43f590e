package analysis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// dice make the choices of one seeded test.
type dice struct {
	*rand.Rand
	// phone adds assignments, and what talking nodes do with keys, silence and voicemail.
	phone bool
}

func newDice(seed int) dice { return dice{Rand: rand.New(rand.NewPCG(uint64(seed), 1))} }

func (d dice) oneOf(choices ...string) string { return choices[d.IntN(len(choices))] }

// The flows store x and y; the host gives h.
var randomTests = []string{
	`x == "a"`, `x == "a"`, `x != "a"`, `y == "a"`, `y == "b"`, `x > 5`, `x <= 5`, `y >= 5`, `x == 5`, `x == "5"`, `exists(x)`, `exists(y)`,
	`x in ["a", "b"]`, `x contains "a"`, `len(y) > 1`, `x == y`, `h == "a"`, `h < 5`, `exists(tool_error)`, `last_user_message == "a"`,
}

// Phone flows also count in n.
var phoneTests = slices.Concat(randomTests, []string{`n >= 2`, `n >= 3`, `n < 2`, `n == 1`, `(n ?? 0) < 3`, `exists(n)`, `n % 2 == 0`, `x in y`, `y == "true"`})

var randomAssignments = []string{
	`set: {x: a}`, `set: {y: 7, x: null}`, `set: {x: "{{y}}"}`, `set: {y: "{{x}}b"}`, `set: {y: [a, 5]}`, `set: {x: "{{y[0]}}"}`, `set: {x: "{{last_user_message}}"}`,
	`set: {n: 0}`, `compute: {n: "(n ?? 0) + 1"}`, `compute: {n: "(n ?? 0) + 1"}`, `compute: {n: "(n ?? 0) + 1"}`, `compute: {n: n - 1}`, `compute: {x: x + 1}`,
	`compute: {n: "n >= 2 ? 0 : (n ?? 0) + 1"}`, `compute: {y: x > 5}`, `compute: {x: n + h}`, `compute: {x: y, y: x}`, `compute: {x: h ?? "b"}`,
}

// phoneFields are for a node of this type. target picks a node.
func (d dice) phoneFields(node string, target func() string) (fields string) {
	if d.IntN(3) > 0 {
		fields = ", " + d.oneOf(randomAssignments...)
	}
	if strings.HasPrefix(node, "type:") {
		return fields
	}
	return fields + d.oneOf("", ", collect: {into: x, digits: 1}", ", on_silence: "+target(), ", on_voicemail: "+target(), ", wait_until_heard: true")
}

func (d dice) condition() string {
	tests := randomTests
	if d.phone {
		tests = phoneTests
	}
	switch first, second := d.oneOf(tests...), d.oneOf(tests...); d.IntN(8) {
	case 0:
		return first + " && " + second
	case 1:
		return first + " || " + second
	case 2:
		return "!(" + first + ")"
	default:
		return first
	}
}

func (d dice) edge() string {
	switch d.IntN(6) {
	case 0, 1:
		return "prompt: so"
	case 2:
		return fmt.Sprintf(`transition_condition: {type: equation, equations: [{left: "{{%s}}", operator: "%s", right: "%s"}]}`,
			d.oneOf("x", "y"), d.oneOf("==", "!=", ">", "<=", "contains", "not_contains", "exists", "not_exist"), d.oneOf("a", "5"))
	default:
		return "when: '" + d.condition() + "'"
	}
}

const randomHead = `
mcps: [{id: m, url: "https://mcp.example.com/mcp"}]
components:
  - name: part
    start_node_id: ask
    nodes:
      - {id: ask, say: Inside., edges: [{prompt: done, to: out}, {prompt: note, to: note}]}
      - {id: note, type: extract_dynamic_variables, variables: [{name: y}], next: out}
      - {id: out, type: end}
`

var randomTools = []string{
	`{type: custom, name: get, url: "https://api.example.com/get", response_variables: {x: x}}`,
	`{type: custom, name: quiet, url: "https://api.example.com/q", speak_after_execution: false, response_variables: {y: y}}`,
	`{type: mcp, name: slow, mcp_id: m, speak_during_execution: true}`,
	`{type: extract_dynamic_variable, name: note, variables: [{name: x}]}`,
	`{type: end_call, name: end_call}`,
}

func (d dice) node() string {
	line := d.oneOf("", "", ", say: Wait.", ", prompt: Speak.")
	wait := d.oneOf("", "", "", "", ", wait_for_result: false")
	first := d.IntN(len(randomTools))
	return d.oneOf(
		"say: Hello.", "say: Hello.", "prompt: Talk.", "type: branch", "type: branch",
		"prompt: Help., tools: ["+strings.Join(randomTools[first:min(first+2, len(randomTools))], ", ")+"]",
		"type: mcp, mcp_id: m, mcp_tool_name: fixed, arguments: {}, response_variables: {x: x}"+line+wait,
		"type: mcp, mcp_id: m, mcp_tool_name: open, response_variables: {x: x, y: y}"+line+wait,
		`type: mcp, mcp_id: m, mcp_tool_name: needy, arguments: {x: "{{x}}"}, response_variables: {y: y}`+line+wait,
		"type: extract_dynamic_variables, variables: [{name: x}]"+line,
		"type: extract_dynamic_variables, variables: [{name: y, type: enum, choices: [a, b]}]",
		"type: component, component_id: part",
		d.oneOf("type: press_digit, prompt: Press one.", "type: sms, say: Hello", `type: transfer_call, transfer_destination: "+14155550123"`, "type: end"),
	)
}

// randomFlow writes a small flow of any node types, wired at random, with rules of each kind.
func randomFlow(d dice) string {
	count := 3 + d.IntN(4)
	anyNode := func() string { return fmt.Sprint("n", d.IntN(count)) }
	var source strings.Builder
	source.WriteString(randomHead + d.oneOf("", "", "", "start_speaker: user\n", "begin_message: Welcome.\n"))
	source.WriteString(d.oneOf("", "", "default_dynamic_variables: {x: a}\n", "inputs: {x: {optional: true}}\n") + "nodes:\n")
	var rules []string
	for i := range count {
		target := func() string { return d.oneOf(anyNode(), fmt.Sprint("n", (i+1)%count)) }
		var edges []string
		for range d.IntN(3) {
			edge, to := d.edge(), target()
			edges = append(edges, "{"+edge+", to: "+to+"}")
			if strings.HasPrefix(edge, "when") {
				rules = append(rules, "{reach: "+to+", only_if"+strings.TrimPrefix(edge, "when")+"}")
			}
		}
		node := d.node()
		if d.phone {
			node += d.phoneFields(node, target)
		}
		fmt.Fprintf(&source, "  - {id: n%d, %s, edges: [%s]", i, node, strings.Join(edges, ", "))
		slot := d.oneOf("", "else", "else", "else", "next", "always", "on_error")
		if strings.Contains(node, "wait_until_heard") {
			slot = "next"
		}
		if slot != "" {
			fmt.Fprintf(&source, ", %s: %s", slot, target())
		}
		if d.IntN(5) == 0 {
			fmt.Fprintf(&source, ", global_node_setting: {condition: asked, cool_down: %d, go_back_conditions: [%s]}", d.IntN(3), d.oneOf("", "{prompt: done}", "{"+d.edge()+"}"))
		}
		source.WriteString("}\n")
		rules = append(rules,
			fmt.Sprintf("{reach: n%d, only_after: %s}", i, anyNode()),
			fmt.Sprintf("{reach: n%d, only_if: '%s'}", i, d.condition()),
			fmt.Sprintf("{node: n%d, at_most: %d}", i, 1+d.IntN(2)))
	}
	return source.String() + "rules:\n  - " + strings.Join(rules, "\n  - ") + "\n"
}
