package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/demoserver"
)

// TestMCPManual runs the page's commands against the example server.
func TestMCPManual(t *testing.T) {
	server := httptest.NewServer(demoserver.Handler("demo-token"))
	defer server.Close()
	page, err := os.ReadFile("../../docs/mcp.md")
	if err != nil {
		t.Fatal(err)
	}
	dir, ran := t.TempDir(), 0
	for _, block := range fencedBlock.FindAllStringSubmatch(strings.ReplaceAll(string(page), "http://127.0.0.1:8765", server.URL), -1) {
		if title := block[2]; title != "" {
			if err := os.WriteFile(filepath.Join(dir, title), []byte(block[3]), 0o600); err != nil {
				t.Fatal(err)
			}
		} else if block[1] == "console" {
			for _, run := range strings.Split("\n"+block[3], "\n$ ")[1:] {
				command, want, _ := strings.Cut(run, "\n")
				checkCommand(t, dir, command, want)
				ran++
			}
		}
	}
	if ran == 0 {
		t.Error("the page has no command to run")
	}
}
