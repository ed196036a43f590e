package record

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// Suffix ends the name of a record's file, by convention.
const Suffix = ".record.jsonl"

const sniffLength = 64

// Is reports whether a file is a record, by its name or else by how it starts.
func Is(path string) bool {
	if strings.HasSuffix(path, Suffix) {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, sniffLength)) // what cannot be read is no record
	return Opens(start)
}

// Opens reports whether data starts as a record does.
func Opens(data []byte) bool {
	start, _ := document.Decode(data[:min(len(data), sniffLength)])
	return bytes.HasPrefix(bytes.Join(bytes.Fields(start), nil), []byte(opening))
}

// Find returns the records below a folder, in order.
func Find(folder string) ([]string, error) { return FindFiles(folder, Is) }

// FindFiles returns the wanted files below a folder, in order. Hidden files and folders are passed over.
func FindFiles(folder string, wanted func(path string) bool) (found []string, err error) {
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
