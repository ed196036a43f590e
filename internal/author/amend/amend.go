// Package amend fits a scenario's file to a flow that has changed, so that its
// call can be accepted although it takes another route. It changes only what
// it must, and never a claim such as not_visited: those are the author's demands.
package amend

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// maxEdits bounds the work on one file. Each edit plays the call again.
const maxEdits = 100

// An Amendment is a scenario that passes.
type Amendment struct {
	Text []byte
	// Changes say in words how Text differs from the file. There are none if it passed as it was.
	Changes []string
	Call    *scenario.Result
}

// An amender holds a scenario's file, and its call as the file stands.
type amender struct {
	Amendment
	flow *flow.Flow
	path string
	file *rewrite.File
}

// Scenario returns the text of the file at path, amended to pass on f, or the failure that no edit mends.
func Scenario(ctx context.Context, f *flow.Flow, path string, text []byte) (*Amendment, error) {
	a := &amender{flow: f, path: path}
	if err := a.load(ctx, text); err != nil {
		return nil, err
	}
	for len(a.Call.Failures) > 0 {
		failure := a.Call.Failures[0]
		change, mendable := a.mend(ctx, failure)
		if !mendable {
			return nil, errors.New(failure.Message)
		}
		if len(a.Changes) == maxEdits {
			return nil, fmt.Errorf("it would take more than %d edits", maxEdits)
		}
		before := a.Text
		if err := a.apply(ctx, change); err != nil {
			return nil, err
		}
		if slices.Equal(before, a.Text) {
			return nil, errors.New(failure.Message)
		}
		a.Changes = append(a.Changes, a.Call.Session.Redact(change.words))
	}
	return &a.Amendment, nil
}

func (a *amender) load(ctx context.Context, text []byte) error {
	script, err := scenario.Parse(a.path, text)
	if err != nil {
		return err
	}
	a.Text = text
	a.Call = scenario.Play(ctx, a.flow, script, scenario.Options{})
	a.file, err = rewrite.Open(a.path, text)
	return err
}

// An edit gives a path a value, or removes it if that is nil.
type edit struct {
	path  rewrite.Path
	value *document.Node
	words string
}

func (a *amender) apply(ctx context.Context, change edit) error {
	path := change.path
	for change.value == nil && len(path) > 1 && isOnlyChild(a.file.Root, path) {
		path = path[:len(path)-1]
	}
	if err := a.file.Set(path, change.value); err != nil {
		return err
	}
	text, err := a.file.Bytes()
	if err != nil {
		return err
	}
	return a.load(ctx, text)
}

func isOnlyChild(root *document.Node, path rewrite.Path) bool {
	parent := path[:len(path)-1].In(root)
	return len(parent.Fields)+len(parent.Items) == 1
}

// keepsToScript reports whether, after an edit, the call would use all of its turns, choices and mocks.
func (a *amender) keepsToScript(ctx context.Context, change edit) bool {
	trial := &amender{flow: a.flow, path: a.path}
	if trial.load(ctx, a.Text) != nil || trial.apply(ctx, change) != nil {
		return false
	}
	return !slices.ContainsFunc(trial.Call.Failures, func(failure flow.Problem) bool { return failure.Code != "unexpected" })
}
