package flow

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

const (
	defaultZone           = "America/Los_Angeles"
	defaultModelErrorLine = "Sorry, I'm having trouble right now. Could you say that again?"
	longestWait           = 24 * time.Hour
)

// A compiler turns one document into a graph, and collects every problem.
type compiler struct {
	*loader.Loader
	open           func(string) (fs.File, error)
	components     map[string]*component // by every name; nil for one that was looked for in vain
	componentNames []string
	expanded       int // bytes of components compiled so far
	// What nodes inherit from the flow and the agent.
	model           string
	flowTemperature *float64
	speech          *graph.Speech
}

func compile(name string, data []byte, open func(string) (fs.File, error)) (*Flow, error) {
	g := &graph.Graph{File: name, Files: map[string][]byte{filepath.Base(name): data}, ByID: map[string]*graph.Node{}}
	c := &compiler{Loader: loader.New(g), open: open, components: map[string]*component{}}
	if root := c.Parse(data); root != nil && c.unwrap(root) {
		c.settings()
		if c.Graph.PromptAgent {
			c.promptAgent()
		} else {
			c.conversationFlow()
		}
		c.report()
		c.warnMissingKnowledge()
		c.warnStillSecret()
	}
	c.ReportStrays()
	problems := c.Problems()
	for i := range problems {
		g.Locate(&problems[i])
	}
	if c.Failed() {
		return nil, export(problems)
	}
	c.Graph.Warnings = problems
	c.Graph.SetRanks()
	c.Graph.FindBlankTests()
	compiled := new(Flow)
	graph.Set(compiled, c.Graph)
	return compiled, nil
}

// settings reads what flows and prompt agents have in common. An agent's fields
// may also stand in a bare flow.
func (c *compiler) settings() {
	g := c.Graph
	source := c.Graph.Source
	agent := c.Graph.Agent
	g.Declared.Defaults = map[string]string{}
	for _, field := range c.Fields(source, "default_dynamic_variables") {
		g.Declared.Defaults[field.Key] = field.Value.String()
	}
	c.flowTemperature = cmp.Or(c.temperature(source), c.defaultTemperature())
	c.secrets()
	g.Style = c.style(agent)
	g.Declared.Language = cmp.Or(c.languages(agent)...)
	g.Voicemail = c.voicemail(agent)
	g.UserStarts = c.OneOf(source, "start_speaker", "agent", "user") == "user"
	g.BeginAfter = c.Duration(source, "begin_after_user_silence_ms", 0, 0, longestWait)
	g.ModelErrorLine = c.Template(source, "model_error_message")
	if g.ModelErrorLine == nil {
		g.ModelErrorLine = template.New(defaultModelErrorLine)
	}
	g.HoldingLine = c.Sentence(source, "model_slow_message")
	g.HoldAfter = c.Duration(source, "model_slow_after_ms", 2*time.Second, time.Millisecond, time.Minute)
	if greeting := source.Get("begin_message"); greeting != nil {
		g.Greeting = c.Sentence(source, "begin_message")
		g.UserStarts = g.UserStarts || g.Greeting == nil
	}

	g.Declared.Zone = defaultZone
	if zone := c.Text(agent, "timezone"); variables.Zone(zone) != nil {
		g.Declared.Zone = zone
	} else if zone != "" {
		c.Warnf(agent.Get("timezone").Pos, "bad-value", "unknown time zone %q; using %s", zone, defaultZone)
	}
	g.MaxSilence = c.Duration(agent, "end_call_after_silence_ms", 10*time.Minute, time.Millisecond, longestWait)
	g.MaxDuration = c.Duration(agent, "max_call_duration_ms", time.Hour, time.Millisecond, longestWait)
	keys := c.Map(agent, "user_dtmf_options")
	g.Keypad = graph.Keypad{
		Off:        !c.Bool(agent, "allow_user_dtmf", true),
		DigitLimit: c.Int(keys, "digit_limit", 0, 0, 100),
		Terminator: c.Text(keys, "termination_key"),
	}
	if g.Keypad.DigitLimit > 0 || g.Keypad.Terminator != "" || keys.Get("timeout_ms") != nil {
		g.Keypad.Timeout = c.Duration(keys, "timeout_ms", 2500*time.Millisecond, time.Millisecond, time.Minute)
	}
	c.speech = c.speechOf(agent, &graph.Speech{ReminderAfter: 10 * time.Second, ReminderCount: 1})
	c.Knowledge = behaviour.LoadKnowledge(c.Loader, source)
	c.warnUnapplied()
}

// speechOf returns the inherited settings with those of source laid over them.
func (c *compiler) speechOf(source *document.Node, inherited *graph.Speech) *graph.Speech {
	if !source.HasAny(graph.SpeechFields...) {
		return inherited
	}
	speech := *inherited
	for key, setting := range map[string]**float64{
		"interruption_sensitivity": &speech.InterruptionSensitivity, "responsiveness": &speech.Responsiveness, "voice_speed": &speech.VoiceSpeed,
	} {
		if value := c.Float(source, key); value != nil {
			*setting = value
		}
	}
	if mode := c.Text(source, "stt_mode"); mode != "" {
		speech.STTMode = mode
	}
	if custom := c.Map(source, "custom_stt_config"); custom != nil {
		speech.CustomSTT = custom.JSON()
	}
	speech.AllowDTMFInterruption = c.Bool(source, "allow_dtmf_interruption", speech.AllowDTMFInterruption)
	speech.TypingSound = c.Bool(source, "enable_typing_sound", speech.TypingSound)
	speech.ReminderAfter = c.Duration(source, "reminder_trigger_ms", speech.ReminderAfter, time.Millisecond, longestWait)
	speech.ReminderCount = c.Int(source, "reminder_max_count", speech.ReminderCount, 0, 100)
	return &speech
}
