package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/tools"
)

func allowHostFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("allow-host", nil, "let tools reach one private `HOST`, address or CIDR range (repeatable)")
}

// newToolbox returns the real tools. Close it before the program exits.
func newToolbox(allowHosts []string) (*tools.Box, error) {
	box, err := tools.New(tools.Options{AllowHosts: allowHosts, SigningKey: os.Getenv("CALLFLOW_SIGNING_KEY")})
	if err != nil {
		return nil, usageError{err}
	}
	return box, nil
}
