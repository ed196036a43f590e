// Command callflow checks, tests and serves conversation flows.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
)

const (
	exitFault = 1
	exitUsage = 2
)

// errReported ends a command with status 1 after it has printed the reason itself.
var errReported = errors.New("reported")

// A usageError ends a command with status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(run(ctx))
}

func run(ctx context.Context) int {
	started := false
	root := newRootCommand()
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	problems, located := errors.AsType[flow.Problems](err)
	switch {
	case err == nil:
		return 0
	case misused || !started:
		fmt.Fprintf(os.Stderr, "callflow: %v\nUsage: %s\nRun '%s --help' for more.\n", err, cmd.UseLine(), cmd.CommandPath())
		return exitUsage
	case located:
		fmt.Fprintln(os.Stderr, problems)
	case !errors.Is(err, errReported):
		fmt.Fprintln(os.Stderr, "callflow:", err)
	}
	return exitFault
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "callflow",
		Short:         "Check, test and serve the conversation flows of voice and chat agents",
		Example:       "  callflow demo\n  callflow check flow.yaml\n  callflow test .",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	addGroup(root, "Try", newDemoCommand(), newChatCommand(), newMCPCommand())
	addGroup(root, "Test", newCheckCommand(), newSimCommand(), newTestCommand(), newEvalCommand(), newGenCommand(), newDiffCommand(), newReplayCommand(), newAnalyzeCommand())
	addGroup(root, "Export", newGraphCommand(), newConvertCommand())
	addGroup(root, "Serve", newServeCommand(), newKeysCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
