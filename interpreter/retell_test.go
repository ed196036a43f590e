package interpreter_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
)

func (r *rig) systemPrompt() string { return r.request().Messages[0].Content }

func TestWhatAnExtractionStores(t *testing.T) {
	const unset = "(unset)"
	for _, c := range []struct{ kind, given, want string }{
		{"string", `""`, ""}, {"string", `" "`, ""}, {"string", `null`, unset}, {"number", `""`, ""}, {"boolean", `""`, ""},
		{"number", `"02134"`, "02134"}, {"number", `-2.5e3`, "-2.5e3"}, {"number", `".5"`, ".5"},
		{"number", `"E5"`, unset}, {"number", `"--5"`, unset}, {"number", `"."`, unset}, {"number", `"1,5"`, unset}, {"number", `"NaN"`, unset},
		{"integer", `"3"`, "3"}, {"integer", `3.0`, "3"}, {"integer", `"2.5"`, unset}, {"integer", `"1e-1"`, unset}, {"integer", `[1]`, unset},
	} {
		r := startRig(t, "nodes: [{id: read, type: extract_dynamic_variables, variables: [{name: x, type: "+c.kind+"}]}]")
		r.model("", "extract_dynamic_variable", `{"x": `+c.given+`}`)
		got, set := r.session.Variable("x")
		if !set {
			got = unset
		}
		if got != c.want {
			t.Errorf("%s for a %s gave %q, want %q", c.given, c.kind, got, c.want)
		}
	}
}

func TestAnExtractionRequiresWhatTheFlowRestsOn(t *testing.T) {
	const source = `
start_node_id: read
nodes:
  - id: read
    type: extract_dynamic_variables
    variables: [{name: dob}, {name: guests, type: integer}, {name: name, required: true}, {name: note}]
    edges: [{equation: '{{dob}} != ""', to: bye}, {when: '"" == guests', to: bye}, {when: exists(note), to: bye}]
  - {id: bye, type: end}`
	required := func(r *rig) []string {
		var parameters struct{ Required []string }
		testkit.Must(t, json.Unmarshal(r.request().Functions[0].Parameters, &parameters))
		return parameters.Required
	}
	testkit.Equal(t, required(startRig(t, source)), []string{"dob", "guests", "name"})
	// A blank would hide the value that the host gave.
	testkit.Equal(t, required(startRig(t, source, "dob", "1 May 1990")), []string{"guests", "name"})
}

func TestARealFlowAsksForWhatItDoesNotKnow(t *testing.T) {
	const path = "../../shared/corpus/10-reschedule-components.json"
	if _, err := os.Stat(path); err != nil {
		testkit.Missing(t, "corpus")
	}
	f, err := flow.Load(path)
	testkit.Must(t, err)
	r := startRigWith(t, f, interpreter.Options{})
	r.model("", "extract_dynamic_variable", `{"has_started_ra_flow": true}`)
	for request := drive.Request(r.session.Pending()); request != nil; request = drive.Request(r.session.Pending()) {
		reply := nomodel.Reply(request) // a model that finds nothing
		if strings.Contains(fmt.Sprintf("%s", request.Functions), "prev_node") {
			reply.Calls[0].Arguments = `{"prev_node": "ra_name"}`
		}
		r.step(interpreter.Input{Kind: interpreter.InputModel, ID: r.session.Pending()[0].ID, Reply: reply})
	}
	var lines []string
	for _, entry := range interpreter.Transcript(f, r.events) {
		if entry.Role == "agent" {
			lines = append(lines, entry.Content)
		}
	}
	testkit.Equal(t, len(lines), 1)
	testkit.Contains(t, graph.Of(f).ByID[r.session.Node()].Name, "first and last name")
}

func TestTheStopSequenceEndsAReply(t *testing.T) {
	for reply, want := range map[string]string{
		"NO_RESPONSE_NEEDED":                     "",
		` "NO_RESPONSE_NEEDED"`:                  "",
		"Of course. [NO_RESPONSE_NEEDED] Hello?": "Of course.",
		`NO, it is "NO_RESPONSE"`:                `NO, it is "NO_RESPONSE"`,
		"NNO_RESPONSE_NEEDED":                    "N",
		"It is abcNO_RESPONSE_NEEDED":            "It is abc",
	} {
		for size := 1; size <= len(reply); size++ {
			var pieces []string
			for piece := range slices.Chunk([]byte(reply), size) {
				pieces = append(pieces, string(piece))
			}
			live(t, "nodes: [{id: a, prompt: Greet.}]", pieces, func(h *liveHost) {
				var said, recorded string
				for update := range h.Updates() {
					if update.Kind == interpreter.UpdateListen {
						break
					}
					said += update.Text
					if update.Event.Kind == interpreter.EventAgent {
						recorded += update.Event.Text
					}
				}
				if strings.TrimSpace(said) != want || recorded != want {
					t.Errorf("%q in pieces of %d: said %q and recorded %q", reply, size, said, recorded)
				}
			})
		}
	}
}

func TestSilenceIsAnAnswer(t *testing.T) {
	r := startRig(t, "start_node_id: a\nnodes: [{id: a, say: NO_RESPONSE_NEEDED, edges: [{prompt: Back, to: b}]}, {id: b, say: Good.}]").want("-> a (start)")
	r.user("Hold on").skip().model("NO_RESPONSE_NEEDED").want()
	r.user("Here").want("user Here", "? reply to_b")
}

func TestANodesInstructionGuidesItsArguments(t *testing.T) {
	r := startRig(t, `
tools: [{name: look, url: "https://example.com", parameters: {properties: {id: {type: integer}}}}]
nodes:
  - {id: a, type: function, tool_id: look, speak_during_execution: false, instruction: {type: prompt, text: "Use id={{account_id}}"}}`,
		"account_id", "7")
	testkit.Contains(t, r.systemPrompt(), "Use id=7")
	r.model("", "look", `{"id": "7"}`)
	testkit.Equal(t, string(r.toolCall().Arguments), `{"id":7}`)
}

func TestAnAuthorsAnnouncementIsNotShortened(t *testing.T) {
	for fields, short := range map[string]bool{"prompt: Read the whole notice.": false, "speak_during_execution: true": true} {
		r := startRig(t, "nodes: [{id: a, type: end, "+fields+"}]")
		testkit.Equal(t, strings.Contains(r.systemPrompt(), "one short sentence"), short)
	}
}

func TestTheAgentsStyleReachesThePrompt(t *testing.T) {
	const rest = "\nhandbook_config: {ai_disclosure: true, speech_normalization: true, high_empathy: false}\nnodes: [{id: a, prompt: Greet.}]"
	for language, want := range map[string]string{
		"de-DE": "Speak German (de-DE).", "multi": "Speak the caller's language.", "[en-US, sw]": "the first: English (en-US), sw.",
	} {
		prompt := startRig(t, "language: "+language+rest).systemPrompt()
		testkit.Contains(t, prompt, want, "virtual assistant", "in words")
		testkit.Equal(t, strings.Contains(prompt, "upset"), false)
	}
	written := startRigWith(t, parseFlow(t, rest), interpreter.Options{Chat: true}).systemPrompt()
	testkit.Equal(t, strings.Contains(written, "in words"), false)
}

func TestWhichModelAndTemperatureAreAskedFor(t *testing.T) {
	const node = "\nnodes: [{id: a, prompt: Greet.}]"
	for _, c := range []struct {
		source, model string
		temperature   *float64
	}{
		{node, "", nil},
		{"conversationFlow: {nodes: [{id: a, prompt: Greet.}]}", "", new(0.0)},
		{"model_choice: old" + node, "old", new(0.0)},
		{"model_choice: old\nmodel_temperature: 1\nmodel_config: {primary: {model: new}, temperature: 0.5}" + node, "new", new(0.5)},
		{"model_temperature: 1\nnodes: [{id: a, prompt: Greet., model_config: {primary: {model: own}, temperature: 0.2}}]", "own", new(0.2)},
	} {
		request := startRig(t, c.source).request()
		testkit.Equal(t, request.Model, c.model)
		testkit.Equal(t, request.Temperature, c.temperature)
	}
}

func TestFlexModeReachesEveryNode(t *testing.T) {
	r := startRig(t, `
flex_mode: true
start_node_id: a
nodes:
  - {id: a, say: Hello., edges: [{prompt: Wants the menu, to: menu}]}
  - {id: menu, say: Soup.}
  - {id: hours, prompt: "Give the hours of {{shop}}."}`)
	r.skip().user("When?").want("user When?", "? reply to_menu to_hours")
	testkit.Contains(t, r.request().Functions[1].Description, "Give the hours of shop.")
	r.choose("hours").model("Nine.").skip().user("And food?").want("user And food?", "? reply to_a to_menu")
	testkit.Contains(t, r.request().Functions[1].Description, "Wants the menu")
}

func TestTypingSoundOutlastsOtherSpeechFields(t *testing.T) {
	r := startRig(t, "enable_typing_sound: true\nnodes: [{id: a, say: Hi., voice_speed: 1.2}]")
	testkit.Equal(t, r.effects[0].Speech.TypingSound, true)
}

func TestToolsWithAlikeNamesStayApartInTheHistory(t *testing.T) {
	tools := []string{"visit.edit", "visit_edit", "予約", "取消"}
	r := startRig(t, `
start_node_id: a
nodes:
  - id: a
    type: subagent
    prompt: Help.
    tools: [{type: host, name: visit.edit}, {type: host, name: visit_edit}, {type: host, name: 予約}, {type: host, name: 取消}]
    edges: [{prompt: Done, to: b}]
  - {id: b, type: subagent, prompt: Go on., tools: [{type: host, name: visit_edit}]}`)
	history := func() (names []string) {
		for _, message := range r.request().Messages {
			for _, call := range message.Calls {
				names = append(names, call.Name)
			}
		}
		return names
	}
	want := []string{"visit_edit_2", "visit_edit", "tool", "tool_2"}
	testkit.Contains(t, r.request().Functions[3].Description, "取消")
	for i, name := range want {
		testkit.Equal(t, r.model("", name, "{}").toolCall().Name, tools[i])
		r.result("ok")
	}
	testkit.Equal(t, history(), want)
	r.choose("b")
	testkit.Equal(t, history(), want)
}

func TestAnUnfinishedStepFailsOnlyWhenItIsReached(t *testing.T) {
	for field, node := range map[string]string{
		"code": `type: code, code: ""`, "tool_id": `type: function, tool_id: ""`, "component_id": `type: component, component_id: ""`,
		"mcp_id": `type: mcp, mcp_id: "", mcp_tool_name: get`,
	} {
		r := startRig(t, "start_node_id: a\nnodes: [{id: a, "+node+", on_error: b}, {id: b, say: '{{tool_error}}'}]")
		testkit.Equal(t, r.effects[0].Text, "Error: "+field+" is empty")
		testkit.Contains(t, r.flow.Warnings()[0].Message, field+" is empty")
	}
}
