// Package replay runs past calls again, whether callflow recorded them or Retell logged them.
package replay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/retell"
	"github.com/callflow/callflow/interpreter"
)

// NeedsFlow is why a log from Retell is not judged where no flow is given.
const NeedsFlow = "a log from Retell does not hold its flow, so one must be given"

// A Call is one past call as it ran again. At most one of Err, Unjudged and Divergence is set.
type Call struct {
	// File is where it was read. ID is Retell's id of the call, and empty for a record.
	File, ID string
	// Listed says that its file is a list of calls.
	Listed bool
	// Flow is what it ran on.
	Flow *flow.Flow
	// Result has the events and the divergence. Its Session is nil if nothing ran.
	record.Result
	// Said is the whole call as it was, wherever the flow parts from it.
	Said []interpreter.Entry
	// Cut says that a record's last line is incomplete, and was left out.
	Cut bool
	// Unjudged says why one of Retell's logs shows neither that the flow takes the call's path, nor that it does not.
	Unjudged string
	// Err says why the call could not be read. It names the file.
	Err error

	// source has the call's options, and for a record all else. given is the flow that was asked for, if any.
	source *record.Record
	given  *flow.Flow
	// interim marks the body of a webhook from before the end of the call.
	interim bool
}

// Same reports whether the flow went the way of the call.
func (c *Call) Same() bool { return c.Err == nil && c.Unjudged == "" && c.Divergence == nil }

// Label names the call in a report: by its file, and in a list by its id too.
func (c *Call) Label() string {
	if c.Listed && c.ID != "" {
		return c.File + " " + golden.Text(c.ID)
	}
	return c.File
}

// Save writes the call as a scenario with its golden, as [record.Record.Save] does.
func (c *Call) Save(ctx context.Context, path string) (diff string, err error) {
	if c.Session == nil {
		return "", errors.New("nothing of the call was replayed, so there is nothing to save")
	}
	return c.source.Save(ctx, path, &c.Result, c.given)
}

// Path replays each call in a file, or below a folder, on f. If f is nil, a record
// runs on the flow that it holds. It yields at least one call, and its last has
// the context's error if that ends it early.
func Path(ctx context.Context, path string, f *flow.Flow) iter.Seq[*Call] {
	return tidied(ctx, path, func(yield func(*Call) bool) {
		if disk.IsFolder(path) {
			replayFolder(ctx, path, f, yield)
			return
		}
		data, err := record.ReadFile(path)
		if err != nil {
			yield(&Call{File: path, Err: err})
			return
		}
		replayData(ctx, path, data, f, yield)
	})
}

// tidied stops when the context ends. It also holds back the webhooks from the start or middle
// of a call, and drops those whose call is there in full.
func tidied(ctx context.Context, name string, calls iter.Seq[*Call]) iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		var interim []*Call
		whole := map[string]bool{}
		for call := range calls {
			switch {
			case ctx.Err() != nil:
				yield(&Call{File: name, Err: ctx.Err()})
				return
			case call.interim && call.ID != "":
				interim = append(interim, call)
			case !yield(call):
				return
			default:
				whole[call.ID] = true
			}
		}
		for _, call := range interim {
			if !whole[call.ID] && !yield(call) {
				return
			}
		}
	}
}

// replayData yields the calls in a file that was asked for by name.
func replayData(ctx context.Context, name string, data []byte, f *flow.Flow, yield func(*Call) bool) {
	if !isRecord(name, data) {
		if len(bytes.TrimSpace(data)) == 0 {
			yield(failed(name, errors.New("the file is empty")))
			return
		}
		if file, err := retell.Read(data); !errors.Is(err, retell.ErrNotLog) {
			replayLogs(ctx, name, file, err, f, yield)
			return
		}
	}
	call := replayRecord(name, data, f)
	if errors.Is(call.Err, record.ErrNotRecord) {
		call.Err = fmt.Errorf("%w; nor does it hold a call from Retell, which has call_id and transcript_with_tool_calls", call.Err)
	}
	yield(call)
}

func replayRecord(name string, data []byte, f *flow.Flow) *Call {
	r, err := record.Parse(data)
	if err != nil {
		return failed(name, err)
	}
	result, err := r.Replay(f)
	if err != nil {
		return failed(name, err)
	}
	return &Call{File: name, Flow: cmp.Or(f, r.Flow), Result: *result, Said: r.Transcript(), Cut: r.Cut, source: r, given: f}
}

// replayLogs yields a file's calls, and then the fault that followed them, if any. It reports whether to go on.
func replayLogs(ctx context.Context, name string, file retell.File, fault error, f *flow.Flow, yield func(*Call) bool) bool {
	for _, log := range file.Logs {
		call := &Call{File: name, ID: log.ID, Listed: file.List || fault != nil, Flow: f, Said: log.Transcript(), given: f, interim: log.Interim}
		if err := call.follow(ctx, log); err != nil {
			call.Err = fmt.Errorf("%s: %w", call.Label(), err)
		}
		if !yield(call) {
			return false
		}
	}
	return fault == nil || yield(failed(name, fault))
}

func (c *Call) follow(ctx context.Context, log *retell.Log) error {
	if log.Err != nil {
		return log.Err
	}
	if c.Flow == nil {
		c.Unjudged = NeedsFlow
		return nil
	}
	result, err := log.Replay(ctx, c.Flow)
	if err != nil {
		return err
	}
	c.Result = result.Result
	c.Unjudged = result.Unjudged
	c.source = &record.Record{Flow: c.Flow, Options: log.Options()}
	return nil
}

func failed(name string, err error) *Call {
	return &Call{File: name, Err: fmt.Errorf("%s: %w", name, err)}
}
