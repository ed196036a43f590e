package behaviour

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() {
	nodeBehaviours[nodes.NodeTransfer] = nodeBehaviour{load: loadAction}
	toolBehaviours[nodes.ToolTransfer] = toolBehaviour{load: loadTransfer, address: checkNumber}
}

func loadTransfer(l *loader.Loader, tool *graph.Tool) {
	tool.Settings = settingsOf(tool, "transfer_option", "custom_sip_headers", "ignore_e164_validation")
	l.Pairs(tool.Source, "custom_sip_headers") // for the credentials among them
	destination := tool.Source.Get("transfer_destination")
	switch {
	case destination == nil && tool.Source.Get("number") != nil: // older exports
		tool.Arguments = fixedArguments("number", l.Text(tool.Source, "number"))
	case destination == nil:
		l.Errorf(tool.Source.Pos, "missing-field", "a transfer needs transfer_destination")
	case destination.Kind == document.List:
		l.Expect(destination, document.Map, "transfer_destination")
	case destination.Kind != document.Map:
		tool.Arguments = fixedArguments("number", destination.Text)
	case isInferred(l, tool, destination):
		tool.Parameters = askedArguments("number", "The phone number to transfer to, in E.164 form. "+l.Text(destination, "prompt"))
	default:
		tool.Arguments = fixedArguments("number", l.Text(destination, "number"), "extension", l.Text(destination, "extension"))
		if tool.Arguments.Root.Get("number") == nil {
			l.Warnf(destination.Pos, "missing-field", "transfer_destination has no number, so the transfer fails")
			tool.Missing = "the transfer has no number"
		}
	}
}

func isInferred(l *loader.Loader, tool *graph.Tool, destination *document.Node) bool {
	chooser := tool.Type.Fields.Get("transfer_destination").Parts.Get("type")
	onlyPrompt := destination.HasAny("prompt") && !destination.HasAny("type", "number")
	return l.OneOf(destination, chooser.Key, chooser.Choices...) == "inferred" || onlyPrompt
}

var (
	e164       = regexp.MustCompile(`^\+[1-9]\d{1,14}$`)
	separators = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", ".", "")
)

// checkNumber keeps a number that cannot be dialled away from the host.
func checkNumber(a Action, call *nodes.ToolCall) error {
	arguments, err := document.ParseJSON(call.Arguments)
	if err != nil {
		return err
	}
	number := arguments.Get("number")
	if number == nil || strings.HasPrefix(number.Text, "sip:") || a.Tool.Source.Get("ignore_e164_validation").String() == "true" {
		return nil
	}
	dialled := separators.Replace(number.Text)
	if !e164.MatchString(dialled) {
		return fmt.Errorf("%q is not a phone number in E.164 form, such as +14155550123", number.Text)
	}
	call.Arguments = arguments.With("number", document.Text(dialled)).JSON()
	return nil
}
