package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const (
	sampleFailure = "the service is unavailable"
	maxCaption    = 90
)

// A Walk is a call that a real session has made.
type Walk struct {
	Options interpreter.Options
	Inputs  []interpreter.Input
	Events  []interpreter.Event
	// Steps lead as far as the goal. The call goes on from there until it waits for the caller.
	Steps []*Step
	// Assumed are the steps at which the path rests on what a piece of code gave.
	Assumed []*Step
}

// A walker gives a real session the inputs that take it along a path.
type walker struct {
	*Space
	*Walk
	plan   *plan
	driver drive.Driver
	failed bool
	// happened are the edges that the session took, and its tools' outcomes.
	happened []Goal
}

// walk returns nil unless a session takes the path's edges and has its tools' outcomes.
func (s *Space) walk(path []*Step, m mode) *Walk {
	w := s.newWalker(path, m)
	if w == nil || !w.walk(func(int) {}) {
		return nil
	}
	return w.Walk
}

func (s *Space) walkTo(arrival *visit) *Walk {
	if arrival == nil {
		return nil
	}
	return s.walk(arrival.path(), mode{})
}

// newWalker returns one with a new session, or nil if no values take the path.
func (s *Space) newWalker(path []*Step, m mode) *walker {
	if slices.ContainsFunc(path, isOdd) {
		return nil
	}
	w := &walker{Space: s, Walk: &Walk{Steps: path}, plan: s.plan(path, m)}
	if w.plan == nil {
		return nil
	}
	w.Options.Variables = w.hostVariables()
	w.Options.CallID = sampleCallID
	w.driver.Session, _ = interpreter.NewSession(s.flow, w.Options) // only other options can be wrong
	return w
}

// walk reports whether the session took the path. It calls waiting with the index
// of each step that needs an input, if the session has come just that far.
func (w *walker) walk(waiting func(index int)) bool {
	w.driver.Observe = w.note
	var wanted []Goal
	for i, step := range w.Walk.Steps {
		if step.move.input.Kind != "" && !w.failed {
			w.answerPlainly(routine)
			if len(w.happened) == len(wanted) {
				waiting(i)
			}
			w.makeMove(i)
		}
		wanted = append(wanted, goalsOf(step)...)
	}
	w.answerPlainly(func(interpreter.Effect) bool { return true })
	return !w.failed && len(w.happened) >= len(wanted) && slices.Equal(w.happened[:len(wanted)], wanted)
}

const sampleCallID = "call_test"

// hostVariables gives what the path depends on, and a sample for each other input that it reads.
func (w *walker) hostVariables() map[string]string {
	read := map[*variable]bool{}
	for _, step := range w.Walk.Steps {
		if step.Edge != nil {
			for _, v := range w.reads[step.To.Node] {
				read[v] = true
			}
		}
	}
	given := map[string]string{}
	for v, start := range w.plan.starts {
		fallback, hasDefault := w.defaults[v.name]
		wanted := start.matters > notAtAll || read[v] && !usage.System(v.name) || v.input != nil && !v.input.Optional
		if wanted && start.set && (!hasDefault || start.text != fallback) {
			given[v.name] = start.text
		}
	}
	return given
}

func (w *walker) note(in interpreter.Input, out interpreter.Output) {
	w.Inputs = append(w.Inputs, in)
	w.Events = append(w.Events, out.Events...)
	for _, event := range out.Events {
		if goal, ok := w.goalOf(event); ok {
			w.happened = append(w.happened, goal)
		}
	}
}

func (w *walker) send(in interpreter.Input) {
	if _, err := w.driver.Step(in); err != nil {
		w.failed = true
	}
}

// routine reports whether the outline leaves an effect out, since no answer to it steers the call.
func routine(effect interpreter.Effect) bool {
	if effect.Call != nil {
		return effect.Call.Describe
	}
	return effect.Request.Purpose == nodes.PurposeArguments || effect.Request.Purpose == nodes.PurposeAnnounce
}

func (w *walker) makeMove(index int) {
	m := w.Walk.Steps[index].move
	waiting := w.driver.Waiting()
	waitsForModel := drive.Request(waiting) != nil
	switch kind := m.input.Kind; {
	case w.failed:
	case kind == interpreter.InputModel && waitsForModel:
		w.choose(index, waiting[0])
	case kind == interpreter.InputModel:
		// With a global node cooling down, the model may have nothing to choose from.
		w.failed = m.function == nil || m.function.Kind != nodes.FunctionNone
	case (kind == interpreter.InputTool) != (len(waiting) > 0) || waitsForModel:
		w.failed = true
	case kind == interpreter.InputTool:
		w.giveResult(index, waiting[0])
	case kind == interpreter.InputUser:
		w.send(interpreter.Input{Kind: kind, Text: w.words(index)})
	case kind == interpreter.InputKeypad:
		w.send(interpreter.Input{Kind: kind, Text: w.keys(index), Complete: true})
	case kind == interpreter.InputSilence && w.Walk.Steps[index].Edge != nil:
		w.keepSilent()
	default:
		w.send(m.input)
	}
}

// keepSilent sits out the reminders, until the call takes an edge.
func (w *walker) keepSilent() {
	for before := len(w.happened); !w.failed && len(w.happened) == before; {
		w.answerPlainly(func(interpreter.Effect) bool { return true })
		patience := w.driver.Session.Patience()
		w.failed = w.failed || patience == 0
		w.send(interpreter.Input{Kind: interpreter.InputSilence, Duration: patience})
	}
}

// keys are an entry that stores what the path needs. The end key alone stores nothing.
func (w *walker) keys(index int) string {
	_, entry := w.picks(index, func(c *change) bool { return c.keyed })
	return cmp.Or(entry[0].text, w.Walk.Steps[index].From.Node.Collect.Terminator)
}

// picks returns the changes of a step that keep accepts, with their values.
func (w *walker) picks(index int, keep func(*change) bool) (changes []*change, picks []pick) {
	for _, c := range w.Walk.Steps[index].changes {
		if !c.drift && keep(c) {
			changes = append(changes, c)
			picks = append(picks, w.plan.stored[storing{index, c}])
		}
	}
	return changes, picks
}

// words are what a condition needs the caller to say, or else a caption for the model's next choice.
func (w *walker) words(index int) string {
	if _, said := w.picks(index, func(*change) bool { return true }); len(said) > 0 && said[0].matters == beingThis {
		return said[0].text
	}
	for _, step := range w.Walk.Steps[index+1:] {
		if step.Turn {
			break
		}
		if step.Edge != nil && step.Edge.Prompt != nil {
			caption := []rune(w.driver.Session.Redact(strings.Join(strings.Fields(step.Edge.Prompt.Source()), " ")))
			if len(caption) > maxCaption {
				caption = append(caption[:maxCaption], '…')
			}
			return "(" + string(caption) + ")"
		}
	}
	return sampleFor(usage.LastUserMessage)
}

func (w *walker) choose(index int, asked interpreter.Effect) {
	m, offered := w.Walk.Steps[index].move, asked.Request.Functions
	if m.function == nil {
		w.failed = !asked.Request.Purpose.Speaks()
		w.send(drive.To(asked, interpreter.Input{Reply: nodes.ModelReply{Text: asked.Request.StandIn}}))
		return
	}
	// Cool-downs shift the functions that come last on the list.
	at := m.index
	if m.function.Kind == nodes.FunctionGlobal || m.function.Kind == nodes.FunctionNone {
		at = slices.IndexFunc(offered, func(f nodes.Function) bool { return f.Kind == m.function.Kind && f.To == m.function.To })
	}
	w.failed = at < 0 || at >= len(offered)
	if w.failed {
		return
	}
	function := &offered[at]
	if function.Kind == nodes.FunctionTool {
		w.send(reply(asked, function, w.sampleArguments(function)))
	} else {
		w.send(reply(asked, function, argumentsOf(w.picks(index, func(c *change) bool { return c.argument != nil }))))
	}
}

// sampleArguments fit a tool's schema. If none are found they are empty, which a scenario leaves unsaid.
func (s *Space) sampleArguments(function *nodes.Function) *document.Node {
	key := string(function.Parameters)
	if s.arguments[key] == nil {
		parameters, _ := document.ParseJSON(function.Parameters) // the session wrote them
		s.arguments[key] = schema.Sample(parameters)
		if s.arguments[key].Kind != document.Map || schema.Validate(function.Parameters, s.arguments[key], false) != nil {
			s.arguments[key] = document.Object()
		}
	}
	return s.arguments[key]
}

func argumentsOf(changes []*change, picks []pick) *document.Node {
	arguments := document.Object()
	for i, c := range changes {
		if picks[i].set {
			arguments = arguments.With(c.variable.name, schema.Convert(c.argument, document.Text(picks[i].text)))
		}
	}
	return arguments
}

func reply(asked interpreter.Effect, function *nodes.Function, arguments *document.Node) interpreter.Input {
	call := nodes.FunctionCall{Name: function.Name, Arguments: arguments.String()}
	return drive.To(asked, interpreter.Input{Reply: nodes.ModelReply{Calls: []nodes.FunctionCall{call}, Unchecked: true}})
}

func (w *walker) giveResult(index int, call interpreter.Effect) {
	if w.assumesCode(index) {
		w.Assumed = append(w.Assumed, w.Walk.Steps[index])
	}
	in := interpreter.Input{Kind: interpreter.InputTool, ID: call.ID}
	if w.Walk.Steps[index].Failed {
		in.Result = nodes.ToolResult{IsError: true, Text: sampleFailure}
		if _, message := w.picks(index, func(c *change) bool { return c.variable.name == usage.ToolError && !c.variable.written }); len(message) > 0 {
			in.Result.Text = strings.TrimPrefix(message[0].text, errorPrefix)
		}
		w.send(in)
		return
	}
	changes, picks := w.picks(index, func(c *change) bool { return c.path != nil })
	w.send(drive.To(call, w.success(changes, picks)))
}

func (w *walker) assumesCode(index int) bool {
	step := w.Walk.Steps[index]
	_, picks := w.picks(index, func(c *change) bool { return c.path != nil })
	runsCode := step.Tool != nil && step.Tool.Kind() == nodes.ToolCode
	return runsCode && (step.Failed || slices.ContainsFunc(picks, func(p pick) bool { return p.matters > notAtAll }))
}

// success returns a result from which the changes' paths read the picked values.
func (w *walker) success(changes []*change, picks []pick) interpreter.Input {
	if len(changes) == 0 {
		return interpreter.Input{Result: nodes.ToolResult{Text: "ok"}}
	}
	var wishes []wish
	for i, c := range changes {
		wishes = append(wishes, wish{c.path, picks[i]})
	}
	result, ok := resultFor(wishes)
	w.failed = w.failed || !ok
	return interpreter.Input{Result: nodes.ToolResult{Text: string(result.JSON())}}
}

// answerPlainly answers the effects that are wanted, until none of them is open.
func (w *walker) answerPlainly(wanted func(interpreter.Effect) bool) {
	w.driver.Answer = func(_ context.Context, effect interpreter.Effect) (interpreter.Input, error) {
		if w.failed || !wanted(effect) {
			return interpreter.Input{}, drive.ErrLater
		}
		return w.plainAnswer(effect), nil
	}
	if err := w.driver.Run(context.Background()); err != nil {
		w.failed = true
	}
}

// plainAnswer takes no edge, has tools succeed, and gives every variable its first sample.
func (w *walker) plainAnswer(asked interpreter.Effect) interpreter.Input {
	switch {
	case asked.Call != nil && asked.Call.Describe:
		return interpreter.Input{}
	case asked.Call != nil:
		changes := w.changesOf(w.graph.ByID[asked.Call.Node].ToolNamed(asked.Call.Name), false)
		return w.success(firstSamples(changes, func(c *change) bool { return c.path != nil }))
	case asked.Request.Purpose == nodes.PurposeExtract:
		changes := w.extractionBy(w.graph.ByID[asked.Request.Node].Action)
		values := argumentsOf(firstSamples(changes, func(c *change) bool { return c.argument != nil }))
		return reply(asked, &asked.Request.Functions[0], values)
	case asked.Request.Purpose == nodes.PurposeArguments:
		function := &asked.Request.Functions[0]
		return reply(asked, function, w.sampleArguments(function))
	default:
		plain := nomodel.Reply(asked.Request)
		plain.Unchecked = true
		return interpreter.Input{Reply: plain}
	}
}

func firstSamples(changes []*change, keep func(*change) bool) (kept []*change, picks []pick) {
	for _, c := range changes {
		if keep(c) && len(c.stores) > 0 {
			kept = append(kept, c)
			picks = append(picks, pick{value: c.variable.values[c.stores[0]]})
		}
	}
	return kept, picks
}
