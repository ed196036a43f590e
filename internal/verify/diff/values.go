package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// text returns a leaf that is compared letter by letter, or nil for "".
func text(key, value string) *part {
	if value == "" {
		return nil
	}
	return exactly(key, value)
}

func exactly(key, value string) *part {
	return &part{key: key, value: document.Text(value), meaning: value}
}

// prose is text for a model or a voice. The space round it and the style of its
// line ends depend on how a file was written, and are heard by neither.
func prose(key, value string) *part {
	return text(key, strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n")))
}

func truth(key string, value bool) *part {
	return scalar(key, document.Scalar(strconv.FormatBool(value)), nil)
}

// orUsual returns the leaf, or else the usual one, and marks it if it is usual.
func orUsual(given, usual *part) *part {
	if usual == nil {
		return given
	}
	chosen := *cmp.Or(given, usual)
	chosen.implied = chosen.meaning == usual.meaning
	return &chosen
}

// scalar reads a value as the loader does: "1.0" is 1 and "yes" is true where the usual value shows that.
func scalar(key string, value, usual *document.Node) *part {
	const exactDigits = 16
	if value.String() == "" {
		return nil
	}
	read := &part{key: key, value: value, meaning: value.Text}
	kind := cmp.Or(usual, value).Kind
	number, err := strconv.ParseFloat(value.Text, 64)
	switch {
	case kind == document.Bool:
		reader := new(document.Reader)
		if on := reader.Bool(document.Object().With(key, value), key, false); !reader.Failed() {
			read.meaning = strconv.FormatBool(on)
			read.value = document.Scalar(read.meaning)
		}
	case kind == document.Number && err == nil && len(value.Text) <= exactDigits:
		read.meaning = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return read
}

// setting describes a value of which nothing is known but its key and its usual
// value. Either value may be nil. It is what a field that is new to callflow gets.
func setting(key string, value, usual *document.Node) *part {
	given := cmp.Or(value, usual)
	switch {
	case given == nil:
		return nil
	case given.Kind == document.Map:
		settings := &reading{part: group(record, key), source: cmp.Or(value, document.Object()), taken: map[string]bool{}}
		return settings.rest(usual)
	case given.Kind == document.List:
		return settingList(key, given.Items)
	case slices.Contains(proseKeys, key):
		return orUsual(prose(key, value.String()), prose(key, usual.String()))
	default:
		return orUsual(scalar(key, value, usual), scalar(key, usual, usual))
	}
}

func settingList(key string, items []*document.Node) *part {
	list := group(sequence, key)
	if slices.Contains(unorderedKeys, key) {
		list.shape = collection
	}
	for i, item := range items {
		entry := exactly("", item.Text)
		if item.Kind >= document.List {
			entry = setting("", item, nil)
		}
		name := item.Get("name").String()
		entry.aliases = []string{name}
		list.add(entry.named(cmp.Or(name, place(i))))
	}
	return list
}

func place(index int) string { return strconv.Itoa(index + 1) }

// data describes JSON that is sent as it stands, where 2 is not "2" and {} is not nothing.
func data(key string, value *document.Node) *part {
	if value == nil {
		return nil
	}
	described := &part{key: key}
	switch value.Kind {
	case document.Map:
		described.shape = record
		for _, field := range lastOfEach(value) {
			described.add(data(field.Key, field.Value))
		}
	case document.List:
		described.shape = sequence
		for i, item := range value.Items {
			described.add(data("", item).named(place(i)))
		}
	default:
		described.value = value
		described.meaning = string(value.JSON())
	}
	return described
}

// jsonSchema is data in which some lists are sets, and some keywords say nothing when empty.
func jsonSchema(key string, value *document.Node) *part {
	if value == nil || value.Kind != document.Map {
		return data(key, value)
	}
	described := &part{shape: record, key: key}
	for _, field := range lastOfEach(value) {
		keyword := data(field.Key, field.Value)
		switch field.Key {
		case "properties", "$defs", "definitions":
			if field.Value.Kind == document.Map {
				keyword = group(record, field.Key)
				for _, property := range lastOfEach(field.Value) {
					keyword.add(jsonSchema(property.Key, property.Value))
				}
			}
		case "items", "additionalProperties":
			keyword = jsonSchema(field.Key, field.Value)
		case "required", "enum", "type", "anyOf", "oneOf", "allOf":
			if keyword.shape == sequence {
				keyword.shape = collection
				keyword.implied = field.Key == "required" && len(keyword.children) == 0
			}
		case "description":
			keyword = prose(field.Key, field.Value.String())
		}
		described.add(keyword)
	}
	return described
}

// texts describes a map whose values are used as they are spelt. keyOf says which names are the same.
func texts(key string, value *document.Node, keyOf func(string) string) *part {
	described := group(record, key)
	for _, field := range lastOfEach(value) {
		if field.Value.Kind != document.Null && keyOf(field.Key) != "" {
			described.add(exactly(keyOf(field.Key), field.Value.String()).named(field.Key))
		}
	}
	return described
}

// lastOfEach returns a map's fields, without those that a later one of the same key replaces.
func lastOfEach(value *document.Node) []document.Field {
	if value == nil {
		return nil
	}
	last := map[string]int{}
	for i, field := range value.Fields {
		last[field.Key] = i
	}
	var fields []document.Field
	for i, field := range value.Fields {
		if last[field.Key] == i {
			fields = append(fields, field)
		}
	}
	return fields
}

func itemsOf(value *document.Node) []*document.Node { return cmp.Or(value, document.ListOf()).Items }
