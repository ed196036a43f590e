package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// ParseJSON reads one JSON value. Its error is a *SyntaxError.
func ParseJSON(text []byte) (*Node, error) {
	if !json.Valid(text) {
		return nil, jsonFault(text)
	}
	p := jsonParser{json.NewDecoder(bytes.NewReader(text)), newCursor(text)}
	p.decoder.UseNumber()
	return p.value(0)
}

func jsonFault(text []byte) error {
	err := json.Unmarshal(text, new(json.RawMessage))
	offset := 0
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		offset = max(int(syntax.Offset)-1, 0)
	}
	pos, message := newCursor(text).moveTo(offset), "invalid JSON: "+err.Error()
	switch {
	case strings.Contains(message, "max depth"):
		return tooDeep(pos)
	case strings.Contains(message, "'/'"):
		message += "; JSON has no comments"
	case strings.Contains(message, "looking for") && bytes.HasSuffix(bytes.TrimSpace(text[:offset]), []byte(",")) &&
		bytes.ContainsAny(text[offset:offset+1], "]}"):
		message += "; remove the comma before it"
	}
	return &SyntaxError{pos, "syntax", message}
}

// A jsonParser reads text that is known to be valid, so its decoder cannot fail.
type jsonParser struct {
	decoder *json.Decoder
	cursor  *cursor
}

func (p *jsonParser) token() (json.Token, Pos) {
	rest := bytes.TrimLeft(p.cursor.text[p.decoder.InputOffset():], " \t\r\n,:")
	token, _ := p.decoder.Token()
	return token, p.cursor.moveTo(len(p.cursor.text) - len(rest))
}

func (p *jsonParser) value(depth int) (*Node, error) {
	token, pos := p.token()
	switch token := token.(type) {
	case string:
		return &Node{Kind: String, Pos: pos, Text: token}, nil
	case json.Number:
		return &Node{Kind: Number, Pos: pos, Text: string(token)}, nil
	case bool:
		return &Node{Kind: Bool, Pos: pos, Text: fmt.Sprint(token)}, nil
	case json.Delim:
		if depth >= MaxDepth {
			return nil, tooDeep(pos)
		}
		node := &Node{Kind: List, Pos: pos}
		if token == '{' {
			node.Kind = Map
		}
		return node, p.members(node, depth+1)
	default:
		return &Node{Kind: Null, Pos: pos, Text: "null"}, nil
	}
}

func (p *jsonParser) members(node *Node, depth int) error {
	for p.decoder.More() {
		var field Field
		if node.Kind == Map {
			key, pos := p.token()
			field.Key, _ = key.(string)
			field.Pos = pos
		}
		value, err := p.value(depth)
		if err != nil {
			return err
		}
		if field.Value = value; node.Kind == Map {
			node.Fields = append(node.Fields, field)
		} else {
			node.Items = append(node.Items, value)
		}
	}
	p.token()
	return nil
}
