package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// stringify spells JSON as JavaScript's JSON.stringify would after JSON.parse,
// since many endpoints check the signature against a body that they have parsed
// and written again. Only an integer keeps digits that JavaScript would round.
func stringify(body []byte) []byte {
	value, err := document.ParseJSON(body)
	if err != nil {
		return body
	}
	return appendValue(nil, value)
}

func appendValue(out []byte, value *document.Node) []byte {
	switch value.Kind {
	case document.String:
		return appendString(out, value.Text)
	case document.Number:
		return appendNumber(out, value.Text)
	case document.List:
		out = append(out, '[')
		for i, item := range value.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(out, item)
		}
		return append(out, ']')
	case document.Map:
		out = append(out, '{')
		for i, field := range inPropertyOrder(value.Fields) {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(appendString(out, field.Key), ':')
			out = appendValue(out, field.Value)
		}
		return append(out, '}')
	default:
		return append(out, value.Text...)
	}
}

// inPropertyOrder puts keys that are array indexes first, in rising order. A
// repeated key has its first place and its last value.
func inPropertyOrder(fields []document.Field) (ordered []document.Field) {
	places := map[string]int{}
	for _, field := range fields {
		if place, repeated := places[field.Key]; repeated {
			ordered[place] = field
			continue
		}
		places[field.Key] = len(ordered)
		ordered = append(ordered, field)
	}
	slices.SortStableFunc(ordered, func(a, b document.Field) int { return cmp.Compare(arrayIndex(a.Key), arrayIndex(b.Key)) })
	return ordered
}

// arrayIndex returns the first number that is no index for a key that is none.
func arrayIndex(key string) uint64 {
	index, err := strconv.ParseUint(key, 10, 32)
	if err != nil || strconv.FormatUint(index, 10) != key {
		return math.MaxUint32
	}
	return index
}

var wholeNumber = regexp.MustCompile(`^(-?[1-9]\d*)(\.0+)?$`)

func appendNumber(out []byte, text string) []byte {
	if whole := wholeNumber.FindStringSubmatch(text); whole != nil {
		return append(out, whole[1]...)
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil: // too large: JavaScript would make it null
		return append(out, text...)
	case number == 0: // of either sign
		return append(out, '0')
	}
	shortest, _ := json.Marshal(number) // by ECMAScript's rules, and it is finite
	return append(out, shortest...)
}

func appendString(out []byte, text string) []byte {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, char := range []byte(text) {
		switch at := strings.IndexByte(escaped, char); {
		case at >= 0:
			out = append(out, '\\', letters[at])
		case char < ' ':
			out = fmt.Appendf(out, `\u%04x`, char)
		default:
			out = append(out, char)
		}
	}
	return append(out, '"')
}
