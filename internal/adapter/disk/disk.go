// Package disk finds the files that commands are given, and writes those that they make.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// Write replaces a file whole or not at all, so that a full disk or a kill
// leaves what was there. It writes through a link, and keeps a file's permissions.
func Write(path string, data []byte, perm fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, perm) // a pipe or a device must not be replaced
	}
	target, err := targetOf(path)
	if err == nil {
		err = maybe.WriteFile(target, data, perm)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, causeOf(err))
	}
	return nil
}

// targetOf follows links, to a file that need not exist yet. It refuses one that
// is read-only, which renaming over it would not.
func targetOf(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = file.Close() // nothing was written
		return filepath.EvalSymlinks(path)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	folder, name := filepath.Split(path)
	folder, err = filepath.EvalSymlinks(cmp.Or(folder, "."))
	if err != nil {
		return "", err
	}
	if linked, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(linked) {
			linked = filepath.Join(folder, linked)
		}
		return targetOf(linked)
	}
	return filepath.Join(folder, name), nil
}

// causeOf leaves out the name of the temporary file.
func causeOf(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
