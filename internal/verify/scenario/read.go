package scenario

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/interpreter"
)

const (
	maxTurns    = 100_000
	maxDuration = 1000 * time.Hour
)

var (
	// SharedKeys and ExpectKeys are those that [ReadShared] reads.
	SharedKeys = []string{"$schema", "version", "name", "description", "flow", "variables", "secrets", "now", "call_id", "metadata", "chat", "start_node", "tools", "expect"}
	ExpectKeys = slices.Concat([]string{"node", "variables", "ended"}, claimKeys)

	scenarioKeys = slices.Concat(SharedKeys, []string{"start", "turns"})
	mockKeys     = []string{"args", "result", "text", "blocks", "error", "fail", "delay"}
	stepKeys     = []string{"go", "call", "args", "extract", "reply", "fail", "pending"}
	startKeys    = slices.Concat(stepKeys, []string{"steps"})
	callerKeys   = []string{"user", "dtmf", "silence", "speaking", "voicemail", "hang_up"}
	turnKeys     = slices.Concat(callerKeys, []string{"replace", "interrupted", "unstarted", "set", "after"}, startKeys)
)

// Load reads a scenario's file. A fault in it comes as [flow.Problems].
func Load(path string) (*Scenario, error) {
	data, err := document.ReadFile(disk.Open, path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is [Load] for a scenario in memory.
func Parse(name string, data []byte) (*Scenario, error) {
	r := reader{&document.Reader{File: name}}
	var s *Scenario
	if root := r.Parse(data); root != nil && r.Expect(root, document.Map, "a scenario") {
		s = r.scenario(root)
	}
	if problems := Errors(r.Reader); problems != nil {
		return nil, problems
	}
	return s, nil
}

// Errors returns all of a reader's problems as errors. Its own warnings are for
// words that a # cut off and numbers out of range, which no test can want.
func Errors(r *document.Reader) (problems flow.Problems) {
	for _, problem := range r.Problems() {
		problem.Severity = document.Error
		problems = append(problems, flow.Problem(problem))
	}
	return problems
}

type reader struct{ *document.Reader }

func (r *reader) scenario(root *document.Node) *Scenario {
	if version := r.Float(root, "version"); version != nil && *version != formatVersion {
		r.Errorf(root.Get("version").Pos, "version", "this callflow reads scenarios of version %d only", formatVersion)
		return nil
	}
	if nodes := root.Field("nodes"); nodes != nil && root.Get("flow") == nil {
		r.Errorf(nodes.Pos, "not-a-scenario", "this is a flow, not a scenario; a scenario names its flow and lists turns")
		return nil
	}
	if caller := cmp.Or(root.Field("caller"), root.Field("user_prompt")); caller != nil && root.Get("turns") == nil {
		r.Errorf(caller.Pos, "not-a-scenario", "this is an eval, not a scenario; run it with callflow eval")
		return nil
	}
	r.Unknown(root, scenarioKeys, r.Errorf)
	r.Unknown(root.Get("expect"), ExpectKeys, r.Errorf)
	r.Required(root, "flow", "a scenario")
	s := ReadShared(r.Reader, root)
	if r.Map(root, "start") != nil {
		r.Unknown(root.Get("start"), startKeys, r.Errorf)
		r.answers(&s.Start, root.Get("start"))
	}
	turns := r.Maps(root, "turns")
	if len(turns) > maxTurns {
		r.Errorf(posOf(root, "turns"), "too-large", "there are %d turns; the limit is %d", len(turns), maxTurns)
		return nil
	}
	for _, turn := range turns {
		s.Turns = append(s.Turns, r.turn(turn))
	}
	return s
}

// ReadShared reads what an eval has in common with a scenario: all but the script.
func ReadShared(from *document.Reader, root *document.Node) *Scenario {
	r := reader{from}
	s := &Scenario{File: r.File, flowPos: posOf(root, "flow"), startNodePos: posOf(root, "start_node")}
	s.Flow = strings.ReplaceAll(r.Text(root, "flow"), `\`, "/")
	s.Description = cmp.Or(r.Text(root, "description"), r.Text(root, "name"))
	s.Call = interpreter.Options{
		Variables: r.variables(root, "variables"), Secrets: r.names(root, "secrets"), CallID: r.Text(root, "call_id"),
		StartNode: r.Text(root, "start_node"), Chat: r.Bool(root, "chat", false),
	}
	if metadata := root.Get("metadata"); metadata != nil {
		s.Call.Metadata = metadata.JSON()
	}
	s.Now = r.moment(root, "now")
	for _, tool := range r.Fields(root, "tools") {
		s.Tools = append(s.Tools, r.mocks(tool))
	}
	s.Start.Pos = root.Pos
	if expect := r.Map(root, "expect"); expect != nil {
		s.Expect = r.expect(expect)
	}
	return s
}

func (r *reader) expect(in *document.Node) Expect {
	r.Text(in, "node")
	r.Text(in, "ended")
	expect := Expect{Node: in.Get("node"), Variables: r.Map(in, "variables")}
	if ended := in.Field("ended"); ended != nil {
		expect.Ended = ended.Value
	}
	for _, key := range claimKeys {
		for _, item := range ReadTexts(r.Reader, in, key) {
			expect.Claims = append(expect.Claims, Claim{Key: key, Text: item.Text, Pos: item.Pos})
		}
	}
	return expect
}

// ReadTexts reads one text or a list of them, none of which may be blank.
func ReadTexts(r *document.Reader, in *document.Node, key string) (texts []*document.Node) {
	field := in.Field(key)
	if field == nil {
		return nil
	}
	items := field.Value.Items
	if field.Value.Kind != document.List {
		items = []*document.Node{field.Value}
	}
	for _, item := range items {
		switch {
		case item.Kind >= document.List:
			r.Errorf(item.Pos, "wrong-type", "an entry of %s must be text; quote text that has a colon, or starts with [ or {", key)
		case item.Kind == document.Null || strings.TrimSpace(item.Text) == "":
			r.Errorf(cmp.Or(item.Pos, field.Pos), "bad-value", "an entry of %s is empty; quote text that starts with #", key)
		default:
			texts = append(texts, item)
		}
	}
	return texts
}

func posOf(in *document.Node, key string) document.Pos { return cmp.Or(in.Get(key), in).Pos }

func (r *reader) variables(in *document.Node, key string) map[string]string {
	variables := map[string]string{}
	for _, field := range r.Fields(in, key) {
		variables[field.Key] = field.Value.String()
	}
	return variables
}

// names reads one name or a list of them.
func (r *reader) names(in *document.Node, key string) (names []string) {
	value := in.Get(key)
	if value == nil {
		return nil
	}
	if value.Kind != document.List {
		return []string{r.Text(in, key)}
	}
	for _, item := range value.Items {
		if item.Kind == document.Number || r.Expect(item, document.String, "a name") {
			names = append(names, item.Text)
		}
	}
	return names
}

// moment takes a time without a zone as UTC, so that it is the same everywhere.
func (r *reader) moment(in *document.Node, key string) time.Time {
	text := r.Text(in, key)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return moment
		}
	}
	if text != "" {
		r.Errorf(posOf(in, key), "bad-value", "%s is %q; write a time such as 2026-01-05T09:00:00Z", key, text)
	}
	return time.Time{}
}

func (r *reader) duration(in *document.Node, key string) time.Duration {
	if in.Field(key) == nil {
		return 0
	}
	text := r.Text(in, key)
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || duration < 0 || duration > maxDuration {
		r.Errorf(posOf(in, key), "bad-value", "%s is %q; write up to 1000h with its unit, such as 10s or 2m", key, text)
	}
	return duration
}

func (r *reader) mocks(tool document.Field) Mocks {
	mocks, entries := Mocks{Name: tool.Key, Pos: tool.Pos}, tool.Value.Items
	if tool.Value.Kind != document.List {
		entries = []*document.Node{tool.Value}
	}
	for _, entry := range entries {
		if r.Expect(entry, document.Map, "a mocked call") {
			mocks.Calls = append(mocks.Calls, r.mock(entry))
		}
	}
	return mocks
}

func (r *reader) mock(in *document.Node) Mock {
	r.Unknown(in, mockKeys, r.Errorf)
	r.atMostOne(in, "result", "blocks", "error", "fail")
	r.atMostOne(in, "text", "error", "fail")
	mock := Mock{Pos: in.Pos, Args: r.Map(in, "args"), Delay: r.Int(in, "delay", 0, 0, 2*maxTurns)}
	mock.Result.Text = in.Get("text").String()
	switch result := in.Field("result"); {
	case in.Field("fail") != nil:
		mock.Result.Failure = cmp.Or(r.Text(in, "fail"), "the connection failed")
	case in.Field("error") != nil:
		mock.Result.Text = in.Get("error").String()
		mock.Result.IsError = true
	case in.Field("blocks") != nil:
		for _, block := range r.List(in, "blocks") {
			mock.Result.Blocks = append(mock.Result.Blocks, block.String())
		}
		if in.Field("text") == nil {
			mock.Result.Text = strings.Join(mock.Result.Blocks, "\n")
		}
	case result != nil && in.Field("text") != nil:
		mock.Result.Structured = result.Value.JSON()
	case result != nil:
		mock.Result.Text = result.Value.String()
	}
	return mock
}

func (r *reader) atMostOne(in *document.Node, keys ...string) {
	given := in.Only(keys...).Fields
	if len(given) > 1 {
		r.Errorf(given[1].Pos, "conflict", "give either %s or %s, not both", given[0].Key, given[1].Key)
	}
}

func (r *reader) turn(in *document.Node) Turn {
	r.Unknown(in, turnKeys, r.Errorf)
	r.atMostOne(in, callerKeys...)
	turn := Turn{After: r.duration(in, "after")}
	add := func(given bool, input interpreter.Input) {
		if given {
			turn.Inputs = append(turn.Inputs, input)
		}
	}
	add(in.Get("set") != nil, interpreter.Input{Kind: interpreter.InputVariables, Variables: r.variables(in, "set")})
	add(in.Field("interrupted") != nil, interpreter.Input{Kind: interpreter.InputInterrupted, Text: r.words(in, "interrupted")})
	add(r.Bool(in, "speaking", false), interpreter.Input{Kind: interpreter.InputSpeaking})
	add(r.Bool(in, "voicemail", false), interpreter.Input{Kind: interpreter.InputVoicemail})
	add(in.Field("user") != nil, interpreter.Input{Kind: interpreter.InputUser, Text: r.words(in, "user"), Replace: r.Bool(in, "replace", false)})
	add(in.Field("dtmf") != nil, interpreter.Input{Kind: interpreter.InputKeypad, Text: r.words(in, "dtmf"), Complete: true})
	add(in.Field("silence") != nil, interpreter.Input{Kind: interpreter.InputSilence, Duration: r.duration(in, "silence")})
	if reason := r.Text(in, "hang_up"); strings.Contains(reason, "_") {
		add(true, interpreter.Input{Kind: interpreter.InputHangUp, Text: reason})
	} else {
		add(r.Bool(in, "hang_up", false), interpreter.Input{Kind: interpreter.InputHangUp})
	}
	if r.Bool(in, "unstarted", false) {
		for i := range turn.Inputs {
			turn.Inputs[i].Unstarted = everyCall
		}
	}
	if len(turn.Inputs) == 0 {
		r.Errorf(in.Pos, "missing-field", "a turn needs user, dtmf, silence, speaking, interrupted, voicemail, hang_up or set")
	}
	if interrupted := in.Get("interrupted"); interrupted != nil && interrupted.Kind == document.Bool {
		r.Errorf(interrupted.Pos, "bad-value", `interrupted takes the words that the caller heard, or "" for none`)
	}
	r.answers(&turn, in)
	return turn
}

// words reads speech. Nothing at all is most often a # that YAML took for a comment.
func (r *reader) words(in *document.Node, key string) string {
	field := in.Field(key)
	switch {
	case field == nil:
		return ""
	case field.Value.Kind == document.Null && field.Value.Text != "null":
		r.Errorf(field.Pos, "bad-value", `%s has no value; write "" for none, and quote text that starts with #`, key)
	case field.Value.Kind >= document.List:
		r.Errorf(field.Value.Pos, "wrong-type", "%s must be text; quote text that starts with [ or {", key)
	}
	return field.Value.Text
}

// answers reads the model's part of a turn. Its own keys are the steps call, go, reply.
func (r *reader) answers(turn *Turn, in *document.Node) {
	turn.Pos = in.Pos
	own := r.step(in)
	turn.Extract = own.Extract
	for _, key := range stepKeys {
		if key != "extract" {
			r.atMostOne(in, "steps", key)
		}
	}
	for _, step := range r.Maps(in, "steps") {
		r.Unknown(step, stepKeys, r.Errorf)
		turn.Steps = append(turn.Steps, r.step(step))
		if len(step.Fields) == 0 {
			r.Errorf(step.Pos, "missing-field", "a step needs one of %s", strings.Join(stepKeys, ", "))
		}
	}
	add := func(given bool, key string, step Step) {
		if given {
			step.Pos = posOf(in, key)
			turn.Steps = append(turn.Steps, step)
		}
	}
	add(own.Calls != nil, "call", Step{Calls: own.Calls, Args: own.Args})
	add(own.Go != "", "go", Step{Go: own.Go})
	add(own.Calls == nil && own.Args != nil, "args", Step{Args: own.Args})
	add(own.Reply != nil, "reply", Step{Reply: own.Reply, forNode: true})
	add(own.Fail != "", "fail", Step{Fail: own.Fail})
	add(own.Pending, "pending", Step{Pending: true})
}

func (r *reader) step(in *document.Node) Step {
	step := Step{
		Pos: in.Pos, Go: r.Text(in, "go"), Calls: r.names(in, "call"), Args: r.Map(in, "args"), Extract: r.Map(in, "extract"),
		Fail: r.Text(in, "fail"), Pending: r.Bool(in, "pending", false),
	}
	if in.Field("reply") != nil {
		step.Reply = new(r.words(in, "reply"))
	}
	if len(step.Calls) > 1 && step.Args != nil {
		r.Errorf(step.Args.Pos, "conflict", "args serves one call; for several, give each mock its args")
	}
	return step
}
