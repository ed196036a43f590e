package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

const maxKnowledgeBases = 100

// The tools in this file are carried out by the host. Each is compiled to fixed
// arguments, or to a schema for the model to fill, and to settings that pass through.

func settingsOf(tool *graph.Tool, keys ...string) *graph.JSON {
	return graph.NewJSON(only(tool.Source, keys).Filter(func(field document.Field) bool {
		return !slices.Contains([]string{"null", "{}", "[]"}, string(field.Value.JSON()))
	}))
}

func only(source *document.Node, keys []string) *document.Node {
	return source.Filter(func(field document.Field) bool { return slices.Contains(keys, field.Key) })
}

// fixed returns arguments from pairs of name and template, without the empty ones.
func fixed(pairs ...string) *graph.JSON {
	arguments := document.Object()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			arguments = arguments.With(pair[0], document.Text(pair[1]))
		}
	}
	return graph.NewJSON(arguments)
}

// asked returns a schema of required strings from pairs of name and description.
func asked(pairs ...string) *graph.JSON {
	properties, required := document.Object(), &document.Node{Kind: document.List}
	for pair := range slices.Chunk(pairs, 2) {
		properties = properties.With(pair[0], fixed("type", "string", "description", pair[1]).Root)
		required.Items = append(required.Items, document.Text(pair[0]))
	}
	return graph.NewJSON(fixed("type", "object").Root.With("properties", properties).With("required", required))
}

func (c *compiler) transferTool(tool *graph.Tool, _ *scope) {
	tool.Settings = settingsOf(tool, "transfer_option", "custom_sip_headers", "ignore_e164_validation")
	c.pairs(tool.Source, "custom_sip_headers") // for the credentials among them
	destination := tool.Source.Get("transfer_destination")
	switch {
	case destination == nil && tool.Source.Get("number") != nil: // older exports
		tool.Arguments = fixed("number", c.Text(tool.Source, "number"))
	case destination == nil:
		c.Errorf(tool.Source.Pos, "missing-field", "a transfer needs transfer_destination")
	case destination.Kind == document.List:
		c.Expect(destination, document.Map, "transfer_destination")
	case destination.Kind != document.Map:
		tool.Arguments = fixed("number", destination.Text)
	case c.OneOf(destination, "type", "predefined", "inferred") == "inferred" || !hasAny(destination, "type", "number") && hasAny(destination, "prompt"):
		tool.Parameters = asked("number", "The phone number to transfer to, in E.164 form. "+c.Text(destination, "prompt"))
	default:
		tool.Arguments = fixed("number", c.Text(destination, "number"), "extension", c.Text(destination, "extension"))
		if tool.Arguments.Root.Get("number") == nil {
			c.Warnf(destination.Pos, "missing-field", "transfer_destination has no number, so the transfer fails")
			tool.Missing = "the transfer has no number"
		}
	}
}

func (c *compiler) swapTool(tool *graph.Tool, _ *scope) {
	tool.Settings = settingsOf(tool, swapFields[1:]...)
	tool.Arguments = fixed("agent_id", c.Text(tool.Source, "agent_id"))
	if len(tool.Arguments.Root.Fields) == 0 {
		c.Warnf(tool.Source.Pos, "missing-field", "there is no agent_id, so the swap fails")
		tool.Missing = "the swap has no agent_id"
	}
}

func (c *compiler) pressDigitTool(tool *graph.Tool, _ *scope) {
	tool.Settings = settingsOf(tool, "delay_ms")
	tool.Parameters = asked("digits", "The keys to press: 0 to 9, * and #.")
}

func (c *compiler) smsTool(tool *graph.Tool, _ *scope) {
	content := c.Map(tool.Source, "sms_content")
	if content == nil {
		c.Errorf(tool.Source.Pos, "missing-field", "a send_sms tool needs sms_content")
	}
	static := c.OneOf(content, "type", "predefined", "inferred", "template") != "inferred" && (hasAny(content, "type", "text", "content") || !hasAny(content, "prompt"))
	text := cmp.Or(c.Text(content, "text"), c.Text(content, "content"), c.Text(content, "prompt"))
	smsContent(tool, static, text, c.Text(content, "template"))
}

func smsContent(tool *graph.Tool, static bool, text, template string) {
	switch {
	case template != "":
		tool.Arguments = fixed("template", template)
	case static:
		tool.Arguments = fixed("text", text)
	default:
		tool.Parameters = asked("text", "The text message to send. "+text)
	}
}

// hostedTool reads a tool that Retell runs on its own servers.
func (c *compiler) hostedTool(tool *graph.Tool, in *scope) {
	c.plainTool(tool, in)
	c.Warnf(tool.Source.Pos, "needs-handler", "tool %q (%s) is hosted by Retell; without a handler from the host, calling it gives an Error: result", tool.Name, tool.Type)
	settings := tool.Source.Filter(func(field document.Field) bool {
		return !slices.Contains(toolFields, field.Key) && field.Key != "parameters"
	})
	tool.Settings = graph.NewJSON(settings)
	for _, field := range settings.Fields {
		if variables.Authenticates(field.Key) && field.Value.Kind == document.String {
			c.credential(template.New(field.Value.Text))
		}
	}
	switch tool.Type {
	case "check_availability_cal":
		tool.Parameters = asked("start_time", "The start of the period to search, in ISO 8601.", "end_time", "The end of that period, in ISO 8601.")
	case "book_appointment_cal":
		tool.Parameters = asked("start_time", "The start of the appointment, in ISO 8601.", "name", "The attendee's name.", "email", "The attendee's e-mail address.")
	}
}

// knowledgeTool offers the knowledge bases of a flow or node, with those that it
// inherits, as a search that the model may call.
func (c *compiler) knowledgeTool(source *document.Node, inherited *graph.Tool) *graph.Tool {
	own := bounded(c, c.List(source, "knowledge_base_ids"), maxKnowledgeBases, source, "knowledge_base_ids")
	if len(own) == 0 {
		return inherited
	}
	settings, ids := document.Object(), &document.Node{Kind: document.List, Items: own}
	if inherited != nil {
		settings = inherited.Settings.Root
		ids.Items = slices.Concat(settings.Get("knowledge_base_ids").Items, own)
	}
	if config := c.Map(source, "kb_config"); config != nil {
		settings = settings.With("kb_config", config)
	}
	var names []string
	for _, id := range own {
		names = append(names, id.String())
	}
	c.Warnf(source.Get("knowledge_base_ids").Pos, "needs-handler", "knowledge bases (%s) are hosted by Retell; without a handler from the host, searching them gives an Error: result", strings.Join(names, ", "))
	return &graph.Tool{
		Type: "knowledge_base", Name: "search_knowledge_base", Key: "knowledge_base", Source: source, SpeakAfter: true,
		Description: template.New("Search the knowledge base for facts that the instructions do not give."),
		Parameters:  asked("query", "What to look for."),
		Settings:    graph.NewJSON(settings.With("knowledge_base_ids", ids)),
	}
}
