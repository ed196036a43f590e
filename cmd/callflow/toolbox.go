package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/tools"
)

func allowHostFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("allow-host", nil, "let tools reach one private `HOST`, address or CIDR range (repeatable)")
}

// newToolbox returns the real tools. Close it before the program exits.
func newToolbox(allowHosts []string) (*tools.Box, error) { return newLoggedToolbox(allowHosts, nil) }

func newLoggedToolbox(allowHosts []string, log *slog.Logger) (*tools.Box, error) {
	box, err := tools.New(tools.Options{AllowHosts: allowHosts, SigningKey: os.Getenv("CALLFLOW_SIGNING_KEY"), Logger: log})
	if err != nil {
		return nil, usageError{err}
	}
	return box, nil
}
