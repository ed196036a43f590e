package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/testkit"
)

const surfaceFile = "testdata/surface.txt"

// TestNoCommandFlagOrRouteIsLost lets the surface grow, and nothing else.
// -update adds what is new to the list, and never takes a line out.
func TestNoCommandFlagOrRouteIsLost(t *testing.T) {
	stored, err := os.ReadFile(surfaceFile)
	testkit.Must(t, err)
	listed := strings.Split(strings.TrimSpace(string(stored)), "\n")
	present := slices.Concat(commandSurface(newRootCommand()), routeSurface(t))
	for _, line := range listed {
		if !slices.Contains(present, line) {
			t.Errorf("programs rely on this, and it is gone or has changed: %s", line)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(listed, present))))
		testkit.Must(t, os.WriteFile(surfaceFile, []byte(strings.Join(all, "\n")+"\n"), 0o666))
	}
}

func commandSurface(command *cobra.Command) []string {
	lines := []string{command.CommandPath()}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("%s --%s %s", command.CommandPath(), flag.Name, flag.Value.Type()))
		if flag.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s is --%s", command.CommandPath(), flag.Shorthand, flag.Name))
		}
	})
	for _, inner := range command.Commands() {
		lines = append(lines, commandSurface(inner)...)
	}
	return lines
}

// routeSurface asks a real server. It leaves out the routes that only refuse a wrong method.
func routeSurface(t *testing.T) (lines []string) {
	_, stop := startVoiceServer(t, []string{"CALLFLOW_API_KEY=test"}, "--flows", t.TempDir(), "--log-level", "debug")
	for entry := range strings.Lines(stop()) {
		for _, route := range gjson.Get(entry, "routes").Array() {
			if strings.Contains(route.Str, " ") {
				lines = append(lines, "route "+route.Str)
			}
		}
	}
	return lines
}
