// Package align finds how much of the agent's text a caller heard, from a
// platform's account of it. The two differ: markup is gone, numbers are in words
// or words in numbers, and a transcriber has made mistakes.
package align

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWords is most of an hour of speech. Who has heard as many has heard everything.
const maxWords = 8192

// Heard returns the part of said that heard accounts for, which is a prefix of
// it, and the words of heard that go beyond its end. Newlines part the lines of
// said. A line of which no word can be recognised is not taken for heard on the
// strength of words left over from the line before.
func Heard(said, heard string) (prefix, beyond string) {
	if !HasWords(heard) {
		return "", ""
	}
	if strings.HasPrefix(said, heard) {
		return said[:finishWord(said, len(heard))], ""
	}
	saidWords, heardWords := split(said, 2*maxWords), split(heard, maxWords)
	if len(heardWords) >= maxWords {
		return said, ""
	}
	end, path := bestPath(saidWords, heardWords)
	if limit := lineEnd(said, saidWords, path.recognised); path.recognised > 0 && limit < end {
		return said[:finishWord(said, saidWords[limit-1].end)], ""
	}
	if len(saidWords) == 0 || end == len(saidWords) && path.used < len(heardWords) {
		return said, textFrom(heard, heardWords, path.used)
	}
	end = finishNumber(said, saidWords, heardWords, max(end, 1)) // something was heard, whatever it was
	last, lastHeard := saidWords[end-1], heardWords[len(heardWords)-1]
	cutShort := lastHeard.end == len(heard) && last.class == plain && last.text != lastHeard.text && strings.HasPrefix(last.text, lastHeard.text)
	if cutShort {
		return said[:last.start] + firstRunes(said[last.start:], utf8.RuneCountInString(lastHeard.text)), ""
	}
	return said[:finishWord(said, last.end)], ""
}

// HasWords reports whether text holds anything to say.
func HasWords(text string) bool { return len(split(text, 1)) > 0 }

// lineEnd returns how many words there are up to the end of the line that holds the last of the first count.
func lineEnd(text string, words []word, count int) int {
	for count > 0 && count < len(words) && !strings.Contains(text[words[count-1].start:words[count].start], "\n") {
		count++
	}
	return count
}

// finishWord moves an offset past the punctuation that clings to it, and past
// the rest of its line, or of the text, if nothing there needs saying.
func finishWord(text string, offset int) int {
	rest := text[offset:]
	if !HasWords(rest) {
		return len(text)
	}
	line, _, _ := strings.Cut(rest, "\n")
	if onlyCues(line) {
		return offset + len(line)
	}
	return offset + max(0, strings.IndexFunc(rest, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsSpace(r) || r == '<' || r == '['
	}))
}

func onlyCues(text string) bool {
	for _, w := range split(text, maxMarkupBytes) {
		if w.class != cue {
			return false
		}
	}
	return true
}

// textFrom returns text from its word with this index on.
func textFrom(text string, words []word, index int) string {
	switch index {
	case len(words):
		return ""
	case 0:
		return strings.TrimSpace(text)
	default:
		return strings.TrimSpace(text[words[index].start:])
	}
}

func firstRunes(text string, count int) string {
	for offset := range text {
		if count == 0 {
			return text[:offset]
		}
		count--
	}
	return text
}
