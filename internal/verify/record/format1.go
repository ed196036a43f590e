package record

import (
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
)

// asInFormat1 returns a flow that asks what it did when records had format 1: a fixed
// filler came after the request for arguments, and flex mode offered no jumps.
func asInFormat1(f *flow.Flow) *flow.Flow {
	g := *graph.Of(f)
	g.LateFillers = true
	g.Globals = slices.DeleteFunc(slices.Clone(g.Globals), func(node *graph.Node) bool { return node.Global.Flex })
	earlier := new(flow.Flow)
	graph.Set(earlier, &g)
	return earlier
}
