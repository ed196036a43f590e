package interpreter_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

const walkSecret = "s3cr3t-t0k3n"

const randomFlowHead = `
mcps: [{id: m, url: "https://mcp.example.com/mcp", headers: {Authorization: "Bearer {{token}}"}}]
tools:
  - {type: custom, tool_id: f, name: f, url: "https://api.example.com/f", response_variables: {x: x}}
components:
  - name: part
    start_node_id: ask
    nodes:
      - {id: ask, say: Inside., edges: [{prompt: done, to: out}]}
      - {id: out, type: end}
`

// randomTools are what a subagent may call.
var randomTools = []string{
	`{type: custom, name: get, url: "https://api.example.com/get", response_variables: {x: x}}`,
	`{type: custom, name: quiet, url: "https://api.example.com/q", speak_after_execution: false}`,
	`{type: mcp, name: slow, mcp_id: m, speak_during_execution: true}`,
	`{type: code, name: sum, code: "return 1", speak_during_execution: true, execution_message_type: static_text, execution_message_description: Hold on.}`,
	`{type: extract_dynamic_variable, name: note, variables: [{name: x}]}`,
	`{type: end_call, name: end_call}`,
	`{type: transfer_call, name: transfer, transfer_destination: "+14155550123"}`,
}

// randomFlow writes a small flow of any node types, wired at random.
func randomFlow(t *rapid.T) string {
	count := rapid.IntRange(1, 6).Draw(t, "nodes")
	oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	target := func() string { return fmt.Sprint("n", rapid.IntRange(0, count-1).Draw(t, "target")) }
	var source strings.Builder
	source.WriteString(randomFlowHead + oneOf("", "", "start_speaker: user\n", "begin_message: Welcome.\n", "voicemail_option: {action: {type: prompt, text: Ask for a call back.}}\n") + "nodes:\n")
	for i := range count {
		say := fmt.Sprintf(`say: "Line %d is {{x}} {{token}}."`, i)
		line := oneOf("", ", "+say, ", prompt: Speak.")
		wait := oneOf("", "", ", wait_for_result: false")
		tools := rapid.SliceOfNDistinct(rapid.SampledFrom(randomTools), 1, 3, rapid.ID).Draw(t, "tools")
		body := oneOf(
			say, say, "prompt: Talk of {{x}}.", "prompt: Help., tools: ["+strings.Join(tools, ", ")+"]", "type: branch",
			"type: mcp, mcp_id: m, mcp_tool_name: fixed, arguments: {}, response_variables: {x: x}"+line+wait,
			"type: mcp, mcp_id: m, mcp_tool_name: open"+line+wait,
			"type: function, tool_id: f"+line+wait,
			"type: extract_dynamic_variables, variables: [{name: x}]"+line,
			"type: component, component_id: part", "type: press_digit, prompt: Press one.", "type: sms, say: Hello",
			`type: transfer_call, transfer_destination: "+14155550123"`+line, "type: end"+line,
		)
		body = strings.Replace(body, "Talk of {{x}}.", `"Talk of {{x}} {{token}}."`, 1)
		body += oneOf("", "", `, set: {x: "1", copy: "a {{token}}"}`, `, compute: {x: "(x ?? 0) + 1"}`)
		if !strings.HasPrefix(body, "type:") {
			body += oneOf("", "", ", collect: {into: x, digits: 2}", ", collect: {into: pin, secret: true}", ", on_silence: "+target(), ", on_voicemail: "+target(), ", wait_until_heard: true")
		}
		var edges []string
		for range rapid.IntRange(0, 2).Draw(t, "edges") {
			edges = append(edges, "{"+oneOf("prompt: so", "prompt: so", `when: x == "1"`, "when: exists(tool_error)")+", to: "+target()+"}")
		}
		fmt.Fprintf(&source, "  - {id: n%d, %s, edges: [%s]", i, body, strings.Join(edges, ", "))
		if slot := oneOf("", "else", "else", "next", "always", "on_error"); slot != "" {
			fmt.Fprintf(&source, ", %s: %s", slot, target())
		}
		source.WriteString(oneOf("", "", "", ", global_node_setting: {condition: asked, cool_down: 2, go_back_conditions: [{prompt: done}]}") + "}\n")
	}
	return source.String()
}
