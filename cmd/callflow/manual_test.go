package main

import (
	"cmp"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: title=(\\S+))?\n(.*?)^```$")

// TestManual follows each page in a folder that holds a copy of examples. A
// block with title=NAME is written to that file. In a console block each
// "$ COMMAND" is run, and must print the lines below it, where … stands for any text.
func TestManual(t *testing.T) {
	for _, page := range []string{"README.md", "docs/scenarios.md", "docs/checks.md", "docs/coverage.md", "docs/diff.md", "docs/mcp.md", "docs/deployment.md", "docs/interpreter.md", "docs/tools.md", "docs/latency.md", "docs/calls.md", "docs/knowledge.md", "docs/phone.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			shop := httptest.NewServer(demoserver.Handler("demo-token"))
			defer shop.Close()
			model := llmtest.Func(t, func(request llmtest.Request) llmtest.Reply { return replyByTable(manualModel, request) })
			text, err := os.ReadFile(filepath.Join("../..", page))
			dir := t.TempDir()
			if err := errors.Join(err, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples"))); err != nil {
				t.Fatal(err)
			}
			runBlocks(t, dir, strings.NewReplacer("http://127.0.0.1:8765", shop.URL, "http://127.0.0.1:8081/v1", model.URL).Replace(string(text)))
		})
	}
}

// TestTutorial follows the page in an empty folder, and starts the server where it does.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/tutorial.md")
	testkit.Must(t, err)
	offline, served, _ := strings.Cut(string(page), "CALLFLOW_API_KEY=my-local-key callflow serve --flows .\n```\n")
	dir := t.TempDir()
	runBlocks(t, dir, offline)
	if _, err := exec.LookPath("curl"); err != nil {
		testkit.Missing(t, "curl")
	}
	url, stop := startVoiceServer(t, []string{"CALLFLOW_API_KEY=my-local-key"}, "--flows", dir, "--drain", "0s")
	defer stop()
	runBlocks(t, dir, strings.NewReplacer("http://127.0.0.1:8080", url, "\\\n", "").Replace(served))
}

func runBlocks(t *testing.T, dir, text string) {
	ran := 0
	for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
		language := block[1]
		title := block[2]
		body := block[3]
		if title != "" {
			path := filepath.Join(dir, title)
			testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			testkit.Must(t, os.WriteFile(path, []byte(body), 0o600))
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
}

var (
	pageLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInID  = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, _ := os.ReadFile(page)
		for _, link := range pageLink.FindAllStringSubmatch(fencedBlock.ReplaceAllString(string(text), ""), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			linked, _ := os.ReadFile(target)
			hasAnchor := link[2] == "" || slices.ContainsFunc(heading.FindAllStringSubmatch(string(linked), -1), func(title []string) bool {
				return strings.ReplaceAll(notInID.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == link[2]
			})
			if _, err := os.Stat(target); err != nil || !hasAnchor {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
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
