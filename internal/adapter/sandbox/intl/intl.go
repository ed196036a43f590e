// Package intl formats dates and numbers as JavaScript's Intl does, for an engine that has none.
// What it cannot give exactly is an [Exception], never another result.
//
// The patterns and names in data are recorded from Node's ICU by generate/main.mjs, and
// are those of Unicode's CLDR; see data/LICENSE. Each file is read when it is first needed.
package intl

import "fmt"

// A Part is one element of what formatToParts returns.
type Part struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

// An Exception is what the script is to be thrown.
type Exception struct {
	// Name is RangeError or TypeError.
	Name    string `json:"name"`
	Message string `json:"message"`
}

func (e *Exception) Error() string { return e.Name + ": " + e.Message }

func rangeError(format string, values ...any) error {
	return &Exception{Name: "RangeError", Message: fmt.Sprintf(format, values...)}
}

func typeError(format string, values ...any) error {
	return &Exception{Name: "TypeError", Message: fmt.Sprintf(format, values...)}
}
