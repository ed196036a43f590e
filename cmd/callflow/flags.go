package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print one JSON object")
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func useColour(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// varFlag adds --var. The function that it returns gives the variables.
func varFlag(cmd *cobra.Command) func() (map[string]string, error) {
	pairs := cmd.Flags().StringArray("var", nil, "set a variable, as `NAME=VALUE` (repeatable)")
	return func() (map[string]string, error) {
		variables := map[string]string{}
		for _, pair := range *pairs {
			name, value, found := strings.Cut(pair, "=")
			if !found || name == "" { // not quoted, since it may be a token
				return nil, usageError{errors.New("--var takes NAME=VALUE")}
			}
			variables[name] = value
		}
		return variables, nil
	}
}
