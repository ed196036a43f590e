package spoken

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type listStyle struct {
	and, or joints
	// adapt changes the last joint to suit the item after it.
	adapt func(joint, next string) string
}

// joints go between the two items of a pair, and in the middle and at the end of a longer list.
type joints struct{ pair, middle, end string }

// listStyles has CLDR's conjunctions, which golang.org/x/text and the other libraries in use lack.
var listStyles = map[string]listStyle{
	"af":       {and: word("en"), or: word("of")},
	"ar":       {and: joined(" و", " و"), or: joined(" أو ", " أو ")},
	"az":       {and: word("və"), or: word("yaxud")},
	"bg":       {and: word("и"), or: word("или")},
	"bs":       {and: word("i"), or: word("ili")},
	"ca":       {and: word("i"), or: word("o")},
	"cs":       {and: word("a"), or: word("nebo")},
	"cy":       {and: word("a"), or: word("neu"), adapt: adaptWelsh},
	"da":       {and: word("og"), or: word("eller")},
	"de":       {and: word("und"), or: word("oder")},
	"el":       {and: word("και"), or: word("ή")},
	"en":       {and: wordAfterComma("and"), or: wordAfterComma("or")},
	"en-001":   {and: word("and"), or: word("or")},
	"es":       {and: word("y"), or: word("o"), adapt: adaptSpanish},
	"fa":       {and: joined("، ", " و "), or: joined("، ", " یا ")},
	"fi":       {and: word("ja"), or: word("tai")},
	"fil":      {and: word("at"), or: word("o")},
	"fr":       {and: word("et"), or: word("ou")},
	"gl":       {and: word("e"), or: word("ou")},
	"he":       {and: joined(", ", " ו"), or: joined(", ", " או "), adapt: adaptHebrew},
	"hi":       {and: word("और"), or: word("या")},
	"hr":       {and: word("i"), or: word("ili")},
	"hu":       {and: word("és"), or: word("vagy")},
	"hy":       {and: word("և"), or: word("կամ")},
	"id":       {and: wordAfterComma("dan"), or: wordAfterComma("atau")},
	"is":       {and: word("og"), or: word("eða")},
	"it":       {and: word("e"), or: word("o")},
	"ja":       {and: joints{pair: "と", middle: "、", end: "、"}, or: joints{pair: "または", middle: "、", end: "、または"}},
	"kk":       {and: word("және"), or: word("не")},
	"kn":       {and: word("ಮತ್ತು"), or: word("ಅಥವಾ")},
	"ko":       {and: word("및"), or: word("또는")},
	"lt":       {and: word("ir"), or: word("ar")},
	"lv":       {and: word("un"), or: word("vai")},
	"mk":       {and: word("и"), or: word("или")},
	"mr":       {and: word("आणि"), or: word("किंवा")},
	"ms":       {and: word("dan"), or: word("atau")},
	"ne":       {and: word("र"), or: word("वा")},
	"nl":       {and: word("en"), or: word("of")},
	"no":       {and: word("og"), or: word("eller")},
	"pl":       {and: word("i"), or: word("lub")},
	"pt":       {and: word("e"), or: word("ou")},
	"ro":       {and: word("și"), or: word("sau")},
	"ru":       {and: word("и"), or: word("или")},
	"sk":       {and: word("a"), or: word("alebo")},
	"sl":       {and: word("in"), or: word("ali")},
	"sr":       {and: word("и"), or: word("или")},
	"sr-Latn":  {and: word("i"), or: word("ili")},
	"sv":       {and: word("och"), or: word("eller")},
	"sw":       {and: word("na"), or: word("au")},
	"ta":       {and: word("மற்றும்"), or: word("அல்லது")},
	"th":       {and: joined(" ", " และ"), or: joined(" ", " หรือ")},
	"tr":       {and: word("ve"), or: word("veya")},
	"uk":       {and: word("і"), or: word("або")},
	"ur":       {and: joined("، ", " اور "), or: joined("، ", " یا ")},
	"vi":       {and: word("và"), or: word("hoặc")},
	"yue":      {and: joined("、", "同"), or: joined("、", "或")},
	"yue-Hans": {and: joined("、", "同"), or: joined("、", "或")},
	"zh":       {and: joined("、", "和"), or: joined("、", "或")},
	"zh-Hant":  {and: joined("、", "和"), or: joined("、", "或")},
}

func joined(middle, end string) joints {
	return joints{pair: end, middle: middle, end: end}
}

func word(conjunction string) joints {
	return joined(", ", " "+conjunction+" ")
}

func wordAfterComma(conjunction string) joints {
	serial := word(conjunction)
	serial.end = "," + serial.end
	return serial
}

var (
	// Before another vowel the i is a glide, and y stays: "agua y hielo".
	spanishSoundI = regexp.MustCompile(`(?i)^h?(?:í|i(?:$|[^aeoáéó]))`)
	// Numbers count as they are said: ocho, once, once mil.
	spanishSoundO = regexp.MustCompile(`(?i)^(?:h?[oó]|8|11(?:\d{3})*(?:$|\D))`)
	welshVowel    = regexp.MustCompile(`(?i)^[aeiouwyâêîôûŵŷ]`)
)

func adaptSpanish(joint, next string) string {
	switch {
	case joint == " y " && spanishSoundI.MatchString(next):
		return " e "
	case joint == " o " && spanishSoundO.MatchString(next):
		return " u "
	}
	return joint
}

func adaptWelsh(joint, next string) string {
	if joint == " a " && welshVowel.MatchString(next) {
		return " ac "
	}
	return joint
}

// adaptHebrew puts a hyphen between the prefix for "and" and a number or a foreign word.
func adaptHebrew(joint, next string) string {
	first, _ := utf8.DecodeRuneInString(next)
	if strings.HasSuffix(joint, " ") || unicode.Is(unicode.Hebrew, first) {
		return joint
	}
	return joint + "-"
}
