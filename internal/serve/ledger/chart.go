package ledger

import (
	"cmp"
	"slices"
	"unique"

	"github.com/callflow/callflow/internal/core/graph"
)

// longestCounted is the wait, in milliseconds, as which any longer one goes into a percentile.
const longestCounted = 60_000

// A Chart is many calls in figures. Each counts calls, however often something happened in one.
type Chart struct {
	Figures []Figure `json:"figures"`
	// Outcomes have the commonest first.
	Outcomes []Outcome `json:"outcomes"`
	// Elsewhere is how many calls took an edge that the flow no longer has.
	Elsewhere int `json:"elsewhere"`
	// MedianWait and Wait95 are over all turns, in milliseconds, or -1.
	MedianWait int `json:"medianWait"`
	Wait95     int `json:"wait95"`
}

// A Figure is how many calls a query with its spot would pick.
type Figure struct {
	Spot
	Calls int `json:"calls"`
}

// An Outcome is how many calls ended in one way.
type Outcome struct {
	Name  string `json:"name"`
	Calls int    `json:"calls"`
}

// ChartOf puts calls on a flow, whichever version of it they ran. g may be nil.
func ChartOf(calls []*Digest, g *graph.Graph) Chart {
	chart := Chart{Outcomes: outcomesOf(calls)}
	chart.Figures, chart.Elsewhere = figuresOf(calls, g)
	chart.MedianWait, chart.Wait95 = waitsOf(calls)
	return chart
}

// A tally counts each call once, if it is given them one after another.
type tally struct {
	calls int
	last  *Digest
}

func (t *tally) count(d *Digest) {
	if t.last != d {
		t.calls++
		t.last = d
	}
}

func figuresOf(calls []*Digest, g *graph.Graph) (figures []Figure, elsewhere int) {
	locator := newLocator(g)
	bySpot, lost := map[Spot]*tally{}, &tally{}
	talliesOf := func(handle unique.Handle[fact]) (tallies []*tally) {
		for _, spot := range locator.spotsOf(handle) {
			bySpot[spot] = cmp.Or(bySpot[spot], &tally{})
			tallies = append(tallies, bySpot[spot])
		}
		if f := handle.Value(); tallies == nil && f.kind == Traffic && !f.undrawn() {
			return []*tally{lost}
		}
		return tallies
	}
	byFact := map[unique.Handle[fact]][]*tally{}
	for _, d := range calls {
		for _, f := range d.facts {
			tallies, known := byFact[f]
			if !known {
				tallies = talliesOf(f)
				byFact[f] = tallies
			}
			for _, t := range tallies {
				t.count(d)
			}
		}
	}
	figures = []Figure{}
	for spot, t := range bySpot {
		figures = append(figures, Figure{spot, t.calls})
	}
	slices.SortFunc(figures, func(a, b Figure) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.At, b.At)) })
	return figures, lost.calls
}

func outcomesOf(calls []*Digest) []Outcome {
	counts := map[string]int{}
	for _, d := range calls {
		counts[d.Outcome]++
	}
	outcomes := []Outcome{}
	for name, count := range counts {
		outcomes = append(outcomes, Outcome{name, count})
	}
	slices.SortFunc(outcomes, func(a, b Outcome) int { return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Name, b.Name)) })
	return outcomes
}

func waitsOf(calls []*Digest) (median, p95 int) {
	turns, total := make([]int, longestCounted+1), 0
	for _, d := range calls {
		total += len(d.waits)
		for _, wait := range d.waits {
			turns[min(wait, longestCounted)]++
		}
	}
	percentile := func(percent int) int {
		seen := 0
		for wait, count := range turns {
			seen += count
			if seen > 0 && seen*100 >= total*percent {
				return wait
			}
		}
		return -1
	}
	return percentile(50), percentile(95)
}
