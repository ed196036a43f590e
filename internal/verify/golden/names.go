package golden

import (
	"regexp"
	"strings"
)

const quotedPattern = `"(?:[^"\\]|\\.)*"`

var (
	enteredName = regexp.MustCompile(`^(enter (?:` + quotedPattern + `|[^ "]+)) ` + quotedPattern)
	// The line that stands in for a prompt shows its variables, and these hold a node's name.
	standInName = regexp.MustCompile(`( (?:current|previous)_(?:node|agent_state)=)(?:` + quotedPattern + `|[^ \]]+)`)
)

// nameless returns a line without the display names that only label it. A name
// that the caller hears, or that a tool is sent, stays.
func nameless(line string) string {
	if strings.HasPrefix(line, "  agent: [") {
		return standInName.ReplaceAllString(line, "$1")
	}
	return enteredName.ReplaceAllString(line, "$1")
}

// withNamesOf returns a stored golden with the display names of a newer one. Both are tidy.
func withNamesOf(got, stored string) string {
	current := map[string][]string{}
	for line := range strings.Lines(got) {
		bare := nameless(line)
		current[bare] = append(current[bare], line)
	}
	var renamed strings.Builder
	for line := range strings.Lines(stored) {
		bare := nameless(line)
		if same := current[bare]; len(same) > 0 {
			line = same[0]
			current[bare] = same[1:]
		}
		renamed.WriteString(line)
	}
	return renamed.String()
}
