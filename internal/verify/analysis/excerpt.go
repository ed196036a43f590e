package analysis

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/variables"
)

const excerptWidth = 100

var (
	settingName = regexp.MustCompile(`([\w-]+)["']?\s*[:=]`)
	// A user in a URL, an authentication scheme, or a run of characters too long for a word.
	credentialShape = regexp.MustCompile(`://[^/\s]*@|(?i:bearer|basic) |[A-Za-z0-9+=]{24}`)
)

// A Source is the lines of a file.
type Source []string

// NewSource splits a file into lines. A file that is not text has none.
func NewSource(data []byte) Source {
	text, err := document.Decode(data)
	if err != nil {
		return nil
	}
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
}

// Excerpt returns a line with a caret under the column, or "" for a line that
// may hold a credential. It goes by the text, since the file may not have loaded.
func (s Source) Excerpt(line, column int) string {
	if line < 1 || line > len(s) || s.mayHoldCredential(line-1) {
		return ""
	}
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s[line-1]))
	at := min(max(column-1, 0), len(runes))
	from := max(0, min(at-excerptWidth/2, len(runes)-excerptWidth))
	shown := string(runes[from:min(len(runes), from+excerptWidth)])
	if strings.TrimSpace(shown) == "" {
		return ""
	}
	return "    " + shown + "\n    " + strings.Repeat(" ", at-from) + "^\n"
}

// mayHoldCredential also reads the key that the line is nested under, whose value it may be.
func (s Source) mayHoldCredential(index int) bool {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	text := s[index]
	for _, above := range slices.Backward(s[:index]) {
		if strings.TrimSpace(above) != "" && depth(above) < depth(s[index]) {
			text += "\n" + above
			break
		}
	}
	return credentialShape.MatchString(s[index]) ||
		slices.ContainsFunc(settingName.FindAllStringSubmatch(text, -1), func(match []string) bool { return variables.Authenticates(match[1]) })
}
