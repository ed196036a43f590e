package schema

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// Matching returns a text that a pattern is likely to match.
func Matching(pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	return shortestMatch(parsed)
}

func shortestMatch(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for _, wanted := range "1aA" {
			for span := range slices.Chunk(re.Rune, 2) {
				if span[0] <= wanted && wanted <= span[1] {
					return string(wanted)
				}
			}
		}
		return string(re.Rune[max(len(re.Rune)-1, 0):])
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range re.Sub {
			text.WriteString(shortestMatch(part))
		}
		return text.String()
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return shortestMatch(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(shortestMatch(re.Sub[0]), re.Min)
	default:
		return ""
	}
}
