package flow

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/jsonpath"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/template"
)

const (
	maxToolsOnNode = 500
	maxOutputs     = 1000
	maxCodeLength  = 20000
)

// A toolType is the fields that a type of tool has and how they are read. Nodes
// that run a tool of the type have the same fields, and the same reader.
type toolType struct {
	fields []string
	read   func(c *compiler, tool *graph.Tool, in *scope)
	// announces is the default of speak_during_execution.
	announces bool
}

var toolTypes = map[string]toolType{
	"mcp": {fields: []string{"mcp_id", "mcp_tool_name", "parameters", "input_schema", "url", "headers", "query_params"}, read: (*compiler).mcpTool},
	"custom": {
		fields: []string{"url", "method", "headers", "query_params", "parameters", "args_at_root", "max_retry", "parameter_type"},
		read:   (*compiler).customTool,
	},
	"code":                   {fields: []string{"code"}, read: (*compiler).codeTool},
	"host":                   {fields: []string{"parameters"}, read: (*compiler).plainTool},
	"client":                 {fields: []string{"parameters"}, read: (*compiler).plainTool},
	graph.ToolExtract:        {fields: []string{"variables"}, read: (*compiler).extractTool},
	graph.ToolEndCall:        {read: (*compiler).plainTool, announces: true},
	"bridge_transfer":        {read: (*compiler).plainTool},
	"cancel_transfer":        {read: (*compiler).plainTool},
	"transfer_call":          {fields: append([]string{"number"}, transferFields...), read: (*compiler).transferTool, announces: true},
	"agent_swap":             {fields: swapFields, read: (*compiler).swapTool},
	"press_digit":            {fields: []string{"delay_ms"}, read: (*compiler).pressDigitTool},
	"send_sms":               {fields: []string{"sms_content"}, read: (*compiler).smsTool, announces: true},
	"check_availability_cal": {fields: calendarFields, read: (*compiler).hostedTool},
	"book_appointment_cal":   {fields: calendarFields, read: (*compiler).hostedTool},
	"integration_app":        {fields: []string{"parameters"}, read: (*compiler).hostedTool},
}

var calendarFields = []string{"cal_api_key", "event_type_id", "timezone"}

// tool reads a function that a model or a function node may call.
func (c *compiler) tool(source *document.Node, in *scope, owner string) *graph.Tool {
	tool := &graph.Tool{Type: c.Text(source, "type"), Name: c.Required(source, "name", "a tool"), Source: source}
	tool.Key = owner + ":" + cmp.Or(c.Text(source, "tool_id"), tool.Name)
	if tool.Type == "" && source.Get("url") != nil {
		tool.Type = "custom"
	}
	of, known := toolTypes[tool.Type]
	if !known {
		names := slices.Sorted(maps.Keys(toolTypes))
		c.Warnf(cmp.Or(source.Get("type"), source).Pos, "unknown-tool-type", "unknown tool type %q, so calling it gives an Error: result%s", tool.Type, c.Hint(tool.Type, names))
		tool.Missing = "tool type " + tool.Type + " is not supported"
		tool.Type, of = "host", toolTypes["host"]
	} else if tool.Type != "integration_app" { // whose fields depend on the app
		c.unknown(source, slices.Concat(toolFields, of.fields))
	}
	tool.Description = c.template(source, "description")
	tool.SpeakAfter = c.Bool(source, "speak_after_execution", tool.Type != "press_digit")
	if c.Bool(source, "speak_during_execution", of.announces) {
		static := c.OneOf(source, "execution_message_type", "prompt", "static_text") == "static_text"
		tool.Announce = &graph.Line{Static: static, Text: c.template(source, "execution_message_description")}
	}
	c.outputs(tool, source)
	c.parameters(tool, only(source, of.fields))
	of.read(c, tool, in)
	return tool
}

// findTool returns a stand-in for a tool that is missing, and warns of the consequence.
func (c *compiler) findTool(id *document.Node, in *scope, consequence string) *graph.Tool {
	var hint string
	for in := in; in != nil; in = in.outer {
		if tool := in.tools[id.Text]; tool != nil {
			return tool
		}
	}
	for ; in != nil; in = in.outer {
		hint = cmp.Or(hint, c.Hint(id.Text, in.toolIDs))
	}
	c.Warnf(id.Pos, "unknown-tool", "tool %q is not under tools, so %s%s", id.Text, consequence, hint)
	return missingTool(c.Node, id.Text, "tool "+id.Text+" is not configured")
}

func missingTool(key, name, why string) *graph.Tool {
	return &graph.Tool{Type: graph.ToolMissing, Name: name, Key: key, Missing: why}
}

func (c *compiler) outputs(tool *graph.Tool, source *document.Node) {
	tool.StatusVariable = cmp.Or(c.Text(source, "execution_status_variable"), tool.StatusVariable)
	tool.Outputs = slices.Clip(tool.Outputs) // a function node adds to its function's
	for _, field := range bounded(c, c.Fields(source, "response_variables"), maxOutputs, source, "response_variables") {
		path, err := jsonpath.New(field.Value.String())
		switch {
		case field.Value.Kind >= document.List:
			c.Errorf(field.Value.Pos, "bad-path", "the path of response variable %q is %v; quote it", field.Key, field.Value.Kind)
		case strings.TrimSpace(field.Value.Text) == "" || strings.TrimSpace(field.Key) == "":
			c.Warnf(field.Pos, "bad-path", "a response variable has no name or no path, so it is ignored")
		case err != nil:
			c.Errorf(field.Value.Pos, "bad-path", "response variable %q: %v", field.Key, err)
		default:
			tool.Outputs = append(tool.Outputs, graph.Output{Name: variableName(field.Key), Path: path, Pos: field.Value.Pos})
		}
	}
}

// variableName takes the braces off a name that was typed as {{name}}.
func variableName(name string) string { return strings.Trim(name, "{} ") }

func (c *compiler) parameters(tool *graph.Tool, source *document.Node) {
	if steps := source.Get("parameters"); steps != nil && len(steps.Items) > 0 && tool.Type == "integration_app" {
		source = source.With("parameters", c.mergedSchemas(source))
	}
	parameters := cmp.Or(c.Map(source, "parameters"), c.Map(source, "input_schema"))
	if parameters == nil {
		return
	}
	if parameters.Get("type") == nil && parameters.Get("properties") == nil && source.Get("input_schema") != nil {
		// Retell's input_schema may be the bare properties, or only their descriptions.
		properties := document.Object()
		for _, field := range parameters.Fields {
			if field.Value.Kind != document.Map {
				field.Value = document.Object(document.Field{Key: "description", Value: document.Text(field.Value.String())})
			}
			properties.Fields = append(properties.Fields, field)
		}
		parameters = document.Object(document.Field{Key: "properties", Value: properties})
	}
	parameters = parameters.Filter(func(field document.Field) bool { return field.Value.Kind != document.Null }).With("type", document.Text("object"))
	if properties := parameters.Get("properties"); properties.String() == "[]" { // as PHP and Lua write an empty map
		parameters = parameters.With("properties", document.Object())
	}
	if err := schema.Check(parameters.JSON()); err != nil {
		c.Warnf(parameters.Pos, "bad-schema", "the parameters are not a valid JSON Schema, so arguments are not checked: %v", err)
	}
	tool.Parameters = graph.NewJSON(parameters)
}

// mergedSchemas makes one schema of the several that a connector lists, one for
// each step of its form.
func (c *compiler) mergedSchemas(source *document.Node) *document.Node {
	properties, required := document.Object(), &document.Node{Kind: document.List}
	named, needed := map[string]bool{}, map[string]bool{}
	for _, step := range c.Maps(source, "parameters") {
		for _, field := range c.Fields(step, "properties") {
			if !named[field.Key] {
				properties.Fields, named[field.Key] = append(properties.Fields, field), true
			}
		}
		for _, name := range c.List(step, "required") {
			if !needed[name.Text] {
				required.Items, needed[name.Text] = append(required.Items, name), true
			}
		}
	}
	merged := &document.Node{Kind: document.Map, Pos: source.Get("parameters").Pos}
	return merged.With("properties", properties).With("required", required)
}

// plainTool leaves the time limit to the host, unless the author set one.
func (c *compiler) plainTool(tool *graph.Tool, _ *scope) { tool.Timeout = c.timeout(tool.Source, 0) }

func (c *compiler) mcpTool(tool *graph.Tool, in *scope) {
	source := tool.Source
	tool.Remote = cmp.Or(c.Text(source, "mcp_tool_name"), tool.Name)
	switch id := c.Text(source, "mcp_id"); {
	case id != "":
		if tool.Server = c.findServer(source.Get("mcp_id"), in); tool.Server == nil {
			tool.Missing = "MCP server " + id + " is not configured"
			return
		}
	case source.Get("url") != nil:
		tool.Server = c.endpoint(source, "an MCP tool", defaultServerTimeout)
	case len(in.servers) == 1:
		tool.Server = in.servers[0]
	case len(in.servers) == 0 && in.outer != nil && len(in.outer.servers) == 1:
		tool.Server = in.outer.servers[0]
	default:
		if tool.Key != c.Node { // a node has been told already
			c.Warnf(source.Pos, "unknown-server", "an MCP tool needs mcp_id or url; calling it gives an Error: result")
		}
		tool.Missing = "MCP tool " + tool.Name + " has no server"
		return
	}
	tool.Timeout = c.timeout(source, tool.Server.Timeout)
}

func (c *compiler) customTool(tool *graph.Tool, _ *scope) {
	source := tool.Source
	tool.Server = c.endpoint(source, "a custom function", 120*time.Second)
	tool.Timeout = tool.Server.Timeout
	tool.ArgsAtRoot = c.Bool(source, "args_at_root", false)
	tool.Retries = c.Int(source, "max_retry", 0, 0, 5)
	tool.Method = cmp.Or(strings.ToUpper(c.Text(source, "method")), "POST")
	if methods := []string{"GET", "POST", "PUT", "PATCH", "DELETE"}; !slices.Contains(methods, tool.Method) {
		c.OneOf(source, "method", methods...)
	}
}

var templateInCode = regexp.MustCompile(`\{\{([A-Za-z_]\w*)\}\}`)

func (c *compiler) codeTool(tool *graph.Tool, _ *scope) {
	tool.Code = c.Required(tool.Source, "code", "a code node or tool")
	tool.Timeout = c.duration(tool.Source, "timeout_ms", 30*time.Second, time.Second, time.Minute)
	if length := utf8.RuneCountInString(tool.Code); length > maxCodeLength {
		c.Errorf(tool.Source.Get("code").Pos, "too-large", "the code has %d characters; the limit is %d", length, maxCodeLength)
	}
	if name := templateInCode.FindStringSubmatch(tool.Code); name != nil {
		c.Warnf(tool.Source.Get("code").Pos, "ignored", "%s is not filled in inside code; read dv.%s instead", name[0], name[1])
	}
}

func (c *compiler) extractTool(tool *graph.Tool, _ *scope) {
	texts := func(in *document.Node, key string) (list []string) {
		for _, item := range c.List(in, key) {
			list = append(list, item.String())
		}
		return list
	}
	for _, source := range c.Maps(tool.Source, "variables") {
		c.unknown(source, variableFields)
		description := c.Text(source, "description")
		if condition := c.Text(source, "conditional_prompt"); condition != "" {
			description += "\nGive it only if: " + condition
		}
		tool.Variables = append(tool.Variables, graph.Variable{
			Name:        variableName(c.Required(source, "name", "a variable")),
			Type:        cmp.Or(c.OneOf(source, "type", "string", "enum", "boolean", "number", "integer"), "string"),
			Description: template.New(description),
			Choices:     texts(source, "choices"),
			Examples:    texts(source, "examples"),
			Required:    c.Bool(source, "required", false),
		})
		if last := tool.Variables[len(tool.Variables)-1]; last.Type == "enum" && len(last.Choices) == 0 {
			c.Warnf(source.Pos, "missing-field", "enum %q has no choices, so it takes any text", last.Name)
			tool.Variables[len(tool.Variables)-1].Type = "string"
		}
	}
	if len(tool.Variables) == 0 {
		c.Warnf(tool.Source.Pos, "missing-field", "there are no variables to extract")
	}
}
