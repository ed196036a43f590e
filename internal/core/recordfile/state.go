package recordfile

import (
	"maps"
	"slices"
)

// A State is all that a record needs of its [Secrets] in order to go on later. It holds their real values.
type State struct {
	Placeholders map[string]string `json:"placeholders,omitempty"`
	Known        []string          `json:"known,omitempty"`
}

// State is to be taken between two lines of a record, and used at once.
func (s *Secrets) State() State { return State{s.placeholders, slices.Sorted(maps.Keys(s.known))} }

// Secrets returns the set as it was.
func (state State) Secrets() *Secrets {
	s := NewSecrets()
	maps.Copy(s.placeholders, state.Placeholders)
	for _, value := range state.Known {
		s.Add(value)
	}
	return s
}
