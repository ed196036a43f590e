package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
)

// printCall prints a call as its golden, or as the object of sim --json and replay --json.
func printCall(w io.Writer, f *flow.Flow, session *interpreter.Session, events []interpreter.Event, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Fprint(w, paint(w, string(golden.Render(f, events))))
		return err
	}
	call := struct {
		Transcript []interpreter.Entry `json:"transcript"`
		Path       []string            `json:"path"`
		Node       string              `json:"node"`
		Variables  map[string]string   `json:"variables"`
		Ended      *string             `json:"ended"`
	}{Transcript: interpreter.Transcript(f, events), Path: []string{}, Node: session.Node(), Variables: session.Variables()}
	for _, entry := range call.Transcript {
		if entry.NewNodeID != "" {
			call.Path = append(call.Path, entry.NewNodeID)
		}
	}
	if reason := session.Ended(); reason != "" {
		call.Ended = &reason
	}
	return printJSON(w, call)
}

// colours holds the terminal's code for each start of a line in a transcript, a diff or a test report.
var colours = [][2]string{
	{"  agent:", "36"}, {"  user:", "1"}, {"  keypad:", "1"}, {"  failed ", "31"}, {"  problem:", "31"},
	{"  set ", "2"}, {"  unset ", "2"}, {"enter ", "33"}, {"#", "2"}, {"@@", "2"}, {"-", "31"}, {"+", "32"}, {"FAIL", "31"}, {"ok ", "32"},
}

func paint(w io.Writer, text string) string {
	if !useColour(w) {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		for _, colour := range colours {
			if strings.HasPrefix(line, colour[0]) {
				lines[i] = "\x1b[" + colour[1] + "m" + line + "\x1b[0m"
			}
		}
	}
	return strings.Join(lines, "\n")
}
