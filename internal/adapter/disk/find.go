package disk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Open is [os.Open] for those that take any [fs.File].
func Open(path string) (fs.File, error) { return os.Open(path) }

// IsFolder is false for a path that cannot be looked at.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Find returns the wanted files below a folder, in order. It passes over hidden files and folders, and node_modules.
func Find(folder string, wanted func(path string) bool) (found []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("in %s: %w", folder, err)
		}
		path := filepath.Join(folder, name)
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case entry.IsDir() && (hidden || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && !hidden && wanted(path):
			found = append(found, path)
		}
		return nil
	})
	return found, err
}
