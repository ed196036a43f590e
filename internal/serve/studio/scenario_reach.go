package studio

import (
	"context"
	"sync"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/analysis"
)

// A reachCache keeps what calls can reach in the latest flow of each file, since that search takes longer than its scenarios.
type reachCache struct{ byFile sync.Map }

type knownReach struct {
	flow  *flow.Flow
	reach analysis.Reach
}

func (c *reachCache) of(ctx context.Context, f *flow.Flow, options analysis.Options) (analysis.Reach, error) {
	file := graph.Of(f).File
	if kept, ok := c.byFile.Load(file); ok && kept.(knownReach).flow == f {
		return kept.(knownReach).reach, nil
	}
	reach, err := analysis.Reachable(ctx, f, options)
	if err == nil {
		c.byFile.Store(file, knownReach{f, reach})
	}
	return reach, err
}
