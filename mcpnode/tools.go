package mcpnode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/nodes"
)

const maxListPages = 100

// An unknownOutcome is a failure after which the tool may have run.
type unknownOutcome struct{ error }

func (e unknownOutcome) Unwrap() error { return e.error }

func (s *session) callTool(ctx context.Context, name string, arguments json.RawMessage) (nodes.ToolResult, error) {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	if !isObject(arguments) || !json.Valid(arguments) {
		return nodes.ToolResult{}, errors.New("the arguments are not a JSON object")
	}
	if s.stateless != "" {
		_, _ = s.listTools(ctx) // for the arguments that go in headers too; a server that misses them says so
	}
	if ctx.Err() != nil {
		return nodes.ToolResult{}, ctx.Err()
	}
	var reply callReply
	ctx, delivery := guard.Watch(ctx)
	err := s.request(ctx, mcp.MethodToolsCall, map[string]any{"name": name, "arguments": arguments}, &reply)
	switch {
	case err != nil && delivery.Possible() && !isVerdict(err):
		return nodes.ToolResult{}, unknownOutcome{err}
	case err != nil:
		return nodes.ToolResult{}, err
	case reply.ResultType != "" && reply.ResultType != string(mcp.ResultTypeComplete):
		return nodes.ToolResult{}, unknownOutcome{fmt.Errorf("the tool has not finished, and callflow cannot go on from %q", reply.ResultType)}
	}
	return reply.result(), nil
}

// listTools asks the server once in a session.
func (s *session) listTools(ctx context.Context) ([]Tool, error) {
	if cached := s.tools.Load(); cached != nil {
		return *cached, nil
	}
	tools := []Tool{}
	params := map[string]any{}
	size := 0
	for range maxListPages {
		var page struct {
			Tools      []Tool `json:"tools"`
			NextCursor string `json:"nextCursor"`
		}
		if err := s.request(ctx, mcp.MethodToolsList, params, &page); err != nil {
			return nil, err
		}
		for _, tool := range page.Tools {
			if tool.Name == "" {
				return nil, errors.New("the server lists a tool with no name")
			}
			tool.InputSchema = notNull(tool.InputSchema)
			tool.OutputSchema = notNull(tool.OutputSchema)
			tool.Annotations = notNull(tool.Annotations)
			size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema) + len(tool.OutputSchema) + len(tool.Annotations)
			tools = append(tools, tool)
		}
		if size > maxReplyBytes {
			return nil, &guard.TooLargeError{Limit: maxReplyBytes}
		}
		if page.NextCursor == "" {
			s.tools.Store(&tools)
			return tools, nil
		}
		params["cursor"] = page.NextCursor
	}
	return nil, fmt.Errorf("the server's tool list has more than %d pages", maxListPages)
}

func (s *session) inputSchema(ctx context.Context, name string) (string, error) {
	tools, err := s.listTools(ctx)
	if err != nil {
		return "", err
	}
	if len(tools) == 0 {
		return "", fmt.Errorf("the server has no tool %q; it lists none", name)
	}
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return string(tools[i].InputSchema), nil
	}
	return "", fmt.Errorf("the server has no tool %q; nearest: %s", name, strings.Join(nearest(name, tools), ", "))
}

// nearest returns the three tool names that are most like name.
func nearest(name string, tools []Tool) []string {
	distance := make(map[string]int, len(tools))
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
		distance[tool.Name] = levenshtein.ComputeDistance(name, tool.Name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return names[:min(3, len(names))]
}

func isObject(value json.RawMessage) bool {
	return bytes.HasPrefix(bytes.TrimSpace(value), []byte("{"))
}

func notNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}
