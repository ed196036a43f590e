package behaviour

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

const (
	maxResultLength = 15000 // characters
	// maxStoredBytes bounds the response variables of one result, which every save of the session carries.
	maxStoredBytes = 1 << 20
)

// Finish stores the response variables of a result. It returns the result as
// the transcript and the model get it, and the names that it set or dropped.
// A result that a later call's has overtaken changes no variable.
func (a Action) Finish(result nodes.ToolResult, overtaken bool) (content string, failed bool, changed []string) {
	values, size := a.read(result)
	if size > maxStoredBytes {
		values = make([]*variables.Value, len(values))
		result = nodes.ToolResult{IsError: true, Text: fmt.Sprintf(
			"the tool ran, but its response variables have %d bytes; the limit is %d MiB", size, maxStoredBytes>>20)}
	}
	failed = result.Failure != "" || result.IsError
	if overtaken {
		a.discard(values)
	} else {
		changed = a.store(values, failed)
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
func (a Action) discard(values []*variables.Value) {
	before := maps.Clone(a.Vars.Collected)
	for _, name := range a.store(values, false) {
		if value, had := before[name]; had {
			a.Vars.Collect(name, &value)
		} else {
			a.Vars.Collect(name, nil)
		}
	}
}

// read returns the value of each output, or nil where the result has none, and their size.
func (a Action) read(result nodes.ToolResult) (values []*variables.Value, size int) {
	values = make([]*variables.Value, len(a.Tool.Outputs))
	if result.Failure != "" || result.IsError || len(values) == 0 {
		return values, 0
	}
	readings := readingsOf(result, a.Tool.Remote != "")
	for i, output := range a.Tool.Outputs {
		if found := output.Path.FindFirst(readings); found != nil {
			values[i] = &variables.Value{Text: found.String(), Tool: a.Tool.Key}
			size += len(values[i].Text)
		}
	}
	return values, size
}

func (a Action) store(values []*variables.Value, failed bool) (changed []string) {
	for i, output := range a.Tool.Outputs {
		// An old result must never route a new call.
		old := a.Vars.Collected[output.Name]
		if values[i] != nil {
			a.Vars.Collect(output.Name, values[i])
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
