package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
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
		path := freePath(folder, fmt.Sprintf("%s-run-%d", fileStem(r.source.stem), run.Number))
		if failed := r.source.saveRun(ctx, run, path); failed != nil {
			err = errors.Join(err, fmt.Errorf("cannot save run %d of %s: %s", run.Number, r.Name, failed.Error()))
		} else {
			run.Saved = path
		}
	}
	return err
}

// saveRun writes a scenario that passes, so that its golden shows the call. It says in words what was wrong.
func (c *Case) saveRun(ctx context.Context, run *Run, path string) error {
	played := run.played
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

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// fileStem makes any name one that suits every file system.
func fileStem(name string) string {
	const longest = 50
	letters := []rune(strings.ToLower(notInName.ReplaceAllString(name, "-")))
	return cmp.Or(strings.Trim(string(letters[:min(len(letters), longest)]), "-"), "case")
}

func freePath(folder, stem string) string {
	path := filepath.Join(folder, stem+scenario.Suffix)
	for n := 2; scenario.CheckFree(path) != nil; n++ {
		path = filepath.Join(folder, fmt.Sprintf("%s-%d%s", stem, n, scenario.Suffix))
	}
	return path
}
