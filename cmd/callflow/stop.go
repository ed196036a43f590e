package main

import (
	"context"

	"github.com/callflow/callflow/flow"
)

// unlessStopped lets Ctrl-C end work that does not watch for it, by leaving it
// behind. The process is about to exit, so the work must write no file.
func unlessStopped[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return none, context.Cause(ctx)
}

// loadFlow can be stopped, also while it waits on a pipe.
func loadFlow(ctx context.Context, path string) (*flow.Flow, error) {
	return unlessStopped(ctx, func() (*flow.Flow, error) { return flow.Load(path) })
}
