package document

import (
	"bytes"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

var (
	yamlMessage  = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAlias = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	// A template that YAML takes for a map: one that starts a longer value, or
	// one inside an unquoted value between braces or brackets.
	unquotedTemplate = regexp.MustCompile(`^[^"'#]*?(?::|^\s*-)\s+(\{\{)[^{}]*\}\}\s*(?:[^\s,}\]#]|,[^:]*$)|^[^"'#]*?[:-]\s+[{\[][^"'#]*?[^\s:,{\[]\s*(\{\{)`)
	// A no-break space where YAML needs a plain one: in the indentation, or after a dash or a key.
	structuralNoBreakSpace = regexp.MustCompile(`^[ -]*(?:[\w-]+:)?\x{a0}`)
)

// yamlFault places a parser's error, and says how to mend the common ones.
func yamlFault(text []byte, err error) error {
	pos, message := Pos{1, 1}, err.Error()
	if parts := yamlMessage.FindStringSubmatch(message); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		pos.Line = max(line, 1)
		message = parts[2]
	}
	lines := strings.Split(string(text), "\n")
	pos.Line = min(pos.Line, len(lines))
	switch alias := unknownAlias.FindStringSubmatch(message); {
	case alias != nil:
		pos = newCursor(text).moveTo(bytes.Index(text, []byte("*"+alias[1])))
		message += "; quote text that starts with *"
	case strings.Contains(message, "max depth"):
		return tooDeep(pos)
	case strings.Contains(message, "mapping values are not allowed"):
		message += `; check the indentation, and quote text that holds ": "`
	case strings.HasPrefix(strings.TrimLeft(lines[pos.Line-1], " "), "\t"):
		message += "; indent with spaces, not tabs"
	case strings.Contains(message, "cannot start any token") || strings.Contains(message, "alphabetic or numeric"):
		message += "; quote text that starts with !, @, %, &, * or a backtick"
	case strings.Contains(message, "did not find expected"):
		// The parser names only the start of the enclosing block.
		if len(text) <= longestSearched {
			pos.Line = firstBadLine(lines, pos.Line, err)
		}
		if match := unquotedTemplate.FindStringSubmatchIndex(lines[pos.Line-1]); match != nil {
			pos.Column = utf8.RuneCountInString(lines[pos.Line-1][:max(match[2], match[4])]) + 1
			return &SyntaxError{pos, "syntax", `YAML reads {{ as the start of a map; quote this value, as in "{{name}}, hello"`}
		}
		message += "; check the indentation and the closing brackets, and quote any value that holds quotes or brackets"
	}
	// The parser may complain of the line before or after one.
	for i := max(pos.Line-2, 0); i < min(pos.Line+1, len(lines)); i++ {
		if upTo := structuralNoBreakSpace.FindString(lines[i]); upTo != "" {
			return &SyntaxError{Pos{i + 1, utf8.RuneCountInString(upTo)}, "syntax", "invalid YAML: this is a no-break space; replace it with a plain one"}
		}
	}
	line := lines[pos.Line-1]
	pos.Column = max(pos.Column, len(line)-len(strings.TrimLeft(line, " "))+1)
	return &SyntaxError{pos, "syntax", "invalid YAML: " + message}
}

// longestSearched bounds the files that are parsed again to find a fault's line.
const longestSearched = 1 << 20

// firstBadLine returns the first line, from start on, at which a cut copy of
// the file has the same fault as the whole.
func firstBadLine(lines []string, start int, fault error) int {
	return start + sort.Search(len(lines)-start, func(i int) bool {
		err := yaml.Unmarshal([]byte(strings.Join(lines[:start+i], "\n")+"\n"), new(yaml.Node))
		return err != nil && err.Error() == fault.Error()
	})
}
