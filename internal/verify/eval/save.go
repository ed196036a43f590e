package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// save writes each run that has a failure, and overwrites nothing.
func (r *Result) save(ctx context.Context, folder string) (err error) {
	for _, run := range r.Runs {
		if len(run.Failures) == 0 {
			continue
		}
		path := scenario.FreePath(folder, r.StemOf(run))
		if failed := r.SaveRun(ctx, run, path); failed != nil {
			err = errors.Join(err, fmt.Errorf("cannot save run %d of %s: %s", run.Number, r.Name, failed.Error()))
		} else {
			run.Saved = path
		}
	}
	return err
}

// StemOf returns a name for the scenario of one of the runs.
func (r *Result) StemOf(run *Run) string {
	const longest = 50
	return fmt.Sprintf("%s-run-%d", cmp.Or(scenario.Stem(r.source.stem, longest), "case"), run.Number)
}

// SaveRun writes a failed run as a scenario that passes, so that its golden shows the call. It says in words what was wrong.
func (r *Result) SaveRun(ctx context.Context, run *Run, path string) error {
	c, played := r.source, run.played
	s, err := scenario.FromInputs(c.flow, played.Options, played.Inputs)
	if err != nil {
		return err
	}
	again := scenario.Play(ctx, c.flow, s, scenario.Options{})
	if len(again.Failures) > 0 {
		return errors.New(again.Failures[0].Message)
	}
	if way := CallOf(c.flow, again.Session, again.Events).Path; !slices.Equal(way, run.Path) {
		return fmt.Errorf("its scenario would take another path: %s", scenario.Route(way))
	}
	s.Description = fmt.Sprintf("Run %d of %s failed:", run.Number, filepath.Base(c.File)+strings.TrimPrefix(c.Name, c.File))
	for _, failure := range run.Failures {
		s.Description += "\n- " + failure.Message
	}
	for _, claim := range played.Unmet {
		claim.Text = played.Session.Redact(claim.Text)
		s.Unmet = append(s.Unmet, claim)
	}
	return scenario.Save(ctx, path, s, c.flow, graph.Of(c.flow).File)
}
