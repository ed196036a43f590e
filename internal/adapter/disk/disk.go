// Package disk writes the files that commands make for their user.
package disk

import (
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
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	if err := maybe.WriteFile(target, data, perm); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, causeOf(err))
	}
	return nil
}

// causeOf leaves out the name of the temporary file.
func causeOf(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
