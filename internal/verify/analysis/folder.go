package analysis

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// A generated scenario's first line holds the format's version, and checksums
// of the scenario and its golden. Only files that still match them are gen's own.
const stampFormat = "# callflow gen 1 %s %s (edit this file, and gen leaves it alone)\n"

var stampPattern = regexp.MustCompile(`^# callflow gen 1 ([0-9a-f]+) ([0-9a-f]+) .*\n`)

// checksum ignores the line ends that Git gives a file on Windows.
func checksum(parts ...[]byte) string {
	sum := sha256.Sum256(bytes.ReplaceAll(bytes.Join(parts, []byte{0}), []byte("\r\n"), []byte("\n")))
	return fmt.Sprintf("%x", sum[:6])
}

// Changes are the paths of the scenarios that writing a suite touched, or left alone.
type Changes struct {
	// Written were new or have changed; Unchanged were as they should be.
	Written   []string `json:"written"`
	Unchanged []string `json:"unchanged"`
	// Removed had been generated, and are no longer needed.
	Removed []string `json:"removed"`
	// Kept are the user's own, under a name that the suite wanted.
	Kept []string `json:"kept"`
}

// A folder is where one flow's generated scenarios go. Those of another flow are not its own.
type folder struct {
	path, flowPath string
	keepsAll       bool
}

// writers is how many pairs of files are written at once. Each write waits for the disk, which serves many in one go.
const writers = 16

// A pair is a scenario's file and what is to be in it and in its golden.
type pair struct {
	file             string
	scenario, golden []byte
}

// Write puts the suite in a folder. It replaces and removes only the files that
// it wrote for the same flowPath and that nobody has edited since. If it fails or
// is stopped it removes nothing, and another run finishes the job.
func (s *Suite) Write(ctx context.Context, path, flowPath string) (Changes, error) {
	return s.write(ctx, folder{path: path, flowPath: flowPath})
}

// Add is [Suite.Write] that replaces and removes nothing.
func (s *Suite) Add(ctx context.Context, path, flowPath string) (Changes, error) {
	return s.write(ctx, folder{path: path, flowPath: flowPath, keepsAll: true})
}

func (s *Suite) write(ctx context.Context, f folder) (Changes, error) {
	changes := Changes{[]string{}, []string{}, []string{}, []string{}}
	path, flowPath := f.path, f.flowPath
	if ctx.Err() != nil {
		return changes, context.Cause(ctx)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return changes, err
	}
	used := map[string]bool{}
	var pairs []pair
	for _, test := range s.Tests {
		file := f.file(test.Name)
		for n := 2; used[file] || scenario.CheckFree(file) != nil && !f.owns(file, test.Golden); n++ {
			if !used[file] && !slices.Contains(changes.Kept, file) {
				changes.Kept = append(changes.Kept, file)
			}
			file = f.file(fmt.Sprintf("%s-%d", test.Name, n))
		}
		used[file] = true
		text := fmt.Appendf(nil, stampFormat+"%s", checksum([]byte(flowPath), test.Scenario), checksum(test.Golden), test.Scenario)
		if holds(file, text) && holds(golden.PathOf(file), test.Golden) {
			changes.Unchanged = append(changes.Unchanged, file)
		} else {
			changes.Written = append(changes.Written, file)
			pairs = append(pairs, pair{file, text, test.Golden})
		}
	}
	if err := writeAll(ctx, pairs); err != nil {
		return changes, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if file := filepath.Join(path, entry.Name()); strings.HasSuffix(file, scenario.Suffix) && !used[file] && f.owns(file, nil) {
			err = errors.Join(err, os.RemoveAll(golden.PathOf(file)), os.Remove(file))
			changes.Removed = append(changes.Removed, file)
		}
	}
	return changes, err
}

// writeAll begins no pair after a failure or a signal, and finishes those that it has begun.
func writeAll(ctx context.Context, pairs []pair) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for _, p := range pairs {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return p.write()
		})
	}
	return group.Wait()
}

// write goes in the order that leaves a half-written pair one that [folder.owns].
func (p pair) write() error {
	files := []string{p.file, golden.PathOf(p.file)}
	content := map[string][]byte{files[0]: p.scenario, files[1]: p.golden}
	if scenario.CheckFree(p.file) != nil {
		slices.Reverse(files)
	}
	for _, file := range files {
		if err := disk.Write(file, content[file], 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) file(name string) string { return filepath.Join(f.path, name+scenario.Suffix) }

// readPlain refuses a link, which writing would follow to somebody's file.
func readPlain(file string) ([]byte, error) {
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fs.ErrInvalid
	}
	return os.ReadFile(file)
}

func holds(file string, want []byte) bool {
	data, err := readPlain(file)
	return err == nil && checksum(data) == checksum(want)
}

// owns reports whether a scenario is as gen wrote it, and its golden too, or gone, or as it is about to be.
func (f folder) owns(file string, newGolden []byte) bool {
	text, _ := readPlain(file) // what cannot be read has no stamp
	stamp := stampPattern.FindSubmatch(text)
	if f.keepsAll || stamp == nil || string(stamp[1]) != checksum([]byte(f.flowPath), text[len(stamp[0]):]) {
		return false
	}
	stored, err := readPlain(golden.PathOf(file))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return checksum(stored) == string(stamp[2]) || newGolden != nil && checksum(stored) == checksum(newGolden)
}
