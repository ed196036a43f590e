// Package testkit has helpers for tests in more than one module. The packages
// below it are stand-ins, the demo server and the load generator.
package testkit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A Folder is a directory of flows for one test.
type Folder struct {
	T    *testing.T
	Path string
}

// NewFolder copies files, and the files of directories, into a new folder.
func NewFolder(t *testing.T, sources ...string) Folder {
	f := Folder{t, t.TempDir()}
	for _, source := range sources {
		if data, err := os.ReadFile(source); err == nil {
			f.Write(filepath.Base(source), string(data))
		} else {
			Must(t, os.CopyFS(f.Path, os.DirFS(source)))
		}
	}
	return f
}

// Write puts a file in the folder.
func (f Folder) Write(name, text string) {
	f.T.Helper()
	Must(f.T, os.WriteFile(filepath.Join(f.Path, name), []byte(text), 0o644))
}

// Read returns a file's text.
func (f Folder) Read(name string) string {
	f.T.Helper()
	data, err := os.ReadFile(filepath.Join(f.Path, name))
	Must(f.T, err)
	return string(data)
}

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test with a diff.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// Contains fails the test for each part that text lacks.
func Contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// Missing skips a test that lacks something, except in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("there is no", what)
	}
	t.Skip("there is no", what)
}
