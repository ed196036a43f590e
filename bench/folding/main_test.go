package main

import (
	"context"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/nodes"
)

// alwaysBooks takes the first function, with one right value and one wrong.
type alwaysBooks struct{}

func (alwaysBooks) Complete(_ context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: request.Functions[0].Name, Arguments: `{"name": "Novak", "guests": 9}`}}}, nil
}

func TestBothKindsOfRequestAreScored(t *testing.T) {
	var out strings.Builder
	testkit.Must(t, run(t.Context(), alwaysBooks{}, []request{
		{"A table", "booked", map[string]string{"name": "Novak", "guests": "2"}}, {words: "Open?", node: "opening_hours"},
	}, &out))
	testkit.Contains(t, strings.Join(strings.Fields(out.String()), " "), "one at a time 1/2 1/2 2.00", "folded 1/2 1/2 1.00")
}

func TestEachRequestSaysItsValues(t *testing.T) {
	for _, r := range requests(12, 1) {
		for _, value := range r.values {
			testkit.Contains(t, r.words, value)
		}
	}
}
