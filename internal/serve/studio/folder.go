package studio

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// folder returns the directory of the flows, also where one file is served.
func (s *studio) folder() string {
	if info, err := os.Stat(s.Agents.Root()); err == nil && !info.IsDir() {
		return filepath.Dir(s.Agents.Root())
	}
	return s.Agents.Root()
}

// shownPath returns a path as it is seen from the flows folder.
func (s *studio) shownPath(path string) string {
	if relative, err := filepath.Rel(s.folder(), path); err == nil {
		return filepath.ToSlash(relative)
	}
	return filepath.Base(path)
}

// inside follows the links in a path, and returns where it ends within the flows folder.
func (s *studio) inside(path string) (string, error) {
	folder, folderErr := realPath(s.folder())
	target, err := realPath(path)
	if err := errors.Join(folderErr, err); err != nil {
		return "", err
	}
	relative, err := filepath.Rel(folder, target)
	if err != nil || !filepath.IsLocal(relative) {
		return "", refused("%s is a link to a place outside the flows folder, where the studio does not write", s.shownPath(path))
	}
	return relative, nil
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// replaceFile puts data in the place of old in one step, so that a reader or a
// crash finds one or the other. It refuses if the file no longer holds old.
func (s *studio) replaceFile(path string, old, data []byte) error {
	name, err := s.inside(path)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(s.folder())
	if err != nil {
		return err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return refused("%s is read-only", s.shownPath(path))
	}
	// The dot hides it from the catalog.
	temporary := filepath.Join(filepath.Dir(name), ".callflow-"+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(temporary) }() // gone already after the rename
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close()); err != nil {
		return err
	}
	if now, err := root.ReadFile(name); err != nil || string(now) != string(old) {
		return errChangedOnDisk
	}
	return root.Rename(temporary, name)
}
