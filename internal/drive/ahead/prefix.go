package ahead

import (
	"slices"

	"github.com/callflow/callflow/nodes"
)

// cacheableBytes is a little under the 1,024 tokens from which providers cache a prefix.
const cacheableBytes = 3500

// stableFirst puts the functions that other nodes offer too before the node's own, where
// that makes a prefix long enough to cache. Providers put functions before the messages.
func stableFirst(request *nodes.ModelRequest) *nodes.ModelRequest {
	var stable, own []nodes.Function
	size := 0
	for _, function := range request.Functions {
		if function.Kind == nodes.FunctionGlobal {
			stable = append(stable, function)
			size += len(function.Name) + len(function.Description) + len(function.Parameters)
		} else {
			own = append(own, function)
		}
	}
	if size < cacheableBytes {
		return request
	}
	ordered := *request
	ordered.Functions = slices.Concat(stable, own)
	return &ordered
}
