package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/author/convert"
)

func newConvertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert FLOW",
		Short: "Convert between Retell JSON and short YAML",
		Long: `Convert between Retell JSON and short YAML.

A .json file becomes YAML and any other becomes JSON, unless --to or the
extension of --out says otherwise. What Retell cannot express stays in the
JSON, and is listed on standard error.`,
		Example: "  callflow convert export.json > flow.yaml\n  callflow convert flow.yaml --out export.json --strict",
		Args:    cobra.ExactArgs(1),
	}
	to := cmd.Flags().String("to", "", "write `FORMAT`: yaml or json")
	out := cmd.Flags().StringP("out", "o", "", "write to `FILE`, not to standard output")
	strict := cmd.Flags().Bool("strict", false, "write nothing, and fail, if Retell cannot express all of the flow")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		asJSON, err := convertsToJSON(args[0], *to, *out)
		if err != nil {
			return err
		}
		f, err := loadFlow(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		var problems flow.Problems
		data, err := unlessStopped(cmd.Context(), func() (data []byte, _ error) {
			if !asJSON {
				return convert.ToYAML(f), nil
			}
			data, problems = convert.ToJSON(f)
			return data, nil
		})
		if err != nil {
			return err
		}
		for _, problem := range problems {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s [%s]\n", problem, problem.Code)
		}
		switch {
		case *strict && len(problems) > 0:
			return errReported
		case *out != "":
			return disk.Write(*out, data, 0o644)
		}
		_, err = unlessStopped(cmd.Context(), func() (int, error) { return cmd.OutOrStdout().Write(data) }) // a pager may not read on
		return err
	}
	return cmd
}

func convertsToJSON(in, to, out string) (bool, error) {
	source, _ := os.Stat(in)
	if target, err := os.Stat(out); err == nil && source != nil && os.SameFile(source, target) {
		return false, usagef("--out is the flow itself, which would lose its comments; name another file")
	}
	formats := map[string]string{"json": "json", "retell": "json", "yaml": "yaml", "yml": "yaml"}
	formatOf := func(path string) string { return formats[strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))] }
	switch format := formats[strings.ToLower(to)]; {
	case to != "" && format == "":
		return false, usagef("--to takes yaml or json, not %q", to)
	case format == "yaml" && formatOf(out) == "json":
		return false, usagef("YAML in a file named .json would not load; name it .yaml")
	case format != "":
		return format == "json", nil
	case formatOf(out) != "":
		return formatOf(out) == "json", nil
	default:
		return formatOf(in) != "json", nil
	}
}
