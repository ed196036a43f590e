package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: title=(\\S+))?\n(.*?)^```$")

// TestManual follows each page in a folder that holds a copy of examples. A
// block with title=NAME is written to that file. In a console block each
// "$ COMMAND" is run, and must print the lines below it, where … stands for any text.
func TestManual(t *testing.T) {
	for _, page := range []string{"README.md", "docs/scenarios.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join("../..", page))
			dir := t.TempDir()
			if err := errors.Join(err, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples"))); err != nil {
				t.Fatal(err)
			}
			ran := 0
			for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
				if language, title, body := block[1], block[2], block[3]; title != "" {
					if err := os.WriteFile(filepath.Join(dir, title), []byte(body), 0o600); err != nil {
						t.Fatal(err)
					}
				} else if language == "console" {
					for _, run := range strings.Split("\n"+body, "\n$ ")[1:] {
						command, want, _ := strings.Cut(run, "\n")
						checkCommand(t, dir, command, want)
						ran++
					}
				}
			}
			if ran == 0 {
				t.Error("the page has no command to run")
			}
		})
	}
}

func checkCommand(t *testing.T, dir, command, want string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir = dir
	got, _ := cmd.CombinedOutput() // pages show failures too
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), "…", ".*")
	if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.TrimSpace(string(got))) {
		t.Errorf("$ %s\n%s\nThe page shows:\n%s", command, got, want)
	}
}
