package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"testing"
	"time"
)

func TestBusyChildEndsWithItsParent(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	child, input, output, err := start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(input, `{"code":"console.log('busy'); for (;;);"}`)
	busy := false
	for lines := bufio.NewScanner(output); !busy && lines.Scan(); {
		busy = lines.Text() == `{"log":"busy"}`
	}
	input.(io.Closer).Close() // all that a child sees of its parent's death
	if err := child.Wait(); !busy || child.ProcessState.ExitCode() != 1 {
		t.Errorf("script ran: %v; the child ended with %v, want its own exit", busy, err)
	}
}
