package interpreter_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
)

const foldedBooking = `
tools:
  - name: book
    url: "https://example.com/book"
    parameters: {properties: {day: {type: string, description: In ISO 8601}, seats: {type: integer}}, required: [seats]}
start_node_id: ask
nodes:
  - {id: ask, say: "When?", edges: [{prompt: Gave a day, to: day}, {prompt: Leaves, to: bye}]}
  - {id: day, type: extract_dynamic_variables, variables: [{name: day, description: The weekday}], next: name}
  - {id: name, type: extract_dynamic_variables, variables: [{name: name, required: true}], next: book}
  - {id: book, type: function, tool_id: book, next: done}
  - {id: done, say: "{{name}} is booked for {{day}}."}
  - {id: bye, type: end, say: Goodbye.}
`

func TestAnEdgeCarriesTheValuesThatItLeadsTo(t *testing.T) {
	for name, c := range map[string]struct {
		given string
		asked []string
	}{
		"all":              {`{"day": "Monday", "name": "Kim", "day_2": "2026-06-01", "seats": "2"}`, []string{"ask reply"}},
		"no arguments":     {`{"day": "Monday", "name": "Kim"}`, []string{"ask reply", "book arguments"}},
		"wrong arguments":  {`{"day": "Monday", "name": "Kim", "seats": "many"}`, []string{"ask reply", "book arguments"}},
		"nothing":          {`{}`, []string{"ask reply", "day extract", "name extract", "book arguments"}},
		"arguments broken": {`{"day": `, []string{"ask reply", "day extract", "name extract", "book arguments"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				model := &slowModel{replies: map[string]string{
					"ask reply":      "transition_to_day " + c.given,
					"day extract":    `extract_dynamic_variable {"day": "Monday"}`,
					"name extract":   `extract_dynamic_variable {"name": "Kim"}`,
					"book arguments": `book {"day": "2026-06-01", "seats": 2}`,
				}}
				turn := takeTurn(t, foldedBooking, interpreter.Host{Model: model, Tools: model})
				testkit.Equal(t, turn.said, "Kim is booked for Monday.")
				testkit.Equal(t, model.calls, []string{`book {"day":"2026-06-01","seats":2}`})
				testkit.Equal(t, model.log, c.asked)
				edge := model.requests[0].Functions[0]
				testkit.Equal(t, edge.Description, "Gave a day")
				testkit.Equal(t, fieldsOf(t, edge), []string{"day", "day_2", "name", "seats", "required: []"})
			})
		})
	}
}

func TestAdjacentExtractionsAreOneRequestAndTwoInTheRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var record bytes.Buffer
		model := &slowModel{replies: map[string]string{"day extract": `extract_dynamic_variable {"day": "Monday", "name": "Kim", "seats": 2}`}}
		source := strings.Replace(foldedBooking, `say: "When?",`, `say: "When?", always: day,`, 1)
		takeTurn(t, source, interpreter.Host{Model: model, Tools: model, Record: &record})
		testkit.Equal(t, model.log, []string{"day extract"})
		testkit.Equal(t, fieldsOf(t, model.requests[0].Functions[0]), []string{"day", "day_2", "name", "seats", "required: [name]"})
		testkit.Contains(t, record.String(), `"arguments":"{\"day\":\"Monday\"}"`, `"arguments":"{\"name\":\"Kim\"}"`, `"wait_ms":{"extract":1000}`)
	})
}

func TestAChoiceThatChangesNothingIsNotAsked(t *testing.T) {
	for ways, asked := range map[string][]string{
		"edges: [{prompt: Yes, to: next}, {prompt: No, to: next}], else: next": nil,
		"edges: [{prompt: Yes, to: next}, {prompt: No, to: ask}], else: next":  {"ask choose"},
	} {
		synctest.Test(t, func(t *testing.T) {
			model := &slowModel{replies: map[string]string{"ask choose": "none {}"}}
			turn := takeTurn(t, "start_node_id: ask\nnodes: [{id: ask, say: Well?, "+ways+"}, {id: next, say: Thanks.}]", interpreter.Host{Model: model})
			testkit.Equal(t, turn.said, "Thanks.")
			testkit.Equal(t, model.log, asked)
		})
	}
}

func TestAFixedFillerDoesNotWaitForTheArguments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := &slowModel{replies: map[string]string{"book arguments": `book {"seats": 2}`}}
		source := strings.NewReplacer(`say: "When?",`, `say: "When?", always: book,`, "tool_id: book,", "tool_id: book, say: One moment.,").Replace(foldedBooking)
		turn := takeTurn(t, source, interpreter.Host{Model: model, Tools: model})
		testkit.Equal(t, turn.wait, 0)
		testkit.Equal(t, strings.Count(turn.said, "One moment."), 1)
		testkit.Equal(t, model.calls, []string{`book {"seats":2}`})
	})
}

func TestAHoldingLineCoversASlowModelOnce(t *testing.T) {
	for after, want := range map[string]string{"500": "Let me see.Kim is booked for Monday.", "1500": "Let me see.Kim is booked for Monday.", "9000": "Kim is booked for Monday."} {
		synctest.Test(t, func(t *testing.T) {
			model := &slowModel{replies: map[string]string{
				"ask reply":      `transition_to_day {"day": "Monday", "name": "Kim"}`,
				"book arguments": `book {"seats": 2}`,
			}}
			turn := takeTurn(t, "model_slow_message: Let me see.\nmodel_slow_after_ms: "+after+foldedBooking, interpreter.Host{Model: model, Tools: model})
			testkit.Equal(t, turn.said, want)
			testkit.Equal(t, model.log, []string{"ask reply", "book arguments"})
			testkit.Equal(t, len(model.requests[1].Messages), len(model.requests[0].Messages))
		})
	}
}

func TestAHoldingLineIsHeardLikeAnyOther(t *testing.T) {
	const source = "model_slow_message: Let me see.\nnodes: [{id: ask, say: Well?}]"
	r := startRig(t, source).user("Hello").silence(time.Second).skip()
	r.silence(time.Second).want("silence 1s", "agent Let me see.").silence(time.Minute).want("silence 1m0s")
	r.model("It is open today.").skip()
	r.interrupt("Let me see. It is").want("interrupted Let me see. It is", "cut It is")
}

func TestAQuestionThatShowsANewValueIsAskedOnItsOwn(t *testing.T) {
	const choices = "type: enum, choices: [Friday, Monday]"
	for name, changes := range map[string][]string{
		"in a field":           {"In ISO 8601", `"The date of {{day}}"`},
		"in the instruction":   {"tool_id: book,", `tool_id: book, instruction: "Use {{day}}.",`, "description: The weekday", choices},
		"in the global prompt": {"start_node_id", "global_prompt: It is {{day}}.\ndefault_dynamic_variables: {day: Sunday}\nstart_node_id"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				model := &slowModel{replies: map[string]string{
					"ask reply":      `transition_to_day {"day": "Monday", "name": "Kim", "seats": 9}`,
					"name extract":   `extract_dynamic_variable {"name": "Kim"}`,
					"book arguments": `book {"seats": 2}`,
				}}
				takeTurn(t, strings.NewReplacer(changes...).Replace(foldedBooking), interpreter.Host{Model: model, Tools: model})
				testkit.Equal(t, model.calls, []string{`book {"seats":2}`})
				testkit.Equal(t, strings.Contains(string(model.requests[0].Functions[0].Parameters), "Use Friday"), false)
			})
		})
	}
}

func TestAFieldIsSharedOnlyWhereItMeansTheSame(t *testing.T) {
	for description, want := range map[string][]string{
		"Books a table.":          {"day", "name", "seats", "required: []"},
		"Give the day as a date.": {"day", "day_2", "name", "seats", "required: []"},
	} {
		synctest.Test(t, func(t *testing.T) {
			model := &slowModel{replies: map[string]string{"ask reply": "Pardon?"}}
			source := strings.NewReplacer(", description: In ISO 8601", "", "  - name: book\n", "  - name: book\n    description: "+description+"\n").Replace(foldedBooking)
			takeTurn(t, source, interpreter.Host{Model: model})
			testkit.Equal(t, fieldsOf(t, model.requests[0].Functions[0]), want)
		})
	}
}

func TestAValueOfTheWrongTypeIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := &slowModel{replies: map[string]string{"ask reply": `transition_to_read {"n": "three"}`, "read extract": `extract_dynamic_variable {"n": 3}`}}
		turn := takeTurn(t, `
start_node_id: ask
nodes:
  - {id: ask, say: "How many?", edges: [{prompt: Said, to: read}]}
  - {id: read, type: extract_dynamic_variables, variables: [{name: n, type: integer}], next: done}
  - {id: done, say: "For {{n}}."}`, interpreter.Host{Model: model})
		testkit.Equal(t, turn.said, "For 3.")
	})
}

func TestALineThatCoversAWaitCommitsTheCallerToNothing(t *testing.T) {
	const source = `
model_slow_message: Let me see.
tools: [{name: book, url: "https://example.com/book", parameters: {properties: {day: {type: string}}}}]
start_node_id: ask
nodes:
  - {id: ask, say: "When?", edges: [{prompt: Gave a day, to: book}, {prompt: Leaves, to: bye}]}
  - {id: book, type: function, tool_id: book, say: One moment.}
  - {id: bye, type: end, prompt: Say goodbye.}`
	filler := startRig(t, source).user("Tuesday.").choose("book").skip().user("No, don't.")
	filler.want("rolled_back ask", "agent One moment.", "user No, don't.", "! cancel_model", "? reply to_book to_bye")
	filler.wantTranscript("node_transition: ask", "agent: When?", "user: Tuesday.", "agent: One moment.", "user: No, don't.")

	holding := startRig(t, source).user("No.").choose("bye").silence(2 * time.Second).skip().user("Oh, wait.")
	holding.want("rolled_back ask", "agent Let me see.", "user Oh, wait.", "! cancel_model", "? reply to_book to_bye")
}

func TestAHoldingLineNeverPartsAReply(t *testing.T) {
	live(t, "model_slow_message: Let me see.\nmodel_slow_after_ms: 500\nnodes: [{id: a, say: Hello.}]", []string{"All right. ", "Then so."}, func(h *liveHost) {
		h.after(0, "Hello.¶|<listen>")
		h.send(interpreter.InputUser, "Hi")
		h.after(0, "All right. ")
		h.Quiet()
		h.after(3*time.Second, "Then so.|¶|<listen>")
	})
}
