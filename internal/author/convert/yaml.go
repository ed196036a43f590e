package convert

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/callflow/callflow/internal/core/document"
)

// yaml.v3's encoder turns a whole prompt into one escaped line for a single
// emoji or trailing space, and real prompts are full of both.

const lineWidth = 120

type yamlWriter struct{ strings.Builder }

func writeYAML(root *document.Node) []byte {
	var w yamlWriter
	w.fields(root, "", "")
	return []byte(w.String())
}

// fields writes a map as a block whose first line starts with lead.
func (w *yamlWriter) fields(object *document.Node, lead, indent string) {
	for _, field := range object.Fields {
		key := scalar(document.Text(field.Key), true)
		if len(key) > 1000 { // YAML's limit on a key that shares a line with its value
			key = "? " + key + "\n" + indent
		}
		head, value := lead+key+":", field.Value
		switch line, fits := oneLine(value, len(head)); {
		case isBlock(value):
			w.block(head, value.Text, indent+"  ")
		case isText(value):
			w.WriteString(head + " " + scalar(value, false) + "\n")
		case fits && !slices.ContainsFunc(value.Items, isMap) && (field.Key != "layout" || len(value.Fields) == 0):
			w.WriteString(head + " " + line + "\n")
		case value.Kind == document.Map:
			w.WriteString(head + "\n")
			w.fields(value, indent+"  ", indent+"  ")
		default:
			w.WriteString(head + "\n")
			w.items(value, indent+"  ", field.Key == "nodes" || field.Key == "states")
		}
		lead = indent
	}
}

// items writes a list as a block; spaced sets its longer entries apart.
func (w *yamlWriter) items(list *document.Node, indent string, spaced bool) {
	wasLong := false
	for i, item := range list.Items {
		line, fits := oneLine(item, len(indent)+1)
		// A block that keeps its closing blank lines would take in one more.
		if spaced && i > 0 && (wasLong || !fits) && !strings.HasSuffix(w.String(), "\n\n") {
			w.WriteString("\n")
		}
		switch wasLong = !fits; {
		case isBlock(item):
			w.block(indent+"-", item.Text, indent+"  ")
		case isText(item):
			w.WriteString(indent + "- " + scalar(item, false) + "\n")
		case fits:
			w.WriteString(indent + "- " + line + "\n")
		case item.Kind == document.Map:
			w.fields(item, indent+"- ", indent+"  ")
		default:
			w.WriteString(indent + "-\n")
			w.items(item, indent+"  ", false)
		}
	}
}

// oneLine writes a value between braces or brackets, if it is short and shallow.
func oneLine(value *document.Node, column int) (line string, fits bool) {
	if !isText(value) && len(value.Items)+len(value.Fields) == 0 {
		return value.String(), true
	}
	line, room := "", lineWidth-column
	var write func(*document.Node, int) bool
	write = func(value *document.Node, depth int) bool {
		if isText(value) {
			line += scalar(value, true)
			return !strings.Contains(value.Text, "\n") && len(line) < room
		}
		brackets := map[document.Kind]string{document.List: "[]", document.Map: "{}"}[value.Kind]
		line += brackets[:1]
		for i, item := range value.Items {
			if line += ", "[:2*min(i, 1)]; isMap(item) || depth == 2 || !write(item, depth+1) {
				return false
			}
		}
		for i, field := range value.Fields {
			if line += ", "[:2*min(i, 1)] + scalar(document.Text(field.Key), true) + ": "; depth == 2 || !write(field.Value, depth+1) {
				return false
			}
		}
		line += brackets[1:]
		return len(line) < room
	}
	fits = write(value, 0)
	return line, fits
}

// isBlock reports whether text has several lines that can stand as they are.
func isBlock(value *document.Node) bool {
	return value.Kind == document.String && strings.Contains(value.Text, "\n") && strings.TrimSpace(value.Text) != "" &&
		!strings.ContainsFunc(value.Text, func(char rune) bool { return needsEscape(char) && char != '\n' && char != '\t' })
}

func (w *yamlWriter) block(head, text, indent string) {
	head += " |"
	if first := strings.TrimLeft(text, "\n")[0]; first == ' ' || first == '\t' {
		head += "2"
	}
	body, endsLine := strings.CutSuffix(text, "\n")
	switch {
	case strings.HasSuffix(body, "\n"):
		head += "+"
	case !endsLine:
		head += "-"
	}
	w.WriteString(head + "\n")
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			w.WriteString(indent + line)
		}
		w.WriteString("\n")
	}
}

func needsEscape(char rune) bool {
	return unicode.IsControl(char) || char == '\u2028' || char == '\u2029' || char == '\uFEFF' || char == '\uFFFE' || char == '\uFFFF'
}

var (
	// Text is plain only if no reader of YAML in common use could take it for anything else.
	plainStart   = regexp.MustCompile(`^[\pL_$(/]`)
	plainTrouble = regexp.MustCompile(`(?i): | #|[:\s]$|^(?:yes|no|on|off|true|false|null)$`)
)

func scalar(value *document.Node, betweenBraces bool) string {
	text := value.Text
	switch {
	case value.Kind != document.String:
		return string(value.JSON())
	case strings.ContainsFunc(text, needsEscape):
		return strconv.Quote(text)
	case plainStart.MatchString(text) && !plainTrouble.MatchString(text) && (!betweenBraces || !strings.ContainsAny(text, ",[]{}?")):
		return text
	case strings.ContainsAny(text, `"\`):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	default:
		return `"` + text + `"`
	}
}
