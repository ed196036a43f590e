package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

// meanings are the embeddings of an index's passages, which are made in the background.
type meanings struct{ latest atomic.Pointer[embedding] }

// An embedding is one attempt at them. Its vectors and err are set when done closes.
type embedding struct {
	done    chan struct{}
	stop    context.CancelFunc
	vectors map[passage][]float32
	err     error
}

func (e *embedding) finished() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

// embed starts an attempt, unless one is under way or has worked. It reuses the vectors of an earlier index.
func (x *index) embed(embedder *Embedder, earlier *index) {
	last := x.latest.Load()
	if embedder == nil || last != nil && (!last.finished() || last.err == nil) {
		return
	}
	if earlier != nil {
		last = earlier.latest.Load()
	}
	ctx, stop := context.WithCancel(context.Background())
	attempt := &embedding{done: make(chan struct{}), stop: stop, vectors: map[passage][]float32{}}
	var missing []passage
	for _, p := range x.passages {
		if last != nil && last.finished() && last.vectors[p] != nil {
			attempt.vectors[p] = last.vectors[p]
		} else {
			missing = append(missing, p)
		}
	}
	x.latest.Store(attempt)
	go func() {
		defer close(attempt.done)
		attempt.err = attempt.add(ctx, embedder, missing)
	}()
}

func (e *embedding) add(ctx context.Context, embedder *Embedder, passages []passage) error {
	for batch := range slices.Chunk(passages, maxBatch) {
		var texts []string
		for _, p := range batch {
			texts = append(texts, p.title+"\n"+p.text)
		}
		vectors, err := embedder.embed(ctx, texts)
		if err != nil {
			return err
		}
		for i, p := range batch {
			e.vectors[p] = vectors[i]
		}
	}
	return nil
}

func (m *meanings) stopEmbedding() {
	if last := m.latest.Load(); last != nil {
		last.stop()
		<-last.done
	}
}

func (x *index) byMeaning(ctx context.Context, embedder *Embedder, query string, count int) ([]passage, error) {
	attempt := x.latest.Load()
	select {
	case <-attempt.done:
	case <-ctx.Done():
		return nil, errors.New("the passages are still being embedded")
	}
	if attempt.err != nil {
		return nil, attempt.err
	}
	asked, err := embedder.embed(ctx, []string{query})
	if err != nil {
		return nil, err
	}
	order, closeness := make([]int, len(x.passages)), make([]float32, len(x.passages))
	for i, p := range x.passages {
		vector := attempt.vectors[p]
		if len(vector) != len(asked[0]) {
			return nil, fmt.Errorf("the embeddings have %d and %d dimensions", len(vector), len(asked[0]))
		}
		order[i], closeness[i] = i, dot(vector, asked[0])
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(closeness[b], closeness[a]) })
	var found []passage
	for _, i := range order[:min(count, len(order))] {
		found = append(found, x.passages[i])
	}
	return found, nil
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
