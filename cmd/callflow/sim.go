package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/scenario"
)

func newSimCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sim SCENARIO",
		Short:   "Play one scenario and print its transcript",
		Example: "  callflow sim shipped.scenario.yaml\n  callflow sim shipped.scenario.yaml --live-tools --allow-host 127.0.0.1",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := jsonFlag(cmd)
	variables := varFlag(cmd)
	model := modelFlag(cmd)
	allowHosts := allowHostFlag(cmd)
	live := cmd.Flags().Bool("live-tools", false, "send the calls that have no mock to the real servers")
	recordFile := cmd.Flags().String("record", "", "record the call in `FILE`, for replay")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var options scenario.Options
		var varErr, modelErr error
		options.Variables, varErr = variables()
		options.Model, modelErr = model()
		if err := errors.Join(varErr, modelErr); err != nil {
			return err
		}
		if info, err := os.Stat(*recordFile); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !record.Is(*recordFile) {
			return usagef("%s exists and is not a record; choose another name", *recordFile)
		}
		if *live {
			box, err := newToolbox(*allowHosts)
			if err != nil {
				return err
			}
			defer box.Close()
			options.Tools = box
		}
		s, f, err := new(scenario.Suite).Open(args[0])
		if err != nil {
			return err
		}
		result := scenario.Play(cmd.Context(), f, s, options)
		if result.Session == nil {
			return result.Err()
		}
		if err := printCall(cmd.OutOrStdout(), f, result.Session, result.Events, *asJSON); err != nil {
			return err
		}
		for _, warning := range result.Warnings {
			fmt.Fprintln(cmd.ErrOrStderr(), warning)
		}
		if *recordFile != "" {
			var recorded bytes.Buffer
			if err := record.Write(&recorded, f, result.Options, result.Inputs); err != nil {
				return err
			}
			if err := disk.Write(*recordFile, recorded.Bytes(), 0o600); err != nil {
				return err
			}
		}
		return result.Err()
	}
	return cmd
}
