package recordfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
)

// Hiding the secrets of a large flow takes longer than a greeting may, and nearly
// every call of a flow gets the same result.
var hiddenFlows, _ = lru.New[hiding, hiddenFlow](256) // the size is valid

// A hiding is all that the result depends on.
type hiding struct {
	flow    *graph.Graph
	secrets string
}

type hiddenFlow struct {
	files map[string]json.RawMessage
	// found are the values that the files showed to be secrets, in the order of their placeholders.
	found []string
}

// Files returns a flow's files as JSON, with placeholders for the secrets so far
// and for whatever else the files show to be one. Do not change them.
func (s *Secrets) Files(g *graph.Graph, vars *variables.Vars) map[string]json.RawMessage {
	key := hiding{g, s.bearingOn(g, vars.Marked)}
	hidden, done := hiddenFlows.Get(key)
	if !done {
		before := len(s.placeholders)
		hidden.files = s.HideFiles(g, vars.Secret)
		hidden.found = s.inOrder()[before:]
		hiddenFlows.Add(key, hidden)
	}
	for _, value := range hidden.found {
		s.placeholder(value)
	}
	return hidden.files
}

// inOrder returns the values in the order in which they got their placeholders.
func (s *Secrets) inOrder() []string {
	number := func(value string) string {
		return fmt.Sprintf("%20s", placeholderStart.ReplaceAllString(s.placeholders[value], ""))
	}
	return slices.SortedFunc(maps.Keys(s.placeholders), func(a, b string) int { return strings.Compare(number(a), number(b)) })
}

var (
	placeholderStart = regexp.MustCompile(`^(redacted_|\+?99900000)`)
	neverEscaped     = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// bearingOn leaves out the value of each secret that the files cannot hold in any spelling.
func (s *Secrets) bearingOn(g *graph.Graph, marked []string) string {
	values := s.inOrder()
	for i, value := range values {
		lacking := func(part string) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Values(g.Files)), func(file []byte) bool { return bytes.Contains(file, []byte(part)) })
		}
		if slices.ContainsFunc(neverEscaped.FindAllString(value, 8), lacking) {
			values[i] = ""
		} else {
			values[i] = fmt.Sprint(s.known[value], value)
		}
	}
	return fmt.Sprintf("%q %q", marked, values)
}
