package template

import (
	"strings"
	"unicode"
)

// StopSequence is what a prompt has the model write to say nothing, as on Retell.
const StopSequence = "NO_RESPONSE_NEEDED"

// BeforeStop returns the words before the stop sequence, and whether there was one.
// Quotes or brackets round it are no words.
func BeforeStop(text string) (words string, stopped bool) {
	words, _, stopped = strings.Cut(text, StopSequence)
	if !stopped {
		return text, false
	}
	return strings.TrimRightFunc(words, opensStop), true
}

// HoldBackStop splits text that is still arriving into what may be said now, and
// the rest, which may turn out to be the stop sequence.
func HoldBackStop(text string) (now, rest string) {
	start := len(text)
	for at := max(0, len(text)-len(StopSequence)); at < start; at++ {
		if strings.HasPrefix(StopSequence, text[at:]) {
			start = at
		}
	}
	now = strings.TrimRightFunc(text[:start], func(r rune) bool { return strings.ContainsRune(openers, r) })
	return now, text[len(now):]
}

const openers = "\"'`*_([{<“‘„«"

func opensStop(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(openers, r) }
