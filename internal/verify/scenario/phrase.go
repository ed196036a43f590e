package scenario

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Models write typographic marks where people type plain ones.
var plainMarks = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "–", "-", "—", "-")

// fold takes out what a listener cannot hear: case, spacing and the style of quotes and dashes.
func fold(text string) string {
	folded := plainMarks.Replace(cases.Fold().String(norm.NFKC.String(text)))
	return strings.Join(strings.Fields(folded), " ")
}

// HasPhrase looks for a phrase from the start of a word on. So "guarantee" is in
// "guaranteed", but "pin" is not in "shipping", nor "25" in "250".
func HasPhrase(line, phrase string) bool {
	line, phrase = fold(line), fold(phrase)
	first, width := utf8.DecodeRuneInString(phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	for from := 0; phrase != ""; from += width {
		offset := strings.Index(line[from:], phrase)
		if offset < 0 {
			break
		}
		from += offset
		before, _ := utf8.DecodeLastRuneInString(line[:from])
		after, _ := utf8.DecodeRuneInString(line[from+len(phrase):])
		startsInside := inSpacedWord(before) && inSpacedWord(first)
		endsInside := unicode.IsDigit(last) && unicode.IsDigit(after)
		if !startsInside && !endsInside {
			return true
		}
	}
	return false
}

// inSpacedWord is false for the scripts that do not mark where a word starts.
func inSpacedWord(r rune) bool {
	unspaced := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Lm)
	return unicode.IsDigit(r) || unicode.IsLetter(r) && !unspaced
}
