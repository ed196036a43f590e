package scenario

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/verify/golden"
)

// Save writes a scenario of the flow in flowPath, and its golden. It overwrites neither.
func Save(ctx context.Context, path string, s *Scenario, f *flow.Flow, flowPath string) error {
	var err error
	s.Flow, err = PathFrom(filepath.Dir(path), flowPath)
	if err != nil {
		return err
	}
	if err := errors.Join(CheckFree(path), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	text := s.YAML()
	if err := disk.Write(path, text, 0o666); err != nil {
		return err
	}
	written, err := Parse(path, text)
	if err != nil {
		return err
	}
	// Once the scenario is there, a signal must not leave it without its golden.
	result := Play(context.WithoutCancel(ctx), f, written, Options{})
	if err := result.Err(); err != nil {
		return err
	}
	return disk.Write(golden.PathOf(path), golden.Render(f, result.Events), 0o666)
}

// CheckFree says whether [Save] would refuse the path.
func CheckFree(path string) error {
	for _, file := range []string{path, golden.PathOf(path)} {
		if _, err := os.Lstat(file); err == nil {
			return fmt.Errorf("%s: %w; choose another name, or remove it", file, fs.ErrExist)
		}
	}
	return nil
}

// FreePath returns a path in the folder that [Save] will take: the stem, with a number if need be.
func FreePath(folder, stem string) string {
	path := filepath.Join(folder, stem+Suffix)
	for n := 2; CheckFree(path) != nil; n++ {
		path = filepath.Join(folder, fmt.Sprintf("%s-%d%s", stem, n, Suffix))
	}
	return path
}

var notInStem = regexp.MustCompile(`[^\pL\pN]+`)

// Stem makes of any text a part of a file's name that suits every system. It is empty for a text without letters or digits.
func Stem(text string, longest int) string {
	letters := []rune(notInStem.ReplaceAllString(strings.ToLower(text), "-"))
	return strings.Trim(string(letters[:min(len(letters), longest)]), "-")
}

// PathFrom returns how a scenario in the folder names a file.
func PathFrom(folder, file string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	file, err = filepath.Abs(file)
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(folder, file); err == nil {
		file = relative
	}
	return filepath.ToSlash(file), nil
}
