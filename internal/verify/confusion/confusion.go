// Package confusion adds up, over scenarios, which conditions a model takes for which.
package confusion

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/label"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/internal/verify/utterance"
)

// maxShown is how many different words the text gives for one confusion.
const maxShown = 5

// A Confusion is one choice being made at a node in place of another. Both are spelt as in a scenario.
type Confusion struct {
	Flow            string `json:"flow"`
	Node            string `json:"node"`
	Wanted          string `json:"wanted"`
	WantedCondition string `json:"wanted_condition,omitempty"`
	Chosen          string `json:"chosen"`
	ChosenCondition string `json:"chosen_condition,omitempty"`
	// Count is how often it happened, of the Runs in which a script wanted that choice there.
	Count int     `json:"count"`
	Runs  int     `json:"runs"`
	Words []Words `json:"words"`

	flow *flow.Flow
}

// Words are what the caller said before a wrong choice, and the first place where they did.
type Words struct {
	Text     string `json:"text"`
	Count    int    `json:"count"`
	Scenario string `json:"scenario"`
	Turn     int    `json:"turn"`
}

// A Table collects the tallies of any number of flows. The zero value is empty.
type Table struct {
	// GivenAway counts the choices for which the caller's words quote the condition.
	GivenAway int

	confusions []*Confusion
	byPair     map[pair]*Confusion
	runs       map[want]int
}

type want struct {
	flow         *flow.Flow
	node, choice string
}

type pair struct {
	want
	chosen string
}

// Add counts one scenario's tallies.
func (t *Table) Add(f *flow.Flow, tallies []scenario.Tally) {
	if t.runs == nil {
		t.runs, t.byPair = map[want]int{}, map[pair]*Confusion{}
	}
	for _, tally := range tallies {
		wanted := want{f, tally.Node, tally.Choice}
		t.runs[wanted] += tally.Runs
		if utterance.Echoes(tally.Words, tally.Conditions[tally.Choice]) {
			t.GivenAway++
		}
		for _, chosen := range slices.Sorted(maps.Keys(tally.Instead)) {
			key := pair{wanted, chosen}
			if t.byPair[key] == nil {
				t.byPair[key] = &Confusion{
					flow: f, Flow: graph.Of(f).File, Node: tally.Node,
					Wanted: tally.Choice, WantedCondition: tally.Conditions[tally.Choice], Chosen: chosen, ChosenCondition: tally.Conditions[chosen],
				}
				t.confusions = append(t.confusions, t.byPair[key])
			}
			t.byPair[key].add(Words{tally.Words, tally.Instead[chosen], tally.Scenario, tally.Turn})
		}
	}
}

func (c *Confusion) add(words Words) {
	c.Count += words.Count
	if at := slices.IndexFunc(c.Words, func(known Words) bool { return known.Text == words.Text }); at >= 0 {
		c.Words[at].Count += words.Count
	} else {
		c.Words = append(c.Words, words)
	}
}

// Confusions returns them with the most frequent first, and so the words of each.
func (t *Table) Confusions() []Confusion {
	all := []Confusion{}
	for _, c := range t.confusions {
		c.Runs = t.runs[want{c.flow, c.Node, c.Wanted}]
		slices.SortStableFunc(c.Words, func(a, b Words) int { return cmp.Compare(b.Count, a.Count) })
		all = append(all, *c)
	}
	slices.SortStableFunc(all, func(a, b Confusion) int { return cmp.Compare(b.Count, a.Count) })
	return all
}

// String returns several whole lines.
func (c Confusion) String() string {
	labels := label.For(c.flow)
	var text strings.Builder
	fmt.Fprintf(&text, "%s: confused at %s, in %d of %d runs\n", c.Flow, labels.Named(graph.Of(c.flow).ByID[c.Node]), c.Count, c.Runs)
	for _, side := range [][3]string{{"wanted", c.Wanted, c.WantedCondition}, {"chosen", c.Chosen, c.ChosenCondition}} {
		fmt.Fprintln(&text, strings.TrimSuffix(fmt.Sprintf("  %s %s: %s", side[0], labels.Short(side[1]), labels.Short(side[2])), ": "))
	}
	for _, words := range c.Words[:min(len(c.Words), maxShown)] {
		fmt.Fprintf(&text, "  %d× after: %s\n", words.Count, golden.Text(cmp.Or(words.Text, "(no words)")))
	}
	if more := len(c.Words) - maxShown; more > 0 {
		fmt.Fprintf(&text, "  and %d more, which --json lists\n", more)
	}
	return text.String()
}
