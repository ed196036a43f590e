package catalog

import (
	"encoding/json"
	"slices"
)

// A Kind is what a field holds. It picks the field's JSON Schema, its control in
// the studio, and how convert spells it.
type Kind string

// Kinds of plain value.
const (
	Text     Kind = "text"
	Code     Kind = "code"
	Number   Kind = "number"
	Switch   Kind = "switch"
	Choice   Kind = "choice"
	TextList Kind = "text_list"
	TextMap  Kind = "text_map"
	Object   Kind = "object"
	Any      Kind = "any"
)

// Kinds that name something else.
const (
	ToolRef      Kind = "tool_ref"
	ToolRefs     Kind = "tool_refs"
	ServerRef    Kind = "server_ref"
	RemoteTool   Kind = "remote_tool"
	ComponentRef Kind = "component_ref"
	// ComponentPlace says whether the node's component is in the same file.
	ComponentPlace Kind = "component_place"
)

// Kinds with a structure of their own.
const (
	Schema      Kind = "schema"
	Paths       Kind = "paths"
	Variables   Kind = "variables"
	ToolList    Kind = "tool_list"
	Examples    Kind = "examples"
	Destination Kind = "destination"
	Message     Kind = "message"
	// Assignments give variables their values, and a Group has only its Parts.
	Assignments Kind = "assignments"
	Group       Kind = "group"
)

// A Field describes one key of a node or a tool.
type Field struct {
	Key  string `json:"key"`
	Kind Kind   `json:"kind"`
	// Help is one or two sentences, for editors and the manual.
	Help string `json:"help"`
	// Label names the field in the studio's form, which leaves out one that has none.
	Label string `json:"label,omitempty"`
	// Default is a string, an int or a bool.
	Default any `json:"default,omitempty"`
	// Min and Max bound a number that the loader reads.
	Min int `json:"-"`
	Max int `json:"-"`
	// Choices are the values of a Choice, and the usual ones of a Text.
	Choices []string `json:"choices,omitempty"`
	// Required is the loader's error where the field is absent.
	Required string `json:"-"`
	// Parts are the fields of a Destination, a Message or a Group.
	Parts Fields `json:"parts,omitempty"`
	// RetellNeeds is what convert writes for Retell where the field is absent.
	RetellNeeds json.RawMessage `json:"retellNeeds,omitempty"`
	// NotInRetell is convert's advice for a field that Retell lacks here.
	NotInRetell string `json:"-"`
}

// The fields that every type of node has.
var (
	Set = Field{
		Key: "set", Kind: Assignments, Label: "Set on entry", Help: "Variables to set on entry: each name, and a template.",
		NotInRetell: "set them in a code node",
	}
	Compute = Field{
		Key: "compute", Kind: Assignments, Label: "Compute on entry", Help: "Variables to set on entry: each name, and an expression such as (tries ?? 0) + 1.",
		NotInRetell: "work them out in a code node",
	}
	CommonFields = Fields{Set, Compute}
)

// Require returns the field as one that must be given.
func (f Field) Require(problem string) Field {
	f.Required = problem
	return f
}

// Ours returns the field as one that Retell lacks here.
func (f Field) Ours(advice string) Field {
	f.NotInRetell = advice
	return f
}

// Fields are in the order that forms and the manual show.
type Fields []Field

// Get returns the field of a key, or a zero one.
func (fields Fields) Get(key string) Field {
	for _, field := range fields {
		if field.Key == key {
			return field
		}
	}
	return Field{}
}

// Keys returns the keys of the fields of these kinds, or with none, of all.
func (fields Fields) Keys(kinds ...Kind) (keys []string) {
	for _, field := range fields {
		if len(kinds) == 0 || slices.Contains(kinds, field.Kind) {
			keys = append(keys, field.Key)
		}
	}
	return keys
}
