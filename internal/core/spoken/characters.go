package spoken

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

var signedDecimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// Digits says a number or a code one character at a time, and pauses where it was
// written in groups: "A-1042" is "A, 1 0 4 2". Signs that mean something, such as + and #, stay.
func Digits(value string) string {
	if signedDecimal.MatchString(strings.TrimSpace(value)) {
		// Here the minus and the point are part of the number.
		return oneByOne(value, separatesWords)
	}
	return oneByOne(value, separatesGroups)
}

// Spell says a text one capital letter at a time, and pauses between words. Punctuation
// stays, since an e-mail address or a name is another without it.
func Spell(value string) string {
	return oneByOne(value, separatesWords)
}

func separatesWords(r rune) bool {
	return unicode.IsSpace(r) || r == ','
}

func separatesGroups(r rune) bool {
	return separatesWords(r) || strings.ContainsRune("./\\_:;|·−", r) || unicode.In(r, unicode.Pd, unicode.Ps, unicode.Pe)
}

// oneByOne goes by grapheme, so that a mark stays on its letter.
func oneByOne(value string, isPause func(rune) bool) string {
	var said strings.Builder
	gap := ""
	state := -1
	rest := strings.ToValidUTF8(value, "")
	for rest != "" {
		var grapheme string
		grapheme, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		first, size := utf8.DecodeRuneInString(grapheme)
		switch {
		case isPause(first):
			gap = ", "
		case !unicode.In(first, unicode.Cc, unicode.Cf):
			if said.Len() > 0 {
				said.WriteString(gap)
			}
			// A lone "a" would be read as a word. Title case leaves Georgian alone; upper case does not.
			said.WriteRune(unicode.ToTitle(first))
			said.WriteString(grapheme[size:])
			gap = " "
		}
	}
	return said.String()
}
