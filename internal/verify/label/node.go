package label

import (
	"fmt"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
)

// Named returns a node's id, and its name if that is another.
func (l Labels) Named(node *graph.Node) string {
	if node.Name == node.ID {
		return golden.Text(node.ID)
	}
	return fmt.Sprintf("%s %q", golden.Text(node.ID), l.Short(node.Name))
}
