package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/mcpnode"
	"github.com/callflow/callflow/nodes"
)

func newMCPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", Short: "List or call an MCP server's tools directly", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("mcp needs a command: tools or call") },
	}
	cmd.AddCommand(newMCPToolsCommand(), newMCPCallCommand())
	return cmd
}

func newMCPToolsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tools URL|FLOW", Short: "List a server's tools", Args: cobra.ExactArgs(1),
		Example: "  callflow mcp tools https://mcp.example.com/mcp -H \"Authorization: Bearer $TOKEN\"\n" +
			"  callflow mcp tools flow.yaml --server orders --var mcp_token=$TOKEN",
	}
	connect, asJSON := mcpTargetFlags(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		target, err := connect(args[0])
		if err != nil {
			return err
		}
		defer target.close()
		ctx, cancel := context.WithTimeout(cmd.Context(), target.timeout)
		defer cancel()
		tools, err := target.client.ListTools(ctx, target.endpoint)
		if err != nil {
			return errors.New("cannot list the server's tools: " + target.vars.Redact(err.Error()))
		}
		if *asJSON {
			listing, _ := json.Marshal(map[string]any{"tools": tools}) // it was decoded from JSON
			return printJSON(cmd.OutOrStdout(), json.RawMessage(flowservers.MaskJSON(listing, target.vars)))
		}
		for _, tool := range tools {
			target.print(cmd.OutOrStdout(), describeMCPTool(tool))
		}
		if len(tools) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "the server lists no tools")
		}
		return nil
	}
	return cmd
}

// describeMCPTool writes a tool as a signature, with ? after an optional argument.
func describeMCPTool(tool mcpnode.Tool) string {
	input, _ := document.ParseJSON(tool.InputSchema)
	required := cmp.Or(input.Get("required"), &document.Node{}).Items
	var arguments []string
	for _, field := range cmp.Or(input.Get("properties"), &document.Node{}).Fields {
		argument := field.Key
		if !slices.ContainsFunc(required, func(name *document.Node) bool { return name.Text == field.Key }) {
			argument += "?"
		}
		if kind := field.Value.Get("type"); kind != nil && kind.Kind == document.String {
			argument += ": " + kind.Text
		}
		arguments = append(arguments, argument)
	}
	text := fmt.Sprintf("%s(%s)", tool.Name, strings.Join(arguments, ", "))
	if summary, _, _ := strings.Cut(strings.TrimSpace(tool.Description), "\n"); summary != "" {
		text += "\n    " + strings.TrimSpace(summary)
	}
	return text
}

func newMCPCallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "call URL|FLOW TOOL [JSON | NAME=VALUE...]", Short: "Call one tool, once", Args: cobra.MinimumNArgs(2),
		Example: "  callflow mcp call flow.yaml get_order order_id=A1234 --var mcp_token=$TOKEN\n" +
			`  callflow mcp call https://mcp.example.com/mcp get_order '{"order_id": "A1234"}'`,
	}
	connect, asJSON := mcpTargetFlags(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		arguments, typed, err := parseMCPArguments(args[2:])
		if err != nil {
			return err
		}
		target, err := connect(args[0])
		if err != nil {
			return err
		}
		defer target.close()
		result := target.call(cmd.Context(), args[1], arguments, typed)
		content := cmp.Or(result.Text, string(result.Structured))
		failed := result.IsError || result.Failure != ""
		if result.Failure != "" {
			content = "MCP call failed: " + result.Failure
		}
		if failed {
			content = "Error: " + content
		}
		switch {
		case *asJSON:
			err = printJSON(cmd.OutOrStdout(), struct {
				IsError    bool            `json:"isError"`
				Content    string          `json:"content"`
				Structured json.RawMessage `json:"structuredContent,omitempty"`
			}{failed, target.vars.Redact(content), flowservers.MaskJSON(result.Structured, target.vars)})
		case failed:
			target.print(cmd.ErrOrStderr(), content)
		default:
			target.print(cmd.OutOrStdout(), content)
		}
		if failed {
			return errReported
		}
		return err
	}
	return cmd
}

// parseMCPArguments reports whether the values have their types already.
func parseMCPArguments(words []string) (arguments *document.Node, typed bool, err error) {
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		arguments, err = document.ParseJSON([]byte(words[0]))
		if err != nil {
			return nil, false, usagef("the arguments are not JSON: %v", err)
		}
		return arguments, true, nil
	}
	arguments = document.Object()
	for _, word := range words {
		name, value, found := strings.Cut(word, "=")
		if !found || name == "" {
			return nil, false, usagef("give the arguments as one JSON object, or each as NAME=VALUE")
		}
		if arguments.Field(name) != nil {
			return nil, false, usagef("argument %q is given twice", name)
		}
		arguments = arguments.With(name, document.Scalar(value))
	}
	return arguments, len(words) == 0, nil
}

func (t *mcpTarget) call(ctx context.Context, tool string, arguments *document.Node, typed bool) nodes.ToolResult {
	session := t.client.Open(nil)
	defer session.Close()
	call := nodes.ToolCall{Kind: nodes.ToolMCP, Name: tool, Remote: tool, Endpoint: &t.endpoint, Timeout: t.timeout, Describe: !typed}
	if call.Describe { // only the server's schema knows that zip=94107 is a string
		listed := session.Call(ctx, &call)
		if listed.Failure != "" {
			return listed
		}
		input, _ := document.ParseJSON([]byte(listed.Text))
		arguments = schema.Convert(input, arguments)
		call.Describe = false
	}
	call.Arguments = arguments.JSON()
	return session.Call(ctx, &call)
}

// print shows a server's text without secrets, and without letting it steer a terminal.
func (t *mcpTarget) print(w io.Writer, text string) {
	text = t.vars.Redact(text)
	if isTerminal(w) {
		text = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\n' && r != '\t' {
				return -1
			}
			return r
		}, text)
	}
	fmt.Fprintln(w, strings.TrimSuffix(text, "\n"))
}

func (t *mcpTarget) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	t.client.Flush(ctx)
}
