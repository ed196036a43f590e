package agents

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxDepth   = 4
	maxEntries = 20_000
)

// A file may hold a flow. Its stamp changes when it is written.
type file struct{ id, path, stamp string }

func stampOf(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
}

// scan lists the candidates under root, those nearest to it first.
func scan(root string) ([]file, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []file{{idOf(filepath.Base(root)), root, stampOf(info)}}, nil
	}
	var files []file
	entries := 0
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if name != "." && (entry.IsDir() || mayBeFlow(entry.Name())) {
			entries++
		}
		switch {
		case name == ".":
			return err
		case entries > maxEntries:
			return fmt.Errorf("%s holds more than %d directories, YAML and JSON files; name the directory of the flows itself", root, maxEntries)
		case entry.IsDir() && (err != nil || hidden(entry.Name()) || entry.Name() == "node_modules" || strings.Count(name, "/") >= maxDepth):
			return fs.SkipDir
		case mayBeFlow(entry.Name()):
			full := filepath.Join(root, filepath.FromSlash(name))
			if info, err := os.Stat(full); err == nil && info.Mode().IsRegular() { // Stat follows links
				files = append(files, file{idOf(name), full, stampOf(info)})
			}
		}
		return nil
	})
	depth := func(f file) int { return strings.Count(f.path, string(filepath.Separator)) }
	slices.SortStableFunc(files, func(a, b file) int { return cmp.Compare(depth(a), depth(b)) })
	return files, err
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

func mayBeFlow(name string) bool {
	extension := path.Ext(strings.ToLower(name))
	kind := path.Ext(strings.TrimSuffix(strings.ToLower(name), extension))
	return !hidden(name) && slices.Contains([]string{".yaml", ".yml", ".json"}, extension) &&
		!slices.Contains([]string{".scenario", ".eval", ".rules", ".record", ".words"}, kind)
}

// idOf names an agent after its file, and NAME/flow.yaml after its directory.
func idOf(name string) string {
	id := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if directory := path.Dir(name); id == "flow" && directory != "." {
		return path.Base(directory)
	}
	return id
}

// changedFiles returns the clean paths that were written, or differ between two scans.
func changedFiles(before, now []file, written []string) map[string]bool {
	count := map[file]int{}
	for _, f := range slices.Concat(before, now) {
		count[f]++
	}
	changed := map[string]bool{}
	for f, scans := range count {
		if scans == 1 || slices.Contains(written, f.path) {
			changed[filepath.Clean(f.path)] = true
		}
	}
	return changed
}
