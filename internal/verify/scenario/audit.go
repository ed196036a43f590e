package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Tally says how often a real model made one of a scenario's choices.
type Tally struct {
	Scenario string `json:"scenario"`
	// Turn is 0 for the start.
	Turn   int    `json:"turn"`
	Node   string `json:"node"`
	Choice string `json:"choice"`
	Made   int    `json:"made"`
	Runs   int    `json:"runs"`
	// Instead counts the other choices.
	Instead map[string]int `json:"instead"`
	// Words are the caller's in that turn, and Conditions those of the choices on offer.
	Words      string            `json:"words,omitempty"`
	Conditions map[string]string `json:"-"`
}

func (t Tally) String() string {
	text := fmt.Sprintf("turn %d at %s: %s chosen %d/%d", t.Turn, t.Node, t.Choice, t.Made, t.Runs)
	var others []string
	for _, name := range slices.Sorted(maps.Keys(t.Instead)) {
		others = append(others, fmt.Sprintf("%s %d", name, t.Instead[name]))
	}
	if others != nil {
		text += "; instead " + strings.Join(others, ", ")
	}
	return text
}

// Audit plays a scenario several times, and at each of its choices asks
// options.Model too. The call keeps to the script, so one wrong choice hides no
// later one. A choice made in less than percent of the runs fails it.
func (suite *Suite) Audit(ctx context.Context, path string, options Options, runs int, percent float64) Outcome {
	s, f, err := suite.Open(path)
	if err != nil {
		return Outcome{Err: err}
	}
	outcome := Outcome{Flow: f}
	options.audit = true
	for range runs {
		outcome.Result = Play(ctx, f, s, options)
		outcome.Err = outcome.Result.Err()
		if outcome.Err != nil {
			return outcome
		}
		for i, made := range outcome.Result.choices {
			if i == len(outcome.Tallies) {
				outcome.Tallies = append(outcome.Tallies, made.tally(path))
			}
			tally := &outcome.Tallies[i]
			tally.Runs++
			if made.made == made.scripted {
				tally.Made++
			} else {
				tally.Instead[made.made]++
			}
		}
	}
	for _, tally := range outcome.Tallies {
		if 100*float64(tally.Made) < percent*float64(tally.Runs) {
			outcome.Err = errors.Join(outcome.Err, fmt.Errorf("turn %d at %s is below %g%%", tally.Turn, tally.Node, percent))
		}
	}
	return outcome
}
