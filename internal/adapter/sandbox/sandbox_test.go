package sandbox

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/testkit"
)

func TestBusyChildEndsWithItsParent(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	child, err := start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(child.input, `{"code":"console.log('busy'); for (;;);"}`)
	busy := false
	for lines := child.lines; !busy && lines.Scan(); {
		busy = lines.Text() == `{"log":"busy"}`
	}
	child.input.(io.Closer).Close() // all that a child sees of its parent's death
	if err := child.command.Wait(); !busy || child.command.ProcessState.ExitCode() != 1 {
		t.Errorf("script ran: %v; the child ended with %v, want its own exit", busy, err)
	}
}

func TestAHostsInitFunctions(t *testing.T) {
	host := filepath.Join(t.TempDir(), "host")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", host, "./testdata/host").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for argument, want := range map[string]string{
		"shared":    "[42,0] <nil>",
		"exclusive": "an init function of this program ended it (exit status 4); move that work to main",
	} {
		run := exec.CommandContext(t.Context(), host, argument)
		run.Env = []string{"DATABASE=" + filepath.Join(t.TempDir(), "lock"), "TZ=Asia/Tokyo"}
		output, err := run.Output()
		testkit.Must(t, err)
		testkit.Contains(t, string(output), want)
	}
}
