package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestThePagesOnVoiceAgreeWithTheCode(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile("../../" + path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	if quoted := fencedBlock.FindStringSubmatch(read("docs/embedding.md")); quoted == nil || !strings.Contains(read("examples/embed/main.go"), quoted[3]) {
		t.Error("docs/embedding.md does not quote examples/embed/main.go")
	}
	page := read("docs/voice.md")
	for _, flag := range regexp.MustCompile("[ `]--([a-z-]+)").FindAllStringSubmatch(page, -1) {
		if newServeCommand().Flags().Lookup(flag[1]) == nil {
			t.Errorf("serve has no flag --%s", flag[1])
		}
	}
	for _, metric := range regexp.MustCompile(`callflow_[a-z_]+`).FindAllString(read("internal/serve/telemetry/telemetry.go"), -1) {
		if !strings.Contains(page, "`"+metric+"`") {
			t.Errorf("docs/voice.md lacks the metric %s", metric)
		}
	}
}

// The page's first example, with the server's real address in it.
func TestTheVoicePagesRequestIsAnswered(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("needs curl")
	}
	page, err := os.ReadFile("../../docs/voice.md")
	request := regexp.MustCompile("(?s)\ncurl (.*?)\n```").FindSubmatch(page)
	if err != nil || request == nil {
		t.Fatalf("the page has no request (%v)", err)
	}
	url, stop := startVoiceServer(t, []string{"CALLFLOW_API_KEY=test"}, "--flows", "../../examples", "--drain", "0s")
	defer stop()
	checkCommand(t, t.TempDir(), "CALLFLOW_API_KEY=test; curl -s "+strings.Replace(string(request[1]), "http://127.0.0.1:8080", url, 1),
		`…"content":"This is Acme. What is your order number?"…`)
}
