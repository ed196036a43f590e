package rewrite

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/callflow/callflow/internal/core/document"
)

// A layout knows where each value of a file starts and ends.
type layout struct {
	text    string
	json    bool
	newline string
	root    *span

	lineStarts []int
	// The last position looked up: they rise, so a long line is walked once.
	pos    document.Pos
	offset int
}

// A span is the text of one value.
type span struct {
	kind       yaml.Kind
	style      yaml.Style
	pos        document.Pos
	start, end int
	// tag is the length of a tag such as "!!str " just before start.
	tag     int
	entries []entry
}

// An entry is a key and its value, or an item of a list.
type entry struct {
	key string
	// start is at the key or the dash, and afterMark just past the colon or the dash.
	start, afterMark int
	value            *span
}

func (s *span) bracketed() bool { return s.style&yaml.FlowStyle != 0 }

func (s *span) blockText() bool { return s.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (s *span) eachScalar(visit func(*span)) {
	if s.kind == yaml.ScalarNode {
		visit(s)
	}
	for _, e := range s.entries {
		e.value.eachScalar(visit)
	}
}

var (
	jsonBreak = regexp.MustCompile(`\n`)
	yamlBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

	blank        = regexp.MustCompile(`^(?:\s|#[^\r\n]*)*`)
	beforeCloser = regexp.MustCompile(`^(?:[\s,:]|#[^\r\n]*)*`)
	anchorOrTag  = regexp.MustCompile(`^(?:[&!][^\s,\[\]{}]*(?:\s|#[^\r\n]*)*)*`)
	lastTag      = regexp.MustCompile(`!\S* +$`)
	blockHeader  = regexp.MustCompile(`^[|>][-+0-9]*`)
)

func newLayout(text string, root *document.Node) (*layout, error) {
	l := &layout{text: text, json: json.Valid([]byte(text)), newline: "\n", lineStarts: []int{0}}
	if first := strings.IndexAny(text, "\r\n"); first >= 0 {
		l.newline = yamlBreak.FindString(text[first:])
	}
	breaks := yamlBreak
	if l.json {
		breaks = jsonBreak
	}
	for _, match := range breaks.FindAllStringIndex(text, -1) {
		l.lineStarts = append(l.lineStarts, match[1])
	}
	if l.json {
		l.root = l.measure(outline(root), 0, -1)
		return l, nil
	}
	top, err := document.YAMLSyntax([]byte(text))
	if err != nil {
		return nil, err
	}
	l.root = l.measure(top, 0, -1)
	return l, nil
}

// outline describes JSON as the YAML parser would, which refuses some valid JSON.
func outline(node *document.Node) *yaml.Node {
	out := &yaml.Node{Kind: yaml.ScalarNode, Value: node.Text, Line: node.Pos.Line, Column: node.Pos.Column}
	switch node.Kind {
	case document.String:
		out.Style = yaml.DoubleQuotedStyle
	case document.List:
		out.Kind, out.Style = yaml.SequenceNode, yaml.FlowStyle
	case document.Map:
		out.Kind, out.Style = yaml.MappingNode, yaml.FlowStyle
	default:
	}
	for _, item := range node.Items {
		out.Content = append(out.Content, outline(item))
	}
	for _, field := range node.Fields {
		out.Content = append(out.Content, outline(&document.Node{Kind: document.String, Text: field.Key, Pos: field.Pos}), outline(field.Value))
	}
	return out
}

func (l *layout) offsetOf(node *yaml.Node) int {
	if node.Line != l.pos.Line || node.Column < l.pos.Column {
		l.pos = document.Pos{Line: node.Line, Column: 1}
		l.offset = l.lineStarts[min(node.Line, len(l.lineStarts))-1]
	}
	for ; l.pos.Column < node.Column; l.pos.Column++ {
		_, width := utf8.DecodeRuneInString(l.text[l.offset:])
		l.offset += width
	}
	return l.offset
}

func (l *layout) skip(pattern *regexp.Regexp, offset int) int {
	return offset + len(pattern.FindString(l.text[offset:]))
}

// past steps over the mark that comes next, if it does.
func (l *layout) past(mark string, offset int) int {
	if strings.HasPrefix(l.text[offset:], mark) { // as is usual, and far cheaper than the pattern
		return offset + len(mark)
	}
	if at := l.skip(blank, offset); strings.HasPrefix(l.text[at:], mark) {
		return at + len(mark)
	}
	return offset
}

// measure finds a value that follows the offset after, in a block with the given indent.
func (l *layout) measure(node *yaml.Node, after, indent int) *span {
	s := &span{kind: node.Kind, style: node.Style &^ yaml.TaggedStyle, pos: document.Pos{Line: node.Line, Column: node.Column}, start: after, end: after}
	if node.Kind == yaml.ScalarNode && s.style == 0 && node.Value == "" {
		return s
	}
	s.start = l.offsetOf(node)
	if !l.json {
		s.start = l.skip(anchorOrTag, s.start)
		s.tag = len(lastTag.FindString(l.text[l.offsetOf(node):s.start]))
	}
	switch {
	case node.Kind == yaml.AliasNode:
		s.end = s.start + len("*") + len(node.Value)
	case node.Kind != yaml.ScalarNode:
		l.measureEntries(s, node)
	case s.blockText():
		s.end = l.blockEnd(s.start, indent)
	case s.style != 0:
		s.end = l.quoteEnd(s.start)
	default:
		s.end = s.start
		for word := range strings.FieldsSeq(node.Value) { // plain text may be folded over lines
			s.end += max(0, strings.Index(l.text[s.end:], word)) + len(word)
		}
	}
	s.end = min(s.end, len(l.text))
	return s
}

func (l *layout) measureEntries(s *span, node *yaml.Node) {
	s.end = s.start
	indent := l.column(s.start)
	for i := 0; i < len(node.Content); i++ {
		var e entry
		switch {
		case node.Kind == yaml.MappingNode:
			key := l.measure(node.Content[i], s.end, indent)
			e = entry{key: node.Content[i].Value, start: key.start, afterMark: l.past(":", key.end)}
			i++
		case s.bracketed():
			start := l.offsetOf(node.Content[i])
			e = entry{key: strconv.Itoa(i), start: start, afterMark: start}
		default:
			e = entry{key: strconv.Itoa(i), start: l.skip(blank, s.end), afterMark: l.past("-", s.end)}
		}
		e.value = l.measure(node.Content[i], e.afterMark, indent)
		s.entries = append(s.entries, e)
		s.end = e.value.end
	}
	if s.bracketed() && strings.IndexAny(l.text[s.start:], "[{") == 0 {
		s.end = l.skip(beforeCloser, max(s.end, s.start+1)) + 1
	}
}

func (l *layout) quoteEnd(start int) int {
	quote := l.text[start]
	for i := start + 1; i < len(l.text); i++ {
		switch {
		case quote == '"' && l.text[i] == '\\', quote == '\'' && strings.HasPrefix(l.text[i:], "''"):
			i++
		case l.text[i] == quote:
			return i + 1
		}
	}
	return len(l.text)
}

// blockEnd returns the end of the last line of | or > text.
func (l *layout) blockEnd(header, indent int) int {
	end, least := l.skip(blockHeader, header), indent+1
	explicit := strings.ContainsAny(l.text[header:end], "123456789")
	for start, first := l.nextLine(end), true; start < len(l.text); start = l.nextLine(start) {
		if strings.TrimSpace(l.text[start:l.lineEnd(start)]) == "" {
			continue
		}
		depth := len(l.indentAt(start))
		if depth < least {
			break
		}
		if first && !explicit {
			least = depth
		}
		end, first = l.lineEnd(start), false
	}
	return end
}

func (l *layout) lineStart(offset int) int { return strings.LastIndexAny(l.text[:offset], "\r\n") + 1 }

func (l *layout) lineEnd(offset int) int {
	if length := strings.IndexAny(l.text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(l.text)
}

func (l *layout) nextLine(offset int) int {
	end := l.lineEnd(offset)
	return end + len(yamlBreak.FindString(l.text[end:]))
}

func (l *layout) column(offset int) int {
	if l.json {
		return 0 // of no use there, and slow on a file that is one line
	}
	return offset - l.lineStart(offset)
}

// indentAt returns the white space that the offset's line starts with.
func (l *layout) indentAt(offset int) string {
	line := l.text[l.lineStart(offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (l *layout) startsLine(offset int) bool {
	return l.lineStart(offset)+len(l.indentAt(offset)) == offset
}

// endsLine reports whether only a comment follows the offset on its line.
func (l *layout) endsLine(offset int) bool { return l.skip(blank, offset) >= l.lineEnd(offset) }

func (l *layout) oneLine(s *span) bool { return s.end <= l.lineEnd(s.start) }
