package sandbox

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"modernc.org/quickjs"

	"github.com/callflow/callflow/internal/adapter/sandbox/intl"
)

//go:embed intl.js
var intlScript string

// installIntl reads no locale's data: a script that formats nothing does not pay for it.
func installIntl(vm *quickjs.VM) error {
	err := vm.RegisterHostFunc("formatLocally", func(args []any) (any, error) {
		return intl.Answer(fmt.Sprint(args...))
	})
	if err != nil {
		return err
	}
	err = vm.RegisterHostFunc("localeOptionNames", func([]any) (any, error) {
		names, err := json.Marshal(intl.OptionNames())
		return string(names), err
	})
	if err != nil {
		return err
	}
	_, err = vm.Eval(intlScript, quickjs.EvalGlobal)
	return err
}
