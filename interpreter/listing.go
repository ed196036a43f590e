package interpreter

import (
	"encoding/json"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/nodes"
)

// maxRetryGap is the most turns of the caller between two tries of a listing.
const maxRetryGap = 8

// A listing is an MCP server's answer about a tool's input schema. It is part
// of a saved session.
type listing struct {
	Schema  json.RawMessage `json:"schema,omitempty"`
	Failure string          `json:"failure,omitempty"`
	// After a failure, the server is asked again once the caller has had RetryAt
	// turns, which is Gap turns later.
	RetryAt int `json:"retry_at,omitempty"`
	Gap     int `json:"gap,omitempty"`
}

func needsListing(tool *graph.Tool) bool {
	return tool.Kind() == nodes.ToolMCP && tool.Parameters == nil && tool.Arguments == nil && tool.Missing == ""
}

// requestListings asks MCP servers for the schemas that the flow does not give,
// all at once, and reports whether the session must wait for any. It waits only
// for a first try.
func (s *Session) requestListings(tools ...*graph.Tool) (wait bool) {
	for i, tool := range tools {
		listed, tried := s.state.Listed[tool.Key]
		if !needsListing(tool) || tried && !s.retryIsDue(tool, listed) {
			continue
		}
		call, _, err := s.action(tool).Prepare(s.node.ID, nil)
		if err != nil {
			continue // the call itself will fail in the same way
		}
		call.Describe = true
		if tried {
			// It takes no number of the call's, so a record without retries still replays.
			s.dispatch(-(s.state.LastID<<16 + i), call)
		} else {
			s.dispatch(s.nextID(), call)
			wait = true
		}
	}
	return wait
}

func (s *Session) retryIsDue(tool *graph.Tool, listed listing) bool {
	if listed.Failure == "" || tool == s.node.Action || s.callerTurns() < listed.RetryAt {
		return false
	}
	return !slices.ContainsFunc(s.state.Running, func(running run) bool {
		return running.isRetry() && s.flow.ByID[running.Call.Node].Tool(running.Call.Name).Key == tool.Key
	})
}

func (r run) isRetry() bool { return r.ID < 0 }

func (s *Session) callerTurns() (count int) {
	for _, m := range s.state.History {
		if m.Agent == "" && m.Tool == nil {
			count++
		}
	}
	return count
}

func (s *Session) list(tool *graph.Tool, result nodes.ToolResult) {
	listed := listing{Failure: result.Failure}
	if parsed, err := document.ParseJSON([]byte(s.state.Vars.Redact(result.Text))); result.IsError {
		listed.Failure = result.Text
	} else if err == nil {
		listed.Schema = parsed.JSON()
	}
	if listed.Failure != "" {
		listed.Gap = min(max(2*s.state.Listed[tool.Key].Gap, 1), maxRetryGap)
		listed.RetryAt = s.callerTurns() + listed.Gap
	}
	if s.state.Listed == nil {
		s.state.Listed = map[string]listing{}
	}
	s.state.Listed[tool.Key] = listed
}

// schemaOf returns what the model must give a tool, or nil for nothing.
func (s *Session) schemaOf(tool *graph.Tool) json.RawMessage {
	if !needsListing(tool) {
		return s.action(tool).Schema()
	}
	listed, err := document.ParseJSON(s.state.Listed[tool.Key].Schema)
	if err != nil || listed.Kind != document.Map {
		return schema.Any
	}
	if !schema.TakesArguments(listed) {
		return nil
	}
	return s.state.Listed[tool.Key].Schema
}
