package spell_test

import (
	"testing"

	"github.com/callflow/callflow/internal/core/spell"
)

func TestNearest(t *testing.T) {
	names := []string{"edges", "else", "start_node_id", "to", "prompt"}
	for word, want := range map[string]string{
		"egdes": "edges", "EDGES": "edges", "starting_node_id": "start_node_id", "too": "to", "promt": "prompt", "colour": "", "id": "", "": "",
	} {
		if got := spell.Nearest(word, names); got != want {
			t.Errorf("the nearest to %q is %q, want %q", word, got, want)
		}
	}
}
