package utterance

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	speaker     = regexp.MustCompile(`(?i)^\W*(caller|customer|user|me)\W*:\**\s*`)
	thirdPerson = regexp.MustCompile(`(?i)^\W*(the )?(caller|customer|user) (is|has|had|was|does|did|gave|said|\w+ed|wants|asks|says|needs|gives|provides|confirms|requests|would)\b`)
	quotes      = []string{`""`, `''`, "“”", "„“", "«»", "``"}
)

// wordsIn takes the caller's line out of what models put round it: a heading, a speaker's name, quotation marks.
func wordsIn(reply string) string {
	for text := range strings.Lines(reply) {
		text = strings.Join(strings.FieldsFunc(text, isBlank), " ")
		if text == "" || strings.HasSuffix(text, ":") || strings.HasPrefix(text, "```") {
			continue
		}
		letters := []rune(speaker.ReplaceAllString(text, ""))
		if last := len(letters) - 1; last > 0 && slices.Contains(quotes, string([]rune{letters[0], letters[last]})) {
			letters = letters[1:last]
		}
		return strings.TrimSpace(string(letters))
	}
	return ""
}

// isBlank also takes what would steer a terminal for a space.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}

func describesCaller(words string) bool { return thirdPerson.MatchString(words) }

// tokens returns the words of a text in lower case. In scripts without spaces, each character is one.
func tokens(text string) []string { return token.FindAllString(strings.ToLower(text), -1) }

var token = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\p{Han}\p{Hiragana}\p{Katakana}\p{P}\p{S}\p{Z}\p{C}]+`)

// Echoes reports whether words give a condition away by quoting it. A short
// one, such as "yes" or "billing question", is also what people say, so it
// counts only where it is all of the words, and for one word only in brackets.
func Echoes(words, condition string) bool {
	const short, longRun = 2, 7
	said, wanted := tokens(words), tokens(condition)
	if len(wanted) <= short {
		bracketed := strings.HasPrefix(words, "(") || strings.HasPrefix(words, "[")
		return len(wanted) > 0 && slices.Equal(said, wanted) && (len(wanted) == short || bracketed)
	}
	run := min(len(wanted), longRun)
	text := " " + strings.Join(said, " ") + " "
	for i := range len(wanted) - run + 1 {
		if strings.Contains(text, " "+strings.Join(wanted[i:i+run], " ")+" ") {
			return true
		}
	}
	return false
}
