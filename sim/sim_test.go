package sim_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/sim"
)

// TestAsAUser is what a user writes. The test below runs it, to see it fail too.
func TestAsAUser(t *testing.T) {
	dir := os.Getenv("SCENARIOS")
	if dir == "" {
		dir = "testdata/format1"
		t.Setenv("CALLFLOW_UPDATE", "") // what users stored is never written anew
	}
	sim.Test(t, dir)
}

func TestFailsUntilUpdated(t *testing.T) {
	dir := t.TempDir()
	run := func(wantPass bool, want string, env ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAsAUser$", "-test.v")
		cmd.Env = append(append(os.Environ(), "SCENARIOS="+dir, "CALLFLOW_UPDATE="), env...)
		if out, err := cmd.CombinedOutput(); (err == nil) != wantPass || !strings.Contains(string(out), want) {
			t.Fatalf("want passing to be %v, and the words %q; got %v:\n%s", wantPass, want, err, out)
		}
	}
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run(false, "there is no *.scenario.yaml")
	write("flow.yaml", "nodes: [{id: hi, say: Hello}]")
	write("hi.scenario.yaml", "flow: flow.yaml")
	run(false, "CALLFLOW_UPDATE=1 go test -run '^TestAsAUser$'")
	run(true, "--- PASS: TestAsAUser/hi", "CALLFLOW_UPDATE=1")
	run(true, "--- PASS: TestAsAUser/hi")
	write("flow.yaml", "nodes: [{id: hi, say: Howdy}]")
	run(false, "+  agent: Howdy")
}
