package behaviour

import (
	"cmp"
	"maps"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

const maxResultLength = 15000 // characters

// Finish stores the response variables of a result. It returns the result as
// the transcript and the model get it, and the names that it set or dropped.
// A result that a later call's has overtaken changes no variable.
func (a Action) Finish(result nodes.ToolResult, overtaken bool) (content string, failed bool, changed []string) {
	failed = result.Failure != "" || result.IsError
	if overtaken {
		a.discard(result)
	} else {
		changed = a.store(result, failed)
	}
	// Masking comes after the variables, which may be new secrets, and before
	// the cut, which could leave half of one.
	prefix, text := "", cmp.Or(result.Text, string(result.Structured))
	switch {
	case result.Failure != "":
		prefix, text = "Error: "+toolBehaviours[a.Tool.Kind()].failure, result.Failure
	case result.IsError:
		prefix = "Error: "
	}
	return prefix + cut(a.Vars.Redact(strings.ToValidUTF8(text, "\uFFFD"))), failed, changed
}

// Outputs returns the names of the variables that a result can change.
func (a Action) Outputs() (names []string) {
	for _, output := range a.Tool.Outputs {
		names = append(names, output.Name)
	}
	if a.Tool.StatusVariable != "" {
		names = append(names, a.Tool.StatusVariable)
	}
	return names
}

// Forget drops the variables that the tool's own earlier results stored, and returns their names.
func (a Action) Forget() (dropped []string) {
	for _, name := range a.Outputs() {
		if a.Vars.Collected[name].Tool == a.Tool.Key {
			a.Vars.Collect(name, nil)
			dropped = append(dropped, name)
		}
	}
	return dropped
}

// discard stores a result and takes it back, which leaves its secrets masked.
func (a Action) discard(result nodes.ToolResult) {
	before := maps.Clone(a.Vars.Collected)
	for _, name := range a.store(result, false) {
		if value, had := before[name]; had {
			a.Vars.Collect(name, &value)
		} else {
			a.Vars.Collect(name, nil)
		}
	}
}

func (a Action) store(result nodes.ToolResult, failed bool) (changed []string) {
	var readings []*document.Node
	if !failed && len(a.Tool.Outputs) > 0 {
		readings = readingsOf(result, a.Tool.Remote != "")
	}
	for _, output := range a.Tool.Outputs {
		// An old result must never route a new call.
		old := a.Vars.Collected[output.Name]
		if found := output.Path.FindFirst(readings); found != nil {
			a.Vars.Collect(output.Name, &variables.Value{Text: found.String(), Tool: a.Tool.Key})
		} else if old.Tool == a.Tool.Key || failed && old.Tool != "" {
			a.Vars.Collect(output.Name, nil)
		} else {
			continue
		}
		changed = append(changed, output.Name)
	}
	if name := a.Tool.StatusVariable; name != "" {
		status := "success"
		if failed {
			status = "failure"
		}
		a.Vars.Collect(name, &variables.Value{Text: status, Tool: a.Tool.Key})
		changed = append(changed, name)
	}
	return changed
}

func cut(text string) string {
	count := 0
	for offset := range text {
		if count == maxResultLength {
			return strings.Clone(text[:offset])
		}
		count++
	}
	return text
}
