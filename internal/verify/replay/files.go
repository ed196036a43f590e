package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/recordfile"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/retell"
)

const maxBytes = recordfile.MaxBytes

var (
	errTooLarge   = fmt.Errorf("the file is larger than the limit of %d MiB", maxBytes>>20)
	logExtensions = []string{".json", ".jsonl", ".ndjson"}
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isRecord(name string, data []byte) bool {
	return strings.HasSuffix(name, record.Suffix) || record.Opens(data)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err == nil && len(data) > maxBytes {
		err = fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return data, err
}

// ErrNoCalls is the error of a folder with nothing to replay.
var ErrNoCalls = errors.New("there are no records")

// replayFolder passes over the files that hold no call, such as the flow itself.
func replayFolder(ctx context.Context, folder string, f *flow.Flow, yield func(*Call) bool) {
	files, err := record.FindFiles(folder, func(path string) bool { return mayBeLog(path) || record.Is(path) })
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
	data, err := readFile(path)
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
