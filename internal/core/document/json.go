package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"
)

// ParseJSON reads one JSON value. Its error is a *SyntaxError.
func ParseJSON(text []byte) (*Node, error) {
	if !json.Valid(text) {
		return nil, jsonFault(text)
	}
	p := jsonParser{cursor: *newCursor(text)}
	return p.value(0)
}

func jsonFault(text []byte) error {
	err := json.Unmarshal(text, new(json.RawMessage))
	offset := 0
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		offset = max(int(syntax.Offset)-1, 0)
	}
	pos, message := newCursor(text).moveTo(offset), "invalid JSON: "+err.Error()
	char, _ := utf8.DecodeRune(text[offset:])
	switch {
	case strings.Contains(message, "max depth"):
		return tooDeep(pos)
	case strings.Contains(message, "unexpected end"):
		message += "; a closing bracket, brace or quote is missing"
	case strings.Contains(message, "in string"):
		message += `; inside quotes, write a line break as \n, a tab as \t and a backslash as \\`
	case char == '/':
		message += "; JSON has no comments"
	case strings.ContainsRune("'“”‘’", char):
		message = `invalid JSON: text must be in straight double quotes, not ` + string(char)
	case char == '\u00a0':
		message = "invalid JSON: this is a no-break space; replace it with a plain one"
	case (char == ']' || char == '}') && bytes.HasSuffix(bytes.TrimSpace(text[:offset]), []byte(",")):
		message += "; remove the comma before it"
	case strings.Contains(message, "after object key:value") || strings.Contains(message, "after array element"):
		message += "; is a comma missing before it?"
	}
	return &SyntaxError{pos, "syntax", message}
}

// A jsonParser reads text that is known to be valid, so it checks nothing.
// encoding/json's own tokens cost ten times as much, and carry no position.
type jsonParser struct {
	cursor cursor
	next   int
}

// peek passes over spaces and separators.
func (p *jsonParser) peek() byte {
	for {
		if char := p.cursor.text[p.next]; char > ' ' && char != ',' && char != ':' {
			return char
		}
		p.next++
	}
}

func (p *jsonParser) value(depth int) (*Node, error) {
	first := p.peek()
	node := &Node{Pos: p.cursor.moveTo(p.next)}
	switch first {
	case '"':
		node.Kind = String
		node.Text = p.quoted()
	case '{':
		node.Kind = Map
		return node, p.members(node, depth)
	case '[':
		node.Kind = List
		return node, p.members(node, depth)
	case 'n':
		node.Kind = Null
		node.Text = p.word()
	case 't', 'f':
		node.Kind = Bool
		node.Text = p.word()
	default:
		node.Kind = Number
		node.Text = p.word()
	}
	return node, nil
}

func (p *jsonParser) word() string {
	word := p.cursor.text[p.next:]
	if end := bytes.IndexAny(word, ",]} \t\r\n"); end >= 0 {
		word = word[:end]
	}
	p.next += len(word)
	return string(word)
}

func (p *jsonParser) quoted() string {
	text := p.cursor.text
	start := p.next
	escaped := false
	for p.next++; text[p.next] != '"'; p.next++ {
		if text[p.next] == '\\' {
			p.next, escaped = p.next+1, true
		}
	}
	p.next++
	if inner := text[start+1 : p.next-1]; !escaped && utf8.Valid(inner) {
		return string(inner)
	}
	var decoded string
	_ = json.Unmarshal(text[start:p.next], &decoded) // it is valid
	return decoded
}

func (p *jsonParser) members(node *Node, depth int) error {
	if depth >= MaxDepth {
		return tooDeep(node.Pos)
	}
	for p.next++; p.peek() != '}' && p.peek() != ']'; {
		var field Field
		if node.Kind == Map {
			field.Pos = p.cursor.moveTo(p.next)
			field.Key = p.quoted()
		}
		value, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		field.Value = value
		if node.Kind == Map {
			node.Fields = append(node.Fields, field)
		} else {
			node.Items = append(node.Items, value)
		}
	}
	p.next++
	return nil
}

// JSON returns the value as compact JSON.
func (n *Node) JSON() []byte { return n.appendJSON(make([]byte, 0, 64)) }

// MarshalJSON lets a tree stand inside a value given to encoding/json.
func (n *Node) MarshalJSON() ([]byte, error) { return n.JSON(), nil }

func (n *Node) appendJSON(out []byte) []byte {
	switch {
	case n == nil || n.Kind == Null:
		return append(out, "null"...)
	case n.Kind == String:
		return appendQuoted(out, n.Text)
	case n.Kind == List:
		out = append(out, '[')
		for i, item := range n.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case n.Kind == Map:
		out = append(out, '{')
		for i, field := range n.Fields {
			if i > 0 {
				out = append(out, ',')
			}
			out = field.Value.appendJSON(append(appendQuoted(out, field.Key), ':'))
		}
		return append(out, '}')
	default:
		return append(out, n.Text...)
	}
}

func appendQuoted(out []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(char rune) bool { return char < ' ' || char > '~' || char == '"' || char == '\\' }) {
		return append(append(append(out, '"'), text...), '"')
	}
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string into a buffer cannot fail
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
