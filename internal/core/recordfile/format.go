// Package recordfile is what the writer and the reader of a record share: its
// lines, and the placeholders that keep secrets out of them.
package recordfile

import (
	"encoding/json"
	"time"
)

// Version is the newest format. A change to the types in this file, or to the JSON
// of an input or an event, needs a new one and a fixture.
const Version = 4

// The oldest format that can hold a call is written, so that more readers take it.
const (
	VersionWithoutRetrieval = 2
	VersionWithoutVoicemail = 3
)

// MaxBytes bounds a record, for the writer and the reader alike.
const MaxBytes = 256 << 20

// A Header is a record's first line.
type Header struct {
	Version   int               `json:"callflow_record"`
	CallID    string            `json:"call_id,omitempty"`
	Chat      bool              `json:"chat,omitempty"`
	Retrieve  bool              `json:"retrieve,omitempty"`
	StartNode string            `json:"start_node,omitempty"`
	Variables map[string]string `json:"variables,omitempty"`
	// Secrets are the names that the host marked as secret.
	Secrets      []string `json:"secrets,omitempty"`
	Placeholders []string `json:"placeholders,omitempty"`
	// Flow is the key of the main file in Files.
	Flow  string                     `json:"flow"`
	Files map[string]json.RawMessage `json:"files"`
}

// A Step is any later line: one input, and the events that it gave. Its type
// parameters are the interpreter's, which imports this package.
type Step[Input, Event any] struct {
	Input Input `json:"input"`
	// Structured is a tool result's structured content. As text, it keeps its spacing.
	Structured string  `json:"structured,omitempty"`
	Events     []Event `json:"events,omitempty"`
	// Wait is how long the caller waited for the first word of the turn, by cause. A replay does not read it.
	Wait map[string]int64 `json:"wait_ms,omitempty"`
	// Placeholders are those that no earlier line has named.
	Placeholders []string `json:"placeholders,omitempty"`
}

// Waited returns the whole of Wait.
func (s *Step[Input, Event]) Waited() (total time.Duration) {
	for _, milliseconds := range s.Wait {
		total += time.Duration(milliseconds) * time.Millisecond
	}
	return total
}
