package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/callflow/callflow/internal/testkit"
)

func TestTheSchemaAndTheManualAreUpToDate(t *testing.T) {
	const root = "../../.."
	for path, generate := range generators {
		want, err := generate(root)
		testkit.Must(t, err)
		got, err := os.ReadFile(filepath.Join(root, path))
		testkit.Must(t, err)
		if diff := udiff.Unified(path, "generated", string(got), string(want)); diff != "" {
			t.Errorf("run go generate ./...\n%s", diff)
		}
	}
}
