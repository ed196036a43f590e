package behaviour

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/nodes"
)

var (
	e164       = regexp.MustCompile(`^\+[1-9]\d{1,14}$`)
	keys       = regexp.MustCompile(`^[0-9*#]{1,64}$`)
	separators = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", ".", "")
)

// addressTransfer keeps a number that cannot be dialled away from the host.
func addressTransfer(a Action, call *nodes.ToolCall) error {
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

func addressKeys(_ Action, call *nodes.ToolCall) error {
	arguments, err := document.ParseJSON(call.Arguments)
	if digits := arguments.Get("digits"); digits != nil && !keys.MatchString(digits.Text) {
		return fmt.Errorf("%q is not on a keypad, which has 0 to 9, * and #", digits.Text)
	}
	return err
}
