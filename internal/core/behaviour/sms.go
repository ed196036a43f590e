package behaviour

import (
	"cmp"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() {
	nodeBehaviours[nodes.NodeSMS] = nodeBehaviour{load: loadSMSNode}
	toolBehaviours[nodes.ToolSMS] = toolBehaviour{load: loadSMS}
}

// loadSMSNode takes its line as the message, so it says nothing.
func loadSMSNode(l *loader.Loader, node *graph.Node) {
	node.Action = toolOf(node)
	line, _ := l.Line(node.Source)
	if line == nil {
		l.Errorf(node.Source.Pos, "missing-field", "an sms node needs its message as say, prompt or instruction")
		return
	}
	setMessage(node.Action, line.Static, line.Text.Source(), l.Text(node.Source.Get("instruction"), "template"))
}

func loadSMS(l *loader.Loader, tool *graph.Tool) {
	content := l.Map(tool.Source, "sms_content")
	writer := tool.Type.Fields.Get("sms_content").Parts.Get("type")
	inferred := l.OneOf(content, writer.Key, writer.Choices...) == "inferred"
	onlyPrompt := content.HasAny("prompt") && !content.HasAny("type", "text", "content")
	text := cmp.Or(l.Text(content, "text"), l.Text(content, "content"), l.Text(content, "prompt"))
	setMessage(tool, !inferred && !onlyPrompt, text, l.Text(content, "template"))
}

func setMessage(tool *graph.Tool, static bool, text, hostTemplate string) {
	switch {
	case hostTemplate != "":
		tool.Arguments = fixedArguments("template", hostTemplate)
	case static:
		tool.Arguments = fixedArguments("text", text)
	default:
		tool.Parameters = askedArguments("text", "The text message to send. "+text)
	}
}
