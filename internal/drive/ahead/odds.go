package ahead

import (
	"slices"
	"sync"

	"github.com/callflow/callflow/nodes"
)

const (
	// maxWays bounds the counts; past it they start again.
	maxWays = 100_000
	// maxCount lets what callers do now outweigh what they once did.
	maxCount = 1000
)

// Odds count which way calls have gone from each node. They hold nothing that anybody said.
type Odds struct {
	mu     sync.Mutex
	counts map[origin]map[string]float64 // by [Outcome.Move]
	ways   int
}

// An origin names its flow by file, so that counts outlast an edit.
type origin struct {
	file, node string
	purpose    nodes.Purpose
	mayLeave   bool
}

func originOf(p Point) origin {
	request := p.Request()
	return origin{p.Flow().File, request.Node, request.Purpose, mayLeave(request)}
}

// mayLeave is false for the request on entry to a talking node, which offers no edge.
func mayLeave(request *nodes.ModelRequest) bool {
	return slices.ContainsFunc(request.Functions, func(f nodes.Function) bool { return f.To != "" })
}

func (o *Odds) seen(p Point, way string) float64 {
	from := originOf(p)
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.counts[from][way]
}

func (o *Odds) add(p Point, way string) {
	from := originOf(p)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.counts == nil || o.ways == maxWays {
		o.counts, o.ways = map[origin]map[string]float64{}, 0
	}
	if o.counts[from] == nil {
		o.counts[from] = map[string]float64{}
	}
	counts := o.counts[from]
	if _, known := counts[way]; !known {
		o.ways++
	}
	counts[way]++
	if counts[way] > maxCount {
		for other := range counts {
			counts[other] /= 2
		}
	}
}
