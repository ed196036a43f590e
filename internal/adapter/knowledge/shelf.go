package knowledge

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/document"
)

const (
	maxFiles = 10_000
	maxBytes = 32 << 20
	// lookEvery is how soon a changed file is found.
	lookEvery = 2 * time.Second
)

// A shelf is a set of folders, with the index of their files as they last were.
type shelf struct {
	folders []string

	mu     sync.Mutex
	looked time.Time
	files  []file
	index  *index
	err    error
}

type file struct {
	path, name    string
	size, written int64
}

func (s *shelf) current(l *Library) (*index, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.looked) >= lookEvery {
		s.err = s.refresh(l.Embedder)
		s.looked = time.Now()
	}
	return s.index, s.err
}

func (s *shelf) refresh(embedder *Embedder) error {
	files, err := list(s.folders)
	if err != nil {
		return err
	}
	if s.index != nil && slices.Equal(files, s.files) {
		s.index.embed(embedder, nil) // again, if that has failed
		return nil
	}
	var passages []passage
	for _, f := range files {
		text, err := read(f.path)
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		passages = append(passages, split(f.name, text)...)
	}
	if len(passages) == 0 {
		return errors.New("the files of the knowledge base are empty")
	}
	fresh, err := newIndex(passages)
	if err != nil {
		return err
	}
	fresh.embed(embedder, s.index)
	if old := s.index; old != nil {
		old.stopEmbedding()
		time.AfterFunc(time.Minute, old.close) // a search may still be using it
	}
	s.files, s.index = files, fresh
	return nil
}

func (s *shelf) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index != nil {
		s.index.close()
	}
}

func read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := document.Decode(data)
	if err != nil || !utf8.Valid(text) {
		return "", errors.New("the file is not UTF-8 text; save it as UTF-8")
	}
	return string(text), nil
}

func isText(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return name[0] != '.' && slices.Contains([]string{".md", ".markdown", ".mdx", ".txt"}, filepath.Ext(name))
}

func list(folders []string) (files []file, err error) {
	var size int64
	for _, folder := range folders {
		paths, err := disk.Find(folder, isText)
		if err != nil {
			return nil, err
		}
		if len(paths) == 0 {
			return nil, fmt.Errorf("the folder %s has no .md or .txt file", filepath.Base(folder))
		}
		for _, path := range paths {
			info, err := os.Stat(path)
			if err != nil || !info.Mode().IsRegular() {
				continue // it has just been removed, or is a pipe
			}
			name, _ := filepath.Rel(folder, path) // it was found below the folder
			files = append(files, file{path, filepath.ToSlash(name), info.Size(), info.ModTime().UnixNano()})
			size += info.Size()
		}
	}
	if len(files) > maxFiles || size > maxBytes {
		return nil, fmt.Errorf("the knowledge bases have %d files of %d MiB; the limits are %d and %d MiB", len(files), size>>20, maxFiles, maxBytes>>20)
	}
	return files, nil
}
