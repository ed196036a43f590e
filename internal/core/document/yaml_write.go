package document

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// yaml.v3's encoder turns a whole prompt into one escaped line for a single
// emoji or trailing space, and real prompts are full of both.

const lineWidth = 120

// A YAMLStyle adds to the rule that a short, shallow value goes on one line.
// Either function may be nil.
type YAMLStyle struct {
	// Block says that a map or a list never goes on one line. key is "" for an item of a list.
	Block func(key string, value *Node) bool
	// Spaced sets the longer items of the list under key apart.
	Spaced func(key string) bool
}

// Write returns a map as a YAML file.
func (style YAMLStyle) Write(root *Node) []byte {
	w := yamlWriter{style: style}
	w.fields(root, "", "")
	return []byte(w.String())
}

type yamlWriter struct {
	strings.Builder
	style YAMLStyle
}

func isScalar(value *Node) bool { return value.Kind < List }

func isMap(value *Node) bool { return value.Kind == Map }

// oneLine returns a value between braces or brackets, if the style allows and it fits.
func (w *yamlWriter) oneLine(key string, value *Node, column int) (line string, fits bool) {
	if !isScalar(value) && len(value.Items)+len(value.Fields) == 0 {
		return value.String(), true
	}
	if w.style.Block != nil && w.style.Block(key, value) {
		return "", false
	}
	return bracketed(value, lineWidth-column, 2)
}

// bracketed gives up on a line break, a map in a list, and what needs more room or depth.
func bracketed(value *Node, room, depth int) (line string, fits bool) {
	if isScalar(value) {
		line = YAMLScalar(value, true)
		return line, !strings.Contains(value.Text, "\n") && len(line) < room
	}
	members := slices.Clone(value.Fields)
	for _, item := range value.Items {
		members = append(members, Field{Value: item})
	}
	if depth == 0 && len(members) > 0 || slices.ContainsFunc(value.Items, isMap) {
		return "", false
	}
	for i, member := range members {
		if i > 0 {
			line += ", "
		}
		if isMap(value) {
			line += YAMLKey(member.Key) + ": "
		}
		inner, fits := bracketed(member.Value, room-len(line), depth-1)
		if !fits {
			return "", false
		}
		line += inner
	}
	if isMap(value) {
		return "{" + line + "}", len(line)+2 < room
	}
	return "[" + line + "]", len(line)+2 < room
}

// fields writes a map as a block whose first line starts with lead.
func (w *yamlWriter) fields(object *Node, lead, indent string) {
	for _, field := range object.Fields {
		key := YAMLKey(field.Key)
		if len(key) > 1000 { // YAML's limit on a key that shares a line with its value
			key = "? " + key + "\n" + indent
		}
		head, value := lead+key+":", field.Value
		switch line, fits := w.oneLine(field.Key, value, len(head)); {
		case isBlockText(value):
			w.blockText(head, value.Text, indent+"  ")
		case isScalar(value):
			w.WriteString(head + " " + YAMLScalar(value, false) + "\n")
		case fits:
			w.WriteString(head + " " + line + "\n")
		case value.Kind == Map:
			w.WriteString(head + "\n")
			w.fields(value, indent+"  ", indent+"  ")
		default:
			w.WriteString(head + "\n")
			w.items(value, indent+"  ", w.style.Spaced != nil && w.style.Spaced(field.Key))
		}
		lead = indent
	}
}

// items writes a list as a block; spaced sets its longer entries apart.
func (w *yamlWriter) items(list *Node, indent string, spaced bool) {
	wasLong := false
	for i, item := range list.Items {
		line, fits := w.oneLine("", item, len(indent)+1)
		// A block that keeps its closing blank lines would take in one more.
		if spaced && i > 0 && (wasLong || !fits) && !strings.HasSuffix(w.String(), "\n\n") {
			w.WriteString("\n")
		}
		wasLong = !fits
		switch {
		case isBlockText(item):
			w.blockText(indent+"-", item.Text, indent+"  ")
		case isScalar(item):
			w.WriteString(indent + "- " + YAMLScalar(item, false) + "\n")
		case fits:
			w.WriteString(indent + "- " + line + "\n")
		case item.Kind == Map:
			w.fields(item, indent+"- ", indent+"  ")
		default:
			w.WriteString(indent + "-\n")
			w.items(item, indent+"  ", false)
		}
	}
}

// isBlockText reports whether text has several lines that can stand as they are.
func isBlockText(value *Node) bool {
	return value.Kind == String && strings.Contains(value.Text, "\n") && strings.TrimSpace(value.Text) != "" &&
		!strings.ContainsFunc(value.Text, func(char rune) bool { return needsEscape(char) && char != '\n' && char != '\t' })
}

func (w *yamlWriter) blockText(head, text, indent string) {
	text = strings.ToValidUTF8(text, "\uFFFD")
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
	plainStart   = regexp.MustCompile(`^[\pL_$(/]|^\.\.?/|^(\d+(\.\d+)?(h|m|s|ms))+$`)
	plainTrouble = regexp.MustCompile(`(?i): | #|[:\s]$|^(?:y|n|yes|no|on|off|true|false|null)$`)
)

// YAMLScalar writes a scalar on one line, with quotes only where it needs them.
func YAMLScalar(value *Node, betweenBraces bool) string {
	text := strings.ToValidUTF8(value.Text, "\uFFFD")
	switch {
	case value.Kind != String:
		return string(value.JSON())
	case strings.ContainsFunc(text, needsEscape):
		return DoubleQuoted(text)
	case plainStart.MatchString(text) && !plainTrouble.MatchString(text) && (!betweenBraces || !strings.ContainsAny(text, ",[]{}?")):
		return text
	case strings.ContainsAny(text, `"\`):
		return SingleQuoted(text)
	default:
		return `"` + text + `"`
	}
}

// YAMLKey writes a map's key. The y of a position stays plain, where a value would not.
func YAMLKey(key string) string {
	if key == "y" {
		return key
	}
	return YAMLScalar(Text(key), true)
}

// SingleQuoted writes text between single quotes or, if it needs an escape, double ones.
func SingleQuoted(text string) string {
	if strings.ContainsFunc(text, needsEscape) {
		return DoubleQuoted(text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// DoubleQuoted writes text between double quotes. Go's escapes are YAML's too.
func DoubleQuoted(text string) string { return strconv.Quote(text) }
