package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on any document.
const (
	MaxBytes = 16 << 20
	MaxDepth = 100
	// maxValues bounds memory, since a value of two bytes takes hundreds.
	maxValues = 1_500_000
)

// ReadFile reads a file, but stops just past MaxBytes, which Parse refuses.
func ReadFile(open func(string) (fs.File, error), name string) ([]byte, error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// Decode returns a file's text as UTF-8, following its byte order mark.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Parse reads the reader's file from data. It returns nil after a fault that
// leaves nothing to go on with.
func (r *Reader) Parse(data []byte) *Node {
	top := Pos{1, 1}
	if len(data) > MaxBytes {
		r.Errorf(top, "too-large", "the file is larger than the limit of %d MiB", MaxBytes>>20)
		return nil
	}
	text, err := Decode(data)
	if err != nil {
		r.Errorf(top, "encoding", "%v; save the file as UTF-8", err)
		return nil
	}
	if offset := firstNonText(text); offset >= 0 {
		r.Errorf(newCursor(text).moveTo(offset), "encoding", "byte 0x%02x is not UTF-8 text; save the file as UTF-8", text[offset])
		return nil
	}
	if mostValues(text) > maxValues {
		r.Errorf(top, "too-large", "the file has more than the limit of %d values and lines", maxValues)
		return nil
	}
	var root *Node
	if len(bytes.TrimSpace(text)) > 0 {
		if strings.EqualFold(path.Ext(r.File), ".json") || json.Valid(text) {
			root, err = ParseJSON(text)
		} else {
			root, err = r.parseYAML(text)
		}
	}
	var fault *SyntaxError
	switch {
	case errors.As(err, &fault):
		r.Errorf(fault.Pos, fault.Code, "%s", fault.Message)
	case root == nil || root.Kind == Null:
		r.Errorf(top, "empty", "the file is empty")
	default:
		r.checkKeys(root)
		return root
	}
	return nil
}

// A SyntaxError is a fault that stops a parser.
type SyntaxError struct {
	Pos           Pos
	Code, Message string
}

func (e *SyntaxError) Error() string { return e.Message }

func tooDeep(pos Pos) error {
	return &SyntaxError{pos, "too-deep", "values are nested deeper than the limit of 100 levels"}
}

// mostValues estimates from above, without parsing, how many values text holds.
func mostValues(text []byte) (count int) {
	for _, mark := range []string{",", "\n", "[", "{", "- ", "? "} {
		count += bytes.Count(text, []byte(mark))
	}
	occurrences := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	loneReturns := occurrences("\r") - occurrences("\r\n")
	countedTwice := occurrences(",\n") + occurrences(",\r")
	return count + loneReturns - countedTwice
}

func firstNonText(text []byte) int {
	for offset := 0; offset < len(text); {
		char, size := utf8.DecodeRune(text[offset:])
		if char == 0 || char == utf8.RuneError && size == 1 {
			return offset
		}
		offset += size
	}
	return -1
}

func (r *Reader) checkKeys(node *Node) {
	for _, item := range node.Items {
		r.checkKeys(item)
	}
	first := make(map[string]int, len(node.Fields))
	for _, field := range node.Fields {
		if line, repeated := first[field.Key]; repeated {
			r.Errorf(field.Pos, "duplicate-key", "duplicate key %q; it is first given on line %d", field.Key, line)
		} else {
			first[field.Key] = field.Pos.Line
		}
		r.checkKeys(field.Value)
	}
}

// A cursor turns rising offsets into positions in linear time.
type cursor struct {
	text   []byte
	offset int
	pos    Pos
}

func newCursor(text []byte) *cursor { return &cursor{text: text, pos: Pos{1, 1}} }

func (c *cursor) moveTo(offset int) Pos {
	for ; c.offset < min(offset, len(c.text)); c.offset++ {
		if char := c.text[c.offset]; char == '\n' {
			c.pos = Pos{c.pos.Line + 1, 1}
		} else if utf8.RuneStart(char) {
			c.pos.Column++
		}
	}
	return c.pos
}
