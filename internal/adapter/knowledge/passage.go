package knowledge

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// passageBytes is a few paragraphs: enough to answer a question, and little enough to be about one thing.
const passageBytes = 1000

// A passage is a piece of a file, under the headings that lead to it.
type passage struct{ file, title, text string }

func (p passage) String() string {
	return "[" + strings.TrimSuffix(p.file+": "+p.title, ": ") + "]\n" + p.text
}

var (
	heading    = regexp.MustCompile(`^(#{1,6})\s+(.*?)[\s#]*$`)
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// split cuts a file at its headings, and a long section between paragraphs.
func split(name, text string) (passages []passage) {
	var titles [6]string
	var section strings.Builder
	endSection := func() {
		title := strings.Join(slices.DeleteFunc(slices.Clone(titles[:]), func(title string) bool { return title == "" }), " › ")
		for _, piece := range pieces(section.String()) {
			passages = append(passages, passage{name, title, piece})
		}
		section.Reset()
	}
	fenced := false
	for line := range strings.Lines(lineBreaks.Replace(text)) {
		line = strings.TrimRight(line, " \t\n")
		fenced = fenced != strings.HasPrefix(line, "```")
		parts := heading.FindStringSubmatch(line)
		if parts == nil || fenced {
			section.WriteString(line + "\n")
			continue
		}
		endSection()
		level := len(parts[1]) - 1
		clear(titles[level:])
		titles[level] = parts[2]
	}
	endSection()
	return passages
}

func pieces(section string) (cut []string) {
	for rest := strings.TrimSpace(section); rest != ""; {
		end := pieceEnd(rest)
		cut = append(cut, strings.TrimSpace(rest[:end]))
		rest = strings.TrimSpace(rest[end:])
	}
	return cut
}

// pieceEnd finds the best break in the second half of a passage's room.
func pieceEnd(text string) int {
	if len(text) <= passageBytes {
		return len(text)
	}
	for _, gap := range []string{"\n\n", "\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[:passageBytes], gap); at > passageBytes/2 {
			return at + len(gap)
		}
	}
	end := passageBytes
	for end > passageBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
