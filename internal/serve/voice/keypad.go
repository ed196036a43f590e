package voice

import (
	"regexp"
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
)

// keyPresses is how Pipecat's DTMFAggregator words the caller's keys.
var keyPresses = regexp.MustCompile(`DTMF: ?([0-9A-D*#]+)(?:\s+|$)`)

// keysIn returns the keys of a turn, and whether it holds more than those.
func keysIn(words string) (keys string, more bool) {
	for _, match := range keyPresses.FindAllStringSubmatch(words, -1) {
		keys += match[1]
	}
	return keys, keyPresses.ReplaceAllString(words, "") != ""
}

// withoutKeys is the transcript of a call that is over, which need no longer match the client's.
func (t transcript) withoutKeys() transcript {
	masked := slices.Clone(t)
	for i, u := range masked {
		if u.user {
			masked[i].text = graph.WithoutDigits(u.text)
		}
	}
	return masked
}
