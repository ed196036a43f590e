package record

import (
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/callflow/callflow/internal/adapter/disk"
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
func Find(folder string) ([]string, error) { return disk.Find(folder, Is) }
