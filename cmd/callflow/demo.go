package main

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/examples"
	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/verify/scenario"
)

func newDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Walk the example order flow against the example MCP server",
		Args:  cobra.NoArgs,
		RunE:  runDemo,
	}
}

func runDemo(cmd *cobra.Command, _ []string) error {
	f, err := flow.LoadFS(examples.OrderStatus(), "order-status.yaml")
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	token, url := rand.Text(), "http://"+listener.Addr().String()+"/mcp"
	server := &http.Server{Handler: demoserver.Handler(token), ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // a fault shows as a failed tool call
	defer server.Close()
	box, err := newToolbox([]string{"127.0.0.1"})
	if err != nil {
		return err
	}
	defer box.Close()

	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "The example MCP server is at %s. The caller is scripted; the tool calls are real.\n", url)
	for _, name := range []string{"insured", "unknown-order"} {
		file := name + scenario.Suffix
		text, err := fs.ReadFile(examples.OrderStatus(), file)
		if err != nil {
			return err
		}
		s, err := scenario.Parse(file, text)
		if err != nil {
			return err
		}
		s.Tools = nil
		result := scenario.Play(cmd.Context(), f, s, scenario.Options{Tools: box, Variables: map[string]string{"mcp_url": url, "mcp_token": token}})
		fmt.Fprintf(out, "\n%s\n", s.Description)
		if err := printCall(out, f, result.Session, result.Events, false); err != nil {
			return err
		}
		if err := result.Err(); err != nil {
			return err
		}
	}
	return nil
}
