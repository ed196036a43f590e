package rewrite

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/callflow/callflow/internal/core/document"
)

const (
	yamlIndent = "  "
	// longestLine is the most that a new item may take up between braces.
	longestLine = 110
)

// space is what follows a colon or a comma: nothing, in minified JSON.
func (l *layout) space() string {
	if first := l.root.entries[0]; l.json && first.value.start == first.afterMark && l.oneLine(l.root) {
		return ""
	}
	return " "
}

// bracketedValue writes a value for the entry at the offset, inside braces or brackets.
func (l *layout) bracketedValue(value *document.Node, style yaml.Style, offset int, spread bool) string {
	if !l.json || !spread {
		return l.inline(value, style)
	}
	var out bytes.Buffer
	_ = json.Indent(&out, value.JSON(), l.indentAt(offset), l.indentAt(l.root.entries[0].start)) // a tree's JSON is valid
	return out.String()
}

func (l *layout) inline(value *document.Node, style yaml.Style) string {
	var parts []string
	for _, item := range value.Items {
		parts = append(parts, l.inline(item, 0))
	}
	for _, field := range value.Fields {
		parts = append(parts, l.key(field.Key)+":"+l.space()+l.inline(field.Value, 0))
	}
	switch joined := strings.Join(parts, ","+l.space()); value.Kind {
	case document.List:
		return "[" + joined + "]"
	case document.Map:
		return "{" + joined + "}"
	default:
		return l.scalar(value, style, true)
	}
}

// blockValue writes a YAML value in the style of old, which may be nil: the
// head goes on its key's line, and the body after that line.
func (l *layout) blockValue(value *document.Node, old *span, indent string) (head, body string) {
	if old == nil {
		old = &span{}
	}
	inner := indent + yamlIndent
	if old.blockText() && !l.oneLine(old) {
		inner = l.indentAt(l.skipSpace(l.lineEnd(old.start)))
	}
	switch {
	case value.Kind == document.String && (old.blockText() || strings.Contains(value.Text, "\n")) && fitsBlock(value.Text):
		return l.blockText(value.Text, old, inner)
	case value.Kind < document.List:
		return l.scalar(value, old.style, false), ""
	case size(value) == 0 || len(value.Fields) == 2 && value.Field("x") != nil && value.Field("y") != nil: // a position takes one line
		return l.inline(value, 0), ""
	}
	for _, item := range value.Items {
		body += "\n" + inner + l.blockItem(item, false, inner)
	}
	for _, field := range value.Fields {
		body += "\n" + inner + l.blockField(field, inner)
	}
	return "", body
}

func (l *layout) skipSpace(offset int) int {
	return len(l.text) - len(strings.TrimLeft(l.text[offset:], " \t\r\n"))
}

func (l *layout) blockField(field document.Field, indent string) string {
	head, body := l.blockValue(field.Value, nil, indent)
	return strings.TrimSuffix(l.scalar(document.Text(field.Key), 0, false)+": "+head, " ") + body
}

func (l *layout) blockItem(value *document.Node, bracketed bool, indent string) string {
	if short := l.inline(value, 0); bracketed && len(indent+short) <= longestLine {
		return "- " + short
	}
	head, body := l.blockValue(value, nil, indent)
	if head == "" {
		body = strings.TrimLeft(body, "\n ")
	}
	return "- " + head + body
}

var awkwardInBlock = regexp.MustCompile(`^\s|^$|\n[ \t]*\n$|\n[ \t]+$`)

func fitsBlock(text string) bool {
	return !awkwardInBlock.MatchString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) })
}

// blockText writes | text, or > text where the old value was folded and the new one can be.
func (l *layout) blockText(text string, old *span, indent string) (head, body string) {
	text, keepsBreak := strings.CutSuffix(text, "\n")
	head, lines := "|", strings.Split(text, "\n")
	if words := strings.Fields(text); old.style == yaml.FoldedStyle && strings.Join(words, " ") == text {
		head = ">"
		lines = refold(words, l.text[l.lineEnd(old.start):max(old.end, l.lineEnd(old.start))])
	}
	if !keepsBreak {
		head += "-"
	}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString("\n")
		if line != "" {
			out.WriteString(indent + line)
		}
	}
	if end := l.lineEnd(max(old.end, l.root.end)); keepsBreak && end == len(l.text) {
		out.WriteString("\n") // the file may end here, with no line break of its own
	}
	return head, out.String()
}

// refold breaks words into lines where the old text did, or else at its width.
func refold(words []string, old string) (lines []string) {
	width := 60
	breaks := map[[2]string]bool{}
	previous := ""
	for line := range strings.Lines(old) {
		if fields := strings.Fields(line); len(fields) > 0 {
			width = max(width, len(strings.TrimSpace(line))+10)
			breaks[[2]string{previous, fields[0]}] = true
			previous = fields[len(fields)-1]
		}
	}
	for i, word := range words {
		if last := len(lines) - 1; i == 0 || breaks[[2]string{words[i-1], word}] || len(lines[last])+len(word) >= width {
			lines = append(lines, word)
		} else {
			lines[last] += " " + word
		}
	}
	return lines
}

func (l *layout) key(key string) string {
	if l.json {
		return string(document.Text(key).JSON())
	}
	return document.YAMLKey(key)
}

// scalar keeps the old value's quotes where the new one allows.
func (l *layout) scalar(value *document.Node, style yaml.Style, bracketed bool) string {
	switch {
	case l.json || value.Kind != document.String:
		return string(value.JSON())
	case style == yaml.DoubleQuotedStyle:
		return document.DoubleQuoted(value.Text)
	case style == yaml.SingleQuotedStyle:
		return document.SingleQuoted(value.Text)
	default:
		return document.YAMLScalar(value, bracketed)
	}
}
