package flow

import (
	"cmp"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// pauseAfterLine lets a word that began with the line's last one be noticed.
const pauseAfterLine = 500 * time.Millisecond

// phoneFields reads what a talking node does with keys and with the playing of its line. Its edges are in place.
func (c *compiler) phoneFields(node *graph.Node) {
	c.collect(node)
	const key = "wait_until_heard"
	if !c.Bool(node.Source, key, false) {
		return
	}
	if node.Next == nil {
		c.Warnf(node.Source.Field(key).Pos, "ignored", "%s has no effect without next, the edge that it holds back", key)
		return
	}
	if node.OnSilence != nil {
		c.Warnf(node.OnSilence.Source.Pos, "ignored", "on_silence is never taken, since with %s a silence takes next", key)
		node.OnSilence = nil
	}
	node.WaitUntilHeard = true
	node.Speech = new(*node.Speech)
	if node.Source.Get("reminder_trigger_ms") == nil {
		node.Speech.ReminderAfter = pauseAfterLine
	}
}

func (c *compiler) collect(node *graph.Node) {
	source := c.Map(node.Source, "collect")
	if source == nil {
		return
	}
	parts := node.Type.Fields.Get("collect").Parts
	// An error, since a misspelt secret would let the digits out.
	c.Unknown(source, parts.Keys(), c.Errorf)
	collect := &graph.Collect{Secret: c.Switch(source, parts.Get("secret")), Keypad: graph.Keypad{
		DigitLimit: c.Number(source, parts.Get("digits")),
		Terminator: c.endKey(source, parts.Get("termination_key")),
		Timeout:    c.Milliseconds(source, parts.Get("timeout_ms")),
	}}
	if into := c.Required(source, "into", "collect"); into != "" {
		collect.Into = c.ownName(into, source.Get("into").Pos)
	}
	collect.Secret = collect.Secret || c.Graph.Declared.Secret(collect.Into)
	if collect.Secret {
		c.MarkSecret(collect.Into)
	}
	if c.Graph.Keypad.Off {
		c.Warnf(source.Pos, "conflict", "allow_user_dtmf is false, so a platform may send no keys to collect")
	}
	node.Collect = collect
	// An earlier entry must not pass for this one.
	node.Assignments = append(node.Assignments, graph.Assignment{Name: collect.Into, Source: source})
}

func (c *compiler) endKey(in *document.Node, field catalog.Field) string {
	given := in.Get(field.Key)
	if given == nil {
		return field.Default.(string)
	}
	key := c.Text(in, field.Key)
	if len(key) > 1 || !strings.Contains("0123456789*#", key) {
		c.Errorf(given.Pos, "bad-value", `%s is %q; write one key, such as "#" or "*", or "" for none`, field.Key, key)
	}
	return key
}

// voicemail reads what the agent does on meeting a machine: the line to leave, if any, before it hangs up.
func (c *compiler) voicemail(agent *document.Node) *graph.Line {
	action := c.Map(c.Map(agent, "voicemail_option"), "action")
	if action == nil {
		if !c.Bool(agent, "enable_voicemail_detection", false) {
			return nil
		}
		return &graph.Line{Static: true, Text: c.Sentence(agent, "voicemail_message")} // older exports
	}
	switch kind := action.Get("type").String(); kind {
	case "hangup":
		return &graph.Line{Static: true}
	case "static_text":
		return &graph.Line{Static: true, Text: c.Sentence(action, "text")}
	case "prompt":
		return &graph.Line{Text: c.Template(action, "text")}
	default:
		c.Warnf(cmp.Or(action.Get("type"), action).Pos, "not-applied", "the voicemail action %q is not applied: the call goes on as if a person had answered", kind)
		return nil
	}
}
