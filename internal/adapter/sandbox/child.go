package sandbox

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"modernc.org/quickjs"
)

const (
	childName     = "callflow-code"
	childVariable = "CALLFLOW_CODE_PROCESS"
	readyLine     = "callflow-code is ready"

	maxHeapBytes  = 64 << 20
	maxStackBytes = 128 << 20 // the engine recurses on Go's stack
)

//go:embed prelude.js
var prelude string

func init() {
	if len(os.Args) == 0 || os.Args[0] != childName || os.Getenv(childVariable) == "" {
		return
	}
	// Ctrl-C and service managers signal every process. The parent drains, and ends this one.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	debug.SetMaxStack(maxStackBytes)
	os.Clearenv()
	_ = os.Setenv("TZ", "UTC")       // the name is valid
	fmt.Print("\n", readyLine, "\n") // the host's init functions may have begun a line
	thrown := evaluate(readLines()).Error()
	_ = json.NewEncoder(os.Stdout).Encode(message{Thrown: &thrown})
	os.Exit(1)
}

// readLines ends the process when the parent has gone, so that no script outlives it.
func readLines() <-chan string {
	lines := make(chan string, 1+maxFetches) // never full, so the end is always seen
	go func() {
		for input := bufio.NewReader(os.Stdin); ; {
			line, err := input.ReadString('\n')
			if err != nil {
				os.Exit(1)
			}
			lines <- line
		}
	}()
	return lines
}

// evaluate is the event loop. It returns only if the engine fails: once the
// script has an outcome, the parent kills the process.
func evaluate(lines <-chan string) error {
	vm, err := quickjs.NewVM()
	if err != nil {
		return err
	}
	vm.SetMemoryLimit(maxHeapBytes)
	err = vm.RegisterHostFunc("send", func(args []any) (any, error) {
		_, err := fmt.Println(args...)
		return nil, err
	})
	if err != nil {
		return err
	}
	if err := installIntl(vm); err != nil {
		return err
	}
	receive, err := vm.EvalValue(prelude, quickjs.EvalGlobal)
	if err != nil {
		return err
	}
	for {
		if _, err := receive.Call(quickjs.UndefinedValue, <-lines); err != nil {
			return err
		}
		for ran := 1; ran > 0; {
			ran, err = vm.ExecutePendingJobs()
			if err != nil {
				return err
			}
		}
		if _, err := receive.Call(quickjs.UndefinedValue); err != nil {
			return err
		}
	}
}
