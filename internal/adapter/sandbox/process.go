package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync/atomic"
)

// A process is a child that is ready for its job.
type process struct {
	command *exec.Cmd
	input   io.Writer
	lines   *bufio.Scanner
}

var errInit = errors.New("an init function of this program ended it")

// inherits is set once a child has needed this program's environment and arguments.
var inherits atomic.Bool

// start gives the child nothing of the parent's, unless the host's init
// functions, which run in it first, do not get through without.
func start(ctx context.Context) (*process, error) {
	if !inherits.Load() {
		child, err := startWith(ctx, nil, nil)
		if !errors.Is(err, errInit) {
			return child, err
		}
	}
	child, err := startWith(ctx, os.Environ(), os.Args[min(1, len(os.Args)):])
	if err == nil {
		inherits.Store(true)
	}
	return child, err
}

func startWith(ctx context.Context, environment, arguments []string) (*process, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, path)
	command.Args = slices.Concat([]string{childName}, arguments)
	command.Env = slices.Concat(environment, []string{childVariable + "=1", "TZ=UTC", "GOMAXPROCS=2"})
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	child := &process{command: command, input: input, lines: bufio.NewScanner(output)}
	child.lines.Buffer(nil, maxMessage)
	for child.lines.Scan() {
		if child.lines.Text() == readyLine {
			return child, nil
		}
	}
	child.stop()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("%w (%s); move that work to main, or skip it when %s is set", errInit, command.ProcessState, childVariable)
}

func (p *process) stop() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // still this program after an upgrade has replaced its file
	}
	return os.Executable()
}
