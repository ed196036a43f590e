package rewrite

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/callflow/callflow/internal/core/document"
)

// A splice puts text in the place of the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

// change returns the text with the path as it is in the document want.
func (l *layout) change(path Path, want *document.Node) string {
	return l.spliced(l.splices(l.root, path, want))
}

func (l *layout) spliced(splices []splice) string {
	var out strings.Builder
	done := 0
	for _, s := range splices {
		out.WriteString(l.text[done:max(done, s.start)])
		out.WriteString(strings.ReplaceAll(s.text, "\n", l.newline))
		done = max(done, s.end)
	}
	return out.String() + l.text[done:]
}

// entryAt finds nothing behind an alias or a merge.
func (l *layout) entryAt(path Path) (e entry, found bool) {
	e.value = l.root
	for _, step := range path {
		index := slices.IndexFunc(e.value.entries, func(e entry) bool { return e.key == step })
		if index < 0 {
			return e, false
		}
		e = e.value.entries[index]
	}
	return e, true
}

// rename returns the text with another key at the end of the path.
func (l *layout) rename(path Path, key string) string {
	e, found := l.entryAt(path)
	if !found {
		return l.text
	}
	return l.text[:e.start] + l.key(key) + l.text[e.afterMark-len(":"):]
}

func (l *layout) splices(in *span, path Path, want *document.Node) []splice {
	index := slices.IndexFunc(in.entries, func(e entry) bool { return e.key == path[0] })
	value := path[:1].In(want)
	switch {
	case len(in.entries) == 0:
		return nil
	case index < 0 && value == nil:
		return nil // merged in from elsewhere
	case index < 0:
		return l.add(in, document.Field{Key: path[0], Value: value})
	case len(path) == 1 && (value == nil || in.kind == yaml.SequenceNode && len(want.Items) < len(in.entries)):
		return l.remove(in, index)
	}
	// An alias, and a collection that is or will be empty, is written afresh.
	e := in.entries[index]
	if len(path) == 1 || len(e.value.entries) == 0 || size(value) == 0 {
		return l.replace(in, e, value)
	}
	return l.splices(e.value, path[1:], value)
}

func (l *layout) replace(in *span, e entry, value *document.Node) []splice {
	old := e.value
	gap := ""
	if old.start == old.end {
		gap = " "
	}
	if in.bracketed() {
		return []splice{{old.start - old.tag, old.end, gap + l.bracketedValue(value, old.style, e.start, l.startsLine(e.start))}}
	}
	indent := strings.Repeat(" ", l.column(e.start))
	head, body := l.blockValue(value, old, indent)
	// A comment on the entry's first line stays there, between head and body.
	headAt := splice{old.start - old.tag, old.end, gap + head}
	bodyAt := splice{l.lineEnd(old.end), l.lineEnd(old.end), body}
	switch {
	case old.blockText():
		headAt.end = l.skip(blockHeader, old.start)
		bodyAt.start = l.lineEnd(old.start)
		if old.end == headAt.end {
			bodyAt.start = bodyAt.end
		}
	case len(old.entries) > 0 && !old.bracketed() && l.startsLine(old.start):
		headAt = splice{e.afterMark, e.afterMark, " " + head}
		bodyAt.start = len(strings.TrimRight(l.text[:old.start], " \t\r\n"))
	}
	if head == "" {
		headAt.start, headAt.text = e.afterMark, ""
	}
	return []splice{headAt, bodyAt}
}

func (l *layout) add(in *span, field document.Field) []splice {
	last := in.entries[len(in.entries)-1]
	end := last.value.end
	if in.bracketed() {
		return l.addBracketed(in, last, field)
	}
	indent := strings.Repeat(" ", l.column(last.start))
	text := "\n" + indent
	if in.kind == yaml.MappingNode {
		text += l.blockField(field, indent)
	} else {
		if before := l.lineStart(last.start); len(in.entries) > 1 && strings.HasSuffix(l.text[:before], l.newline+l.newline) {
			text = "\n" + text
		}
		text += l.blockItem(field.Value, last.value.bracketed(), indent)
	}
	return []splice{{l.lineEnd(end), l.lineEnd(end), text}}
}

func (l *layout) addBracketed(in *span, last entry, field document.Field) []splice {
	end, ownLine := last.value.end, l.startsLine(last.start)
	spread := ownLine && (in.kind == yaml.MappingNode || !l.oneLine(last.value))
	text := l.bracketedValue(field.Value, 0, last.start, spread)
	if in.kind == yaml.MappingNode {
		text = l.key(field.Key) + ":" + l.space() + text
	}
	if !ownLine {
		return []splice{{end, end, "," + l.space() + text}}
	}
	text = "\n" + l.indentAt(last.start) + text
	switch afterComma := l.past(",", end); {
	case !l.endsLine(afterComma):
		return []splice{{end, end, "," + text}}
	case afterComma > end:
		return []splice{{l.lineEnd(afterComma), l.lineEnd(afterComma), text + ","}}
	default:
		return []splice{{end, end, ","}, {l.lineEnd(end), l.lineEnd(end), text}}
	}
}

func (l *layout) remove(in *span, index int) []splice {
	e, isLast := in.entries[index], index == len(in.entries)-1
	end := e.value.end
	if in.bracketed() {
		end = l.past(",", end)
	}
	switch {
	case l.startsLine(e.start) && l.endsLine(end):
	case !isLast:
		return []splice{{e.start, in.entries[index+1].start, ""}}
	case index > 0:
		return []splice{{in.entries[index-1].value.end, e.value.end, ""}}
	}
	lines := splice{l.lineStart(e.start), l.nextLine(end), ""}
	rest := l.text[lines.end:]
	if strings.HasSuffix(l.text[:lines.start], l.newline+l.newline) && (rest == "" || strings.HasPrefix(rest, l.newline)) {
		lines.start -= len(l.newline) // leave one blank line, not two
	}
	if in.bracketed() && isLast && index > 0 && end == e.value.end {
		comma := l.past(",", in.entries[index-1].value.end)
		return []splice{{comma - 1, comma, ""}, lines}
	}
	return []splice{lines}
}
