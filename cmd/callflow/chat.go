package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/knowledge"
	"github.com/callflow/callflow/internal/author/chat"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

func newChatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chat FLOW",
		Short: "Hold a call in the terminal",
		Long: "Hold a call in the terminal. Without --model you also play the model, and pick the edges.\n" +
			"Tools run for real; transfers, text messages and key presses only show.\n\n" + chat.Help,
		Args: cobra.ExactArgs(1),
	}
	variables := varFlag(cmd)
	model, lookahead := modelFlag(cmd), lookaheadFlag(cmd)
	allowHosts := allowHostFlag(cmd)
	save := cmd.Flags().String("save", "", "write the call as the scenario `FILE`, with its golden")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out := cmd.OutOrStdout()
		call := chat.Call{In: cmd.InOrStdin(), Prompts: cmd.ErrOrStderr(), Options: interpreter.Options{CallID: "call_test", Retrieve: true}}
		var varErr, modelErr, lookaheadErr error
		call.Options.Variables, varErr = variables()
		call.Model, modelErr = model()
		call.Lookahead, lookaheadErr = lookahead()
		box, boxErr := newToolbox(*allowHosts)
		if err := errors.Join(varErr, modelErr, lookaheadErr, boxErr); err != nil {
			return err
		}
		defer box.Close()
		if *save != "" {
			if err := scenario.CheckFree(*save); err != nil {
				return usageError{err}
			}
		}
		f, err := flow.Load(args[0])
		if err != nil {
			return err
		}
		var library knowledge.Library
		defer library.Close()
		call.Flow, call.Tools = f, library.Toolbox(box, args[0])
		call.Show = func(event interpreter.Event) {
			if event.Kind != interpreter.EventUser || !isTerminal(call.In) || !isTerminal(out) {
				fmt.Fprintln(out, paint(out, golden.Line(f, event)))
			}
		}
		inputs, callErr := call.Run(cmd.Context())
		if *save == "" {
			return callErr
		}
		s, err := scenario.FromInputs(f, call.Options, inputs)
		if err == nil {
			err = scenario.Save(context.WithoutCancel(cmd.Context()), *save, s, f, args[0])
		}
		if err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "Saved %s and %s.\n", *save, golden.PathOf(*save))
			if !strings.HasSuffix(*save, scenario.Suffix) {
				fmt.Fprintf(cmd.ErrOrStderr(), "For callflow test to find it in a folder, end its name with %s.\n", scenario.Suffix)
			}
		}
		return errors.Join(callErr, err)
	}
	return cmd
}
