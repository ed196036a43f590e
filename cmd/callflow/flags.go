package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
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

// modelFlag adds --model. The function that it returns gives the model, or nil without the flag.
func modelFlag(cmd *cobra.Command) func() (nodes.Model, error) {
	name := cmd.Flags().String("model", "", "use the model `NAME` at OPENAI_BASE_URL, with OPENAI_API_KEY")
	fallback := cmd.Flags().String("fallback-model", "", "try the model `NAME` when the first has failed")
	return func() (nodes.Model, error) {
		if *name == "" {
			if *fallback != "" {
				return nil, usagef("--fallback-model needs --model")
			}
			return nil, nil
		}
		options := llm.Options{BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"), Model: *name, Fallback: *fallback}
		if options.BaseURL == "" && options.APIKey == "" {
			return nil, usagef("--model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own")
		}
		client, err := llm.New(options)
		if err != nil {
			return nil, usageError{err}
		}
		return client, nil
	}
}
