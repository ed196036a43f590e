package intl

import (
	"encoding/json"
	"errors"
	"slices"
)

// A request comes from intl.js.
type request struct {
	// Kind is DateTimeFormat or NumberFormat. Method is the one of Date that asks, if any.
	Kind, Method, Locale string
	Options              Options
	// Value is what to format. Without one, the request is only checked and resolved.
	Value *string
}

type reply struct {
	Parts     []Part          `json:"parts,omitempty"`
	Resolved  resolvedOptions `json:"resolved,omitempty"`
	Exception *Exception      `json:"exception,omitempty"`
}

// resolvedOptions are pairs of a name and a value, since a script sees their order.
type (
	resolvedOptions []option
	option          [2]any
)

// OptionNames lists, for each kind of format, the options that a request is to carry.
func OptionNames() map[string][]string {
	return map[string][]string{
		"DateTimeFormat": slices.Concat(dateVocabulary.names(), zoneMisspellings),
		"NumberFormat":   numberVocabulary.names(),
	}
}

// Answer takes a request and gives its reply, both as JSON.
func Answer(question string) (string, error) {
	var asked request
	if err := json.Unmarshal([]byte(question), &asked); err != nil {
		return "", err
	}
	answer, err := asked.answer()
	if exception, thrown := errors.AsType[*Exception](err); thrown {
		answer = reply{Exception: exception}
	} else if err != nil {
		return "", err
	}
	text, err := json.Marshal(answer)
	return string(text), err
}

func (r *request) answer() (reply, error) {
	if r.Kind == "NumberFormat" {
		format, err := newNumberFormat(r.Locale, r.Options)
		if err != nil || r.Value == nil {
			return reply{}, err
		}
		parts, err := format.parts(*r.Value)
		return reply{Parts: parts}, err
	}
	format, err := newDateFormat(r.Method, r.Locale, r.Options)
	if err != nil {
		return reply{}, err
	}
	if r.Value == nil {
		return reply{Resolved: format.resolved()}, nil
	}
	parts, err := format.parts(*r.Value)
	return reply{Parts: parts}, err
}
