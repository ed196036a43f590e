package behaviour

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/nodes"
)

func init() {
	nodeBehaviours[nodes.NodePressDigit] = nodeBehaviour{load: loadPressDigitNode}
	toolBehaviours[nodes.ToolPressDigit] = toolBehaviour{load: loadPressDigit, address: checkKeys}
}

func loadPressDigitNode(l *loader.Loader, node *graph.Node) {
	line, _ := l.Line(node.Source)
	node.Instruction = cmp.Or(line, &graph.Line{})
	tool := toolOf(node)
	tool.Description = template.New("Press keys on the phone's keypad.")
	loadPressDigit(l, tool)
	node.Tools = []*graph.Tool{tool}
}

func loadPressDigit(_ *loader.Loader, tool *graph.Tool) {
	tool.Settings = settingsOf(tool, "delay_ms")
	tool.Parameters = askedArguments("digits", "The keys to press: 0 to 9, * and #.")
}

var keypad = regexp.MustCompile(`^[0-9*#]{1,64}$`)

func checkKeys(_ Action, call *nodes.ToolCall) error {
	arguments, err := document.ParseJSON(call.Arguments)
	if digits := arguments.Get("digits"); digits != nil && !keypad.MatchString(digits.Text) {
		return fmt.Errorf("%q is not on a keypad, which has 0 to 9, * and #", digits.Text)
	}
	return err
}
