package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/callflow/callflow/internal/core/graph"
)

const maxWords = 16

// A Query picks calls. Its zero value picks all, newest first.
type Query struct {
	// Words must each be in the call's id, the caller's number or words, a value that was set, a tool's error, or the summary.
	Words string
	// Since and Until bound the start, in Unix milliseconds, unless they are 0.
	Since, Until int64
	Outcome      string
	// With is failures, slow, loops, unsuccessful or negative.
	With string
	Spot Spot
	// Order is oldest, longest or slowest.
	Order string
}

var orders = map[string]func(a, b *Digest) int{
	"oldest":  func(a, b *Digest) int { return cmp.Compare(a.Started, b.Started) },
	"longest": func(a, b *Digest) int { return cmp.Compare(b.Length, a.Length) },
	"slowest": func(a, b *Digest) int { return cmp.Compare(b.Wait, a.Wait) },
}

// Check says what is wrong with a query, if anything.
func (q Query) Check() error {
	switch {
	case len(strings.Fields(q.Words)) > maxWords:
		return fmt.Errorf("a search has up to %d words", maxWords)
	case q.With != "" && traits[q.With] == 0:
		return fmt.Errorf("with is %.40q; want one of %s", q.With, strings.Join(slices.Sorted(maps.Keys(traits)), ", "))
	case q.Order != "" && orders[q.Order] == nil:
		return fmt.Errorf("order is %.40q; want one of %s", q.Order, strings.Join(slices.Sorted(maps.Keys(orders)), ", "))
	default:
		return nil
	}
}

// Pick returns the calls that a query picks, in its order. Its spot is on g, which is nil for a flow that has never loaded.
func (v View) Pick(q Query, g *graph.Graph) []*Digest {
	words, wanted := strings.Fields(strings.ToLower(q.Words)), traits[q.With]
	locator := newLocator(g)
	isAtSpot := func(f unique.Handle[fact]) bool { return slices.Contains(locator.spotsOf(f), q.Spot) }
	picked := []*Digest{}
	for _, d := range v.Calls {
		switch {
		case q.Since != 0 && d.Started < q.Since || q.Until != 0 && d.Started > q.Until:
		case q.Outcome != "" && d.Outcome != q.Outcome || d.traits&wanted != wanted:
		case slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(d.text, word) }):
		case q.Spot == Spot{} || slices.ContainsFunc(d.facts, isAtSpot):
			picked = append(picked, d)
		}
	}
	if order := orders[q.Order]; order != nil {
		slices.SortFunc(picked, func(a, b *Digest) int {
			if sign := order(a, b); sign != 0 {
				return sign
			}
			return cmp.Or(cmp.Compare(b.Started, a.Started), strings.Compare(b.key, a.key))
		})
	}
	return picked
}
