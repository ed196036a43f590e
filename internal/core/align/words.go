package align

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type class uint8

const (
	plain class = iota
	// numeral is a digit in writing, which speech may put in any words, in any language.
	numeral
	// spelled is a digit of a number in words: "twelve" is two of them.
	spelled
	// padding is what a number may have in one form and lack in another: a zero, "hundred", "dollars".
	padding
	// cue is a word in square brackets, which a synthesiser may act on and not say.
	cue
)

// A word is the unit of alignment. In a number, and in a script without spaces, each character is one.
type word struct {
	text       string // folded
	class      class
	start, end int
}

func (w word) isDigit() bool  { return w.class == numeral || w.class == spelled }
func (w word) inNumber() bool { return w.isDigit() || w.class == padding }

// markup matches what is never spoken: a tag, one that was cut off, a link's address or an entity.
var markup = regexp.MustCompile(`^(?:</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?(?:>|$)|\]\([^()\s]*\)|&#?\w+;)`)

// maxMarkupBytes keeps the search for the end of a tag short.
const maxMarkupBytes = 512

// markupAt returns the length of the markup that text starts with.
func markupAt(text string) int {
	if !strings.ContainsRune("<]&", rune(text[0])) {
		return 0
	}
	length := len(markup.FindString(text[:min(len(text), maxMarkupBytes)]))
	if length == maxMarkupBytes {
		return 0
	}
	return length
}

// split returns the words of text, and stops once it has as many as limit.
func split(text string, limit int) []word {
	var words []word
	cueEnd := 0
	for at := 0; at < len(text) && len(words) < limit; {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch skip := markupAt(text[at:]); {
		case skip > 0:
			size = skip
		case r == '[':
			cueEnd = at + strings.IndexByte(text[at:min(len(text), at+maxMarkupBytes)], ']')
		case unicode.IsDigit(r):
			words = appendDigit(words, word{digitOf(r), numeral, at, at + size})
		case unicode.IsLetter(r):
			size = wordLength(text[at:])
			next := word{strings.Map(fold, text[at:at+size]), plain, at, at + size}
			if at < cueEnd {
				next.class = cue
			}
			words = appendWord(words, next)
		}
		at += size
	}
	return words
}

var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan}

func isUnspaced(r rune) bool { return r >= utf8.RuneSelf && unicode.In(r, unspaced...) }

// wordLength measures the word that text starts with.
func wordLength(text string) int {
	first, _ := utf8.DecodeRuneInString(text)
	for offset, r := range text {
		if offset > 0 && !unicode.IsMark(r) && (!unicode.IsLetter(r) || isUnspaced(first) || isUnspaced(r)) {
			return offset
		}
	}
	return len(text)
}

// fold removes case, and the difference between the two kana.
func fold(r rune) rune {
	if r >= 'ァ' && r <= 'ヶ' {
		return r - 'ァ' + 'ぁ'
	}
	return unicode.ToLower(r)
}

// digitOf relies on Unicode's digits coming in runs from zero to nine.
func digitOf(r rune) string {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return string('0' + (r-zero)%10)
}

func endsInNumber(words []word) bool { return len(words) > 0 && words[len(words)-1].inNumber() }

func appendDigit(words []word, digit word) []word {
	if digit.text == "0" && endsInNumber(words) {
		digit.class = padding
	}
	return append(words, digit)
}

func appendWord(words []word, next word) []word {
	digits := numberWords[next.text]
	if next.class == cue || digits == "" {
		if paddingWords[next.text] && endsInNumber(words) {
			next.class = padding
		}
		return append(words, next)
	}
	for _, digit := range digits {
		words = appendDigit(words, word{string(digit), spelled, next.start, next.end})
	}
	return words
}
