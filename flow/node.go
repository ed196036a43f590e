package flow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
)

// A nodeType is the fields that a type of node has and how they are read.
type nodeType struct {
	fields []string
	read   func(c *compiler, node *graph.Node, in *scope)
}

var nodeTypes map[graph.NodeType]nodeType

// The table is filled here because a component node reads nodes in its turn.
func init() {
	entry := func(read func(*compiler, *graph.Node, *scope), fields ...[]string) nodeType {
		return nodeType{slices.Concat(nodeFields, slices.Concat(fields...)), read}
	}
	nodeTypes = map[graph.NodeType]nodeType{
		graph.Conversation:   entry((*compiler).talkingNode, talkingFields),
		graph.Subagent:       entry((*compiler).talkingNode, talkingFields),
		graph.Branch:         entry((*compiler).silentNode),
		graph.Extract:        entry(actionNode(graph.ToolExtract), []string{"variables"}),
		graph.MCP:            entry(actionNode("mcp"), callFields, argumentFields, []string{"mcp_id", "mcp_tool_name", "timeout_ms"}),
		graph.Code:           entry(actionNode("code"), callFields, []string{"code", "timeout_ms"}),
		graph.Function:       entry((*compiler).functionNode, callFields, argumentFields, []string{"tool_id", "tool_type"}),
		graph.PressDigit:     entry((*compiler).pressDigitNode, []string{"delay_ms"}),
		graph.SMS:            entry((*compiler).smsNode, []string{"success_edge", "failed_edge"}),
		graph.Transfer:       entry(actionNode("transfer_call"), transferFields, []string{"edge"}),
		graph.AgentSwap:      entry(actionNode("agent_swap"), swapFields, []string{"edge"}),
		graph.BridgeTransfer: entry(actionNode("bridge_transfer")),
		graph.CancelTransfer: entry(actionNode("cancel_transfer")),
		graph.Component:      entry((*compiler).componentNode, []string{"component_id", "component_type"}),
		graph.End:            entry((*compiler).endNode),
	}
}

// editorNames are what Retell's editor calls some types, which people then write in files.
var editorNames = map[graph.NodeType]graph.NodeType{
	"logic_split": graph.Branch, "extract": graph.Extract, "extract_dynamic_variable": graph.Extract, "extract_variables": graph.Extract,
	"transfer": graph.Transfer, "call_transfer": graph.Transfer, "agent_transfer": graph.AgentSwap,
	"end_call": graph.End, "ending": graph.End, "send_sms": graph.SMS,
}

func (c *compiler) node(node *graph.Node, in *scope) {
	source := node.Source
	c.Node = node.ID
	clear(c.offered)
	node.Type = cmp.Or(graph.NodeType(c.Text(source, "type")), graph.Conversation)
	node.Name = cmp.Or(c.Text(source, "name"), node.ID)
	node.Model = c.modelChoice(source, c.model)
	node.Speech = c.speechOf(source, c.speech)
	if of, known := nodeTypes[node.Type]; known {
		c.unknownOnNode(node, of.fields)
		of.read(c, node, in)
	} else {
		c.unknownType(node)
	}
	c.edges(node, in)
	c.global(node)
	c.examples(node, in)
}

func (c *compiler) unknownType(node *graph.Node) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(nodeTypes)) {
		names = append(names, string(name))
	}
	hint := c.Hint(string(node.Type), names)
	if meant := editorNames[node.Type]; meant != "" {
		hint = c.Hint(string(meant), names)
	} else if hint == "" {
		hint = "; the types are " + strings.Join(names, ", ")
	}
	c.Errorf(node.Source.Get("type").Pos, "unknown-type", "unknown node type %q%s", node.Type, hint)
}

// line reads say, prompt or instruction. short tells the first two from the last.
func (c *compiler) line(source *document.Node) (line *graph.Line, short bool) {
	given := source.Filter(func(field document.Field) bool {
		return field.Value.Kind != document.Null && (field.Key == "say" || field.Key == "prompt" || field.Key == "instruction")
	}).Fields
	if len(given) == 0 {
		return nil, false
	}
	if len(given) > 1 && given[0].Key != given[1].Key {
		c.Errorf(given[1].Pos, "conflict", "give either %s or %s, not both", given[0].Key, given[1].Key)
	}
	if given[0].Key == "say" && strings.TrimSpace(given[0].Value.String()) == "" {
		c.Warnf(given[0].Pos, "no-instruction", "say is blank, so nothing is said")
	}
	if key := given[0].Key; key != "instruction" || given[0].Value.Kind == document.String {
		return &graph.Line{Static: key == "say", Text: c.template(source, key)}, key != "instruction"
	}
	instruction := c.Map(source, "instruction")
	static := c.OneOf(instruction, "type", "prompt", "static_text", "template") == "static_text"
	return &graph.Line{Static: static, Text: c.template(instruction, "text")}, false
}

// announcement is what an action node says as it starts. Retell's long form is
// spoken only with speak_during_execution, unless byDefault is set.
func (c *compiler) announcement(source *document.Node, byDefault bool) *graph.Line {
	line, short := c.line(source)
	if !c.Bool(source, "speak_during_execution", short || byDefault && line != nil && line.Text != nil) {
		return nil
	}
	return cmp.Or(line, &graph.Line{})
}

func (c *compiler) talkingNode(node *graph.Node, in *scope) {
	node.Talks = true
	if node.Instruction, _ = c.line(node.Source); node.Instruction == nil {
		c.Warnf(node.Source.Pos, "no-instruction", "there is no say, prompt or instruction, so the model has only the global prompt to go on")
		node.Instruction = &graph.Line{}
	}
	for _, id := range c.List(node.Source, "tool_ids") {
		if tool := c.findTool(id, in, "it is not offered"); tool.Type != graph.ToolMissing {
			c.offer(node, tool)
		}
	}
	for _, definition := range c.Maps(node.Source, "tools") {
		c.offer(node, c.tool(definition, in, node.ID))
	}
	if len(node.Tools) > 0 {
		node.Type = graph.Subagent
	}
	c.offer(node, c.knowledgeTool(node.Source, c.knowledge))
}

func (c *compiler) offer(node *graph.Node, tool *graph.Tool) {
	switch {
	case tool == nil:
	case c.offered[tool.Name]:
		c.Warnf(tool.Source.Pos, "duplicate-tool", "two tools here are named %q; only the first is offered", tool.Name)
	case len(node.Tools) == maxToolsOnNode:
		c.Errorf(node.Source.Pos, "too-large", "there are more than the limit of %d tools on one node", maxToolsOnNode)
	default:
		node.Tools, c.offered[tool.Name] = append(node.Tools, tool), true
	}
}

func (c *compiler) silentNode(node *graph.Node, _ *scope) {
	if _, short := c.line(node.Source); short {
		c.Warnf(node.Source.Pos, "ignored", "a %s node is silent; its say or prompt is ignored", node.Type)
	}
}

// actionNode reads a node that is a tool run at a fixed step.
func actionNode(toolType string) func(*compiler, *graph.Node, *scope) {
	return func(c *compiler, node *graph.Node, in *scope) {
		node.Action = &graph.Tool{Type: toolType, Name: toolType, Key: node.ID, Source: node.Source}
		if node.Type == graph.Code {
			node.Action.Name = node.ID
		}
		if node.Type == graph.MCP {
			node.Action.Name = c.Required(node.Source, "mcp_tool_name", "an mcp node")
			c.Required(node.Source, "mcp_id", "an mcp node")
		}
		toolTypes[toolType].read(c, node.Action, in)
		c.step(node)
	}
}

// step reads how a node calls its tool and what it keeps of the result.
func (c *compiler) step(node *graph.Node) {
	tool := node.Action
	tool.Announce = c.announcement(node.Source, false)
	source := only(node.Source, nodeTypes[node.Type].fields)
	tool.Background = !c.Bool(source, "wait_for_result", true)
	c.outputs(tool, source)
	c.parameters(tool, source)
	if source.Get("arguments") != nil {
		tool.Arguments = graph.NewJSON(cmp.Or(c.Map(source, "arguments"), document.Object()))
	}
}

func (c *compiler) functionNode(node *graph.Node, in *scope) {
	id := node.Source.Get("tool_id")
	if c.Text(node.Source, "tool_id") == "" {
		c.Errorf(node.Source.Pos, "missing-field", "a function node needs tool_id: define the function under the flow's tools, and give its tool_id here")
		c.line(node.Source) // for its own problems
		return
	}
	own := *c.findTool(id, in, "calling it gives an Error: result")
	node.Action = &own
	c.step(node)
}

func (c *compiler) pressDigitNode(node *graph.Node, in *scope) {
	line, _ := c.line(node.Source)
	node.Instruction = cmp.Or(line, &graph.Line{})
	tool := &graph.Tool{
		Type: "press_digit", Name: "press_digit", Key: node.ID, Source: node.Source,
		Description: template.New("Press keys on the phone's keypad."),
	}
	toolTypes[tool.Type].read(c, tool, in)
	node.Tools = []*graph.Tool{tool}
}

// smsNode takes its line as the message, so it says nothing.
func (c *compiler) smsNode(node *graph.Node, _ *scope) {
	node.Action = &graph.Tool{Type: "send_sms", Name: "send_sms", Key: node.ID, Source: node.Source}
	line, _ := c.line(node.Source)
	if line == nil {
		c.Errorf(node.Source.Pos, "missing-field", "an sms node needs its message as say, prompt or instruction")
		return
	}
	smsContent(node.Action, line.Static, line.Text.Source(), c.Text(node.Source.Get("instruction"), "template"))
}

// endNode speaks its long-form line without speak_during_execution too, except
// for a prompt inside a component, where Retell's editor leaves a goodbye.
func (c *compiler) endNode(node *graph.Node, _ *scope) {
	static := node.Source.Get("instruction").Get("type").String() == "static_text"
	node.Action = &graph.Tool{
		Type: graph.ToolEndCall, Name: graph.ToolEndCall, Key: node.ID, Source: node.Source,
		Announce: c.announcement(node.Source, static || node.Parent == nil),
	}
	if node.Parent != nil {
		node.Outward = fixedEdge(graph.EdgeOutward, node, node.Parent)
	}
}

func (c *compiler) global(node *graph.Node) {
	setting := c.Map(node.Source, "global_node_setting")
	if setting == nil || len(setting.Fields) == 0 {
		return
	}
	c.unknown(setting, globalFields)
	condition := c.template(setting, "condition")
	if condition == nil {
		c.Warnf(setting.Pos, "empty-condition", "global_node_setting has no condition, so the node is not global")
		return
	}
	global := &graph.Global{Jump: fixedEdge(graph.EdgeGlobal, nil, node), CoolDown: c.Int(setting, "cool_down", 0, 0, maxNodes)}
	global.Jump.Prompt, global.Jump.Source = condition, setting
	for i, source := range c.Maps(setting, "go_back_conditions") {
		if back := c.conditionalEdge(node, source, "back", i); back != nil {
			back.Kind = graph.EdgeBack
			global.Back = append(global.Back, back)
		}
	}
	for _, example := range c.Maps(setting, "positive_finetune_examples") {
		global.Examples = append(global.Examples, graph.Example{Transcript: c.transcript(example), Transition: true, To: node.ID})
	}
	for _, example := range c.Maps(setting, "negative_finetune_examples") {
		global.Examples = append(global.Examples, graph.Example{Transcript: c.transcript(example), Transition: true})
	}
	node.Global = global
	c.g.Globals = append(c.g.Globals, node)
}

func (c *compiler) examples(node *graph.Node, in *scope) {
	for _, example := range c.Maps(node.Source, "finetune_conversation_examples") {
		node.Examples = append(node.Examples, graph.Example{Transcript: c.transcript(example)})
	}
	for _, example := range c.Maps(node.Source, "finetune_transition_examples") {
		to := c.Text(example, "destination_node_id")
		if to != "" && in.nodes[to] == nil {
			c.Warnf(example.Get("destination_node_id").Pos, "ignored", "an example leads to %q, which does not exist, so it is left out", to)
			continue
		}
		if to != "" {
			to = in.qualify(to)
		}
		node.Examples = append(node.Examples, graph.Example{Transcript: c.transcript(example), Transition: true, To: to})
	}
}

func (c *compiler) transcript(example *document.Node) string {
	var lines []string
	for _, entry := range c.Maps(example, "transcript") {
		content := entry.Get("content").String()
		if name := entry.Get("name").String(); content == "" {
			content = name + " " + entry.Get("arguments").String()
		}
		lines = append(lines, entry.Get("role").String()+": "+content)
	}
	return strings.Join(lines, "\n")
}
