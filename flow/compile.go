package flow

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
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
	model  string
	speech *graph.Speech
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
	}
	c.ReportStrays()
	if c.Failed() {
		return nil, export(c.Problems())
	}
	c.Graph.Warnings = c.Problems()
	c.Graph.SetRanks()
	compiled := new(Flow)
	graph.Set(compiled, c.Graph)
	return compiled, nil
}

// unwrap finds the flow inside whatever an export or an API put round it.
func (c *compiler) unwrap(root *document.Node) bool {
	candidates := []*document.Node{root}
	if root.Kind == document.List {
		candidates = root.Items
	} else if items := root.Get("items"); items != nil && root.Get("nodes") == nil {
		candidates = items.Items
	}
	var agents []*document.Node
	for _, candidate := range candidates {
		if candidate.Get("conversation_flow_component_id") != nil {
			c.Graph.Siblings = append(c.Graph.Siblings, candidate)
		} else {
			agents = append(agents, candidate)
		}
	}
	switch {
	case len(agents) > 1 && engineOf(agents[1]) != nil:
		c.Errorf(agents[1].Pos, "not-a-flow", "the file holds %d flows; save each in a file of its own", len(agents))
	case len(agents) == 0 && len(c.Graph.Siblings) > 0:
		c.Errorf(root.Pos, "not-a-flow", "this is a shared component; load the flow that uses it, with this file beside it as ID.json")
	case len(agents) == 1 && engineOf(agents[0]) != nil:
		c.Graph.Agent = agents[0]
		c.Graph.Source = engineOf(agents[0])
		c.Graph.PromptAgent = c.Graph.Source.Get("nodes") == nil && c.Graph.Source != c.Graph.Agent.Get("conversationFlow")
		c.gatherAgent()
		return true
	case len(agents) == 1 && agents[0].Get("response_engine") != nil:
		c.Errorf(agents[0].Field("response_engine").Pos, "not-a-flow", "this agent only points to its response engine; export it from the dashboard, or fetch the conversation flow or LLM itself")
	default:
		hint := ""
		if root.Get("flow") != nil && root.Get("turns") != nil {
			hint = "; it looks like a scenario"
		} else if i := slices.IndexFunc(root.Fields, func(field document.Field) bool { return c.Hint(field.Key, []string{"nodes"}) != "" }); i >= 0 {
			hint = "; rename " + root.Fields[i].Key + " to nodes"
		}
		if root.Field("nodes") != nil {
			c.Errorf(root.Field("nodes").Pos, "no-nodes", "the flow has no nodes")
		} else {
			c.Errorf(root.Pos, "not-a-flow", "this is not a flow: it has no nodes, general_prompt or states%s", hint)
		}
	}
	return false
}

// gatherAgent puts the agent's fields in one map. Those of the export beat those
// under "agent", which beat any that stand in the flow itself.
func (c *compiler) gatherAgent() {
	g := c.Graph
	outer, nested := g.Agent.Fields, c.Map(g.Agent, "agent")
	if g.Agent == g.Source {
		outer = nil
		if nested == nil {
			return
		}
	}
	fields := slices.Concat(g.Source.Only(graph.AgentFields...).Fields, cmp.Or(nested, document.Object()).Fields, outer)
	g.Agent = (&document.Node{Pos: g.Agent.Pos, Fields: fields}).Filter(func(field document.Field) bool { return field.Value != g.Source && field.Value != nested })
}

func engineOf(agent *document.Node) *document.Node {
	var inner []*document.Node
	for _, key := range []string{"conversationFlow", "retellLlmData"} {
		if engine := agent.Get(key); engine != nil && engine.Kind == document.Map && len(engine.Fields) > 0 {
			inner = append(inner, engine)
		}
	}
	switch {
	case len(inner) == 2 && agent.Get("response_engine").Get("type").String() == "retell-llm":
		return inner[1]
	case len(inner) > 0:
		return inner[0]
	case isEngine(agent):
		return agent
	}
	// Backup scripts use the names of Retell's API.
	for _, key := range []string{"conversation_flow", "retell_llm", "llm"} {
		if isEngine(agent.Get(key)) {
			return agent.Get(key)
		}
	}
	return nil
}

func isEngine(source *document.Node) bool {
	return source.HasAny("nodes", "general_prompt", "general_tools", "states", "llm_id")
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
	g.Temperature = c.Float(source, "model_temperature")
	g.UserStarts = c.OneOf(source, "start_speaker", "agent", "user") == "user"
	g.BeginAfter = c.Duration(source, "begin_after_user_silence_ms", 0, 0, longestWait)
	g.ModelErrorLine = c.Template(source, "model_error_message")
	if g.ModelErrorLine == nil {
		g.ModelErrorLine = template.New(defaultModelErrorLine)
	}
	if greeting := source.Get("begin_message"); greeting != nil {
		g.Greeting = c.Template(source, "begin_message")
		g.UserStarts = g.UserStarts || g.Greeting == nil
	}

	g.Zone = defaultZone
	if zone := c.Text(agent, "timezone"); variables.Zone(zone) != nil {
		g.Zone = zone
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
	for _, key := range []string{"pre_session_tools", "post_session_tools"} {
		if tools := agent.Get(key); tools != nil && len(tools.Items) > 0 {
			c.Warnf(tools.Pos, "needs-handler", "%s are not run; the host must do their work, and pass in any variables that they set", key)
		}
	}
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
	speech.TypingSound = c.Bool(source, "enable_typing_sound", false)
	speech.ReminderAfter = c.Duration(source, "reminder_trigger_ms", speech.ReminderAfter, time.Millisecond, longestWait)
	speech.ReminderCount = c.Int(source, "reminder_max_count", speech.ReminderCount, 0, 100)
	return &speech
}
