package golden

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/callflow/callflow/internal/core/document"
)

// ErrNewer is for a golden that this program must neither judge nor overwrite.
var ErrNewer = errors.New("it was written by a newer callflow")

// PathOf returns the golden's path for NAME.scenario.yaml.
func PathOf(scenario string) string {
	stem := strings.TrimSuffix(scenario, filepath.Ext(scenario))
	return strings.TrimSuffix(stem, ".scenario") + ".golden"
}

// Compare returns the [Diff] between a stored golden and a call's, but for the display names of nodes.
func Compare(stored, got []byte) (string, error) {
	header, _, _ := strings.Cut(tidy(stored), "\n")
	number, named := strings.CutPrefix(header, headerPrefix)
	if format, _ := strconv.Atoi(number); named && format > version {
		return "", fmt.Errorf("%w, in format %d; this one reads up to %d", ErrNewer, format, version)
	}
	if Current(stored, got) {
		return "", nil
	}
	return Diff([]byte(withNamesOf(tidy(got), tidy(stored))), got), nil
}

// Current reports whether an update has nothing to write, not even a display name.
func Current(stored, got []byte) bool { return tidy(stored) == tidy(got) }

// Diff returns a unified diff, or "" for goldens that differ only in the ways
// that editors and Git change a file: encoding, line ends and trailing space.
func Diff(want, got []byte) string {
	return udiff.Unified("golden", "this run", tidy(want), tidy(got))
}

func tidy(golden []byte) string {
	if decoded, err := document.Decode(golden); err == nil {
		golden = decoded
	}
	var lines strings.Builder
	for _, line := range strings.FieldsFunc(string(golden), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimRight(line, " \t")
		if line != "" {
			lines.WriteString(line + "\n")
		}
	}
	return lines.String()
}
