// Package replay runs past calls again, whether callflow recorded them or Retell logged them.
package replay

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/record"
)

// A Call is one past call as it ran again. At most one of Err, Unjudged and Divergence is set.
type Call struct {
	// File is where it was read. ID is Retell's id of the call, and empty for a record.
	File, ID string
	// Flow is what it ran on.
	Flow *flow.Flow
	// Result has the events and the divergence. Its Session is nil if nothing ran.
	record.Result
	// Cut says that a record's last line is incomplete, and was left out.
	Cut bool
	// Unjudged says why one of Retell's logs shows neither that the flow takes the call's path, nor that it does not.
	Unjudged string
	// Err says why the call could not be read. It names the file.
	Err error
}

// Same reports whether the flow went the way of the call.
func (c *Call) Same() bool { return c.Err == nil && c.Unjudged == "" && c.Divergence == nil }

// Path replays each call in a file, or below a folder, on f. If f is nil, a record
// runs on the flow that it holds. It yields at least one call, and its last has
// the context's error if that ends it early.
func Path(ctx context.Context, path string, f *flow.Flow) iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		files, err := filesAt(path)
		if err != nil {
			yield(&Call{File: path, Err: err})
			return
		}
		for _, file := range files {
			if err := ctx.Err(); err != nil {
				yield(&Call{File: file, Err: err})
				return
			}
			r, err := record.Load(file)
			if !yield(ofRecord(file, r, err, f)) {
				return
			}
		}
	}
}

// Bytes is [Path] for the content of a file, which errors call by name.
func Bytes(_ context.Context, name string, data []byte, f *flow.Flow) iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		r, err := record.Read(bytes.NewReader(data))
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		yield(ofRecord(name, r, err, f))
	}
}

func filesAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	files, err := record.Find(path)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("there are no records in %s", path)
	}
	return files, err
}

func ofRecord(file string, r *record.Record, err error, f *flow.Flow) *Call {
	if err != nil {
		return &Call{File: file, Err: err}
	}
	result, err := r.Replay(f)
	if err != nil {
		return &Call{File: file, Err: fmt.Errorf("%s: %w", file, err)}
	}
	return &Call{File: file, Flow: cmp.Or(f, r.Flow), Result: *result, Cut: r.Cut}
}
