package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/retell"
)

var logExtensions = []string{".json", ".jsonl", ".ndjson"}

func isRecord(name string, data []byte) bool {
	return strings.HasSuffix(name, record.Suffix) || record.Opens(data)
}

// ErrNoCalls is the error of a folder with nothing to replay.
var ErrNoCalls = errors.New("there are no records")

// replayFolder passes over the files that hold no call, such as the flow itself.
func replayFolder(ctx context.Context, folder string, f *flow.Flow, yield func(*Call) bool) {
	files, err := disk.Find(folder, func(path string) bool { return mayBeLog(path) || record.Is(path) })
	if err != nil {
		yield(&Call{File: folder, Err: err})
		return
	}
	found := false
	note := func(call *Call) bool {
		found = true
		return yield(call)
	}
	for _, path := range files {
		if !replayFound(ctx, path, f, note) {
			return
		}
	}
	if !found {
		yield(&Call{File: folder, Err: fmt.Errorf("%w in %s, and no logs from Retell", ErrNoCalls, folder)})
	}
}

func mayBeLog(path string) bool {
	if !slices.Contains(logExtensions, strings.ToLower(filepath.Ext(path))) {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular() // what cannot be opened is reported
}

// replayFound reports whether to go on.
func replayFound(ctx context.Context, path string, f *flow.Flow, yield func(*Call) bool) bool {
	data, err := record.ReadFile(path)
	switch {
	case err != nil || ctx.Err() != nil:
		return yield(&Call{File: path, Err: errors.Join(err, ctx.Err())})
	case isRecord(path, data):
		return yield(replayRecord(path, data, f))
	}
	file, err := retell.Read(data)
	if errors.Is(err, retell.ErrNotLog) || errors.Is(err, retell.ErrEmptyList) {
		return true
	}
	return replayLogs(ctx, path, file, err, f, yield)
}
