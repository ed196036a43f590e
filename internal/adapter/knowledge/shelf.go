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
	// indexWait is how long a caller waits for a new index, before the old one is searched.
	indexWait = 200 * time.Millisecond
)

// A shelf is a set of folders, with the index of their files as they last were.
type shelf struct {
	folders []string

	mu sync.Mutex
	// looked is when the last look began or, once it has, ended.
	looked time.Time
	// looking is closed when the look under way has ended.
	looking chan struct{}
	files   []file
	index   *index
	err     error
}

type file struct {
	path, name    string
	size, written int64
}

func (s *shelf) current(l *Library) (*index, error) {
	if looking, patience := s.lookIfDue(l.Embedder); looking != nil {
		select {
		case <-looking:
		case <-patience:
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.index, s.err
}

// lookIfDue returns the look that is under way, or nil. Patience never runs out while there is no old index to search.
func (s *shelf) lookIfDue(embedder *Embedder) (looking <-chan struct{}, patience <-chan time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.looking == nil && time.Since(s.looked) >= lookEvery {
		s.looked = time.Now()
		s.looking = make(chan struct{})
		go s.look(embedder, s.files, s.index)
	}
	if s.looking != nil && s.index != nil {
		patience = time.After(indexWait - time.Since(s.looked))
	}
	return s.looking, patience
}

func (s *shelf) look(embedder *Embedder, known []file, old *index) {
	fresh := old
	files, err := list(s.folders)
	if err == nil && (old == nil || !slices.Equal(files, known)) {
		fresh, err = indexOf(files)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.replace(files, fresh, embedder)
	}
	s.err = err
	s.looked = time.Now()
	close(s.looking)
	s.looking = nil
}

func (s *shelf) replace(files []file, fresh *index, embedder *Embedder) {
	old := s.index
	if fresh == old {
		old.embed(embedder, nil) // again, if that has failed
		return
	}
	fresh.embed(embedder, old)
	if old != nil {
		old.stopEmbedding()
		time.AfterFunc(time.Minute, old.close) // a search may still be using it
	}
	s.files, s.index = files, fresh
}

func indexOf(files []file) (*index, error) {
	var passages []passage
	for _, f := range files {
		text, err := read(f.path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		passages = append(passages, split(f.name, text)...)
	}
	if len(passages) == 0 {
		return nil, errors.New("the files of the knowledge base are empty")
	}
	return newIndex(passages)
}

func (s *shelf) close() {
	s.mu.Lock()
	looking := s.looking
	s.mu.Unlock()
	if looking != nil {
		<-looking
	}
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
