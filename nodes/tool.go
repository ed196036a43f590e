package nodes

import (
	"context"
	"encoding/json"
	"time"
)

// A ToolCall is one run of a tool, with every template filled in.
// It holds real secrets: send it, but do not log it.
type ToolCall struct {
	Kind ToolKind `json:"kind"`
	// CallID is the conversation's id, as the host gave it. ID is this run's, as
	// in its events. Together they can serve as an idempotency key.
	CallID string `json:"call_id,omitempty"`
	ID     int    `json:"id,omitempty"`
	// Node is the id of the node that makes the call. It is empty for a pre- or post-session tool.
	Node string `json:"node"`
	// Name is the tool's name in the transcript.
	Name string `json:"name"`
	// Remote is the tool's name on its MCP server.
	Remote string `json:"remote,omitempty"`
	// Describe asks for the input schema of an MCP tool instead of running it.
	// The schema comes back as the result's Text; none means any arguments.
	// Only an [Accepter] that asks for such calls is given one.
	Describe bool `json:"describe,omitempty"`
	// Retrieval is set on the search of a knowledge base before a reply. Its argument is "query".
	Retrieval bool `json:"retrieval,omitempty"`
	// Arguments is a JSON object. A transfer has "number" and may have
	// "extension", an SMS has "text" or "template", a key press "digits", and
	// an agent swap "agent_id".
	Arguments json.RawMessage `json:"arguments"`
	// Settings holds the tool's other fields from the flow file, as a JSON
	// object, for the kinds that the host carries out.
	Settings json.RawMessage `json:"settings,omitempty"`
	// Timeout bounds one attempt. Zero leaves the limit to the host.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Endpoint is set for MCP tools and custom functions.
	Endpoint *Endpoint `json:"endpoint,omitempty"`
	// Script is set for code.
	Script *Script `json:"script,omitempty"`
	// Secrets are all those of the conversation, longest first. Whatever shortens a
	// result must mask them first, since half of one can no longer be found.
	Secrets []string `json:"-"`
}

// ReadsOnly reports whether the call changes nothing, so that it may be made early, or again.
func (c *ToolCall) ReadsOnly() bool { return c.Describe || c.Retrieval }

// An Endpoint is an MCP server, or the request of a custom function.
type Endpoint struct {
	// Server and ServerName are the id and the name of an MCP server.
	Server     string `json:"server,omitempty"`
	ServerName string `json:"server_name,omitempty"`
	// URL includes the query parameters. It may be a placeholder that is no URL.
	URL    string            `json:"url"`
	Header map[string]string `json:"header,omitempty"`
	// Method, Body and Retries belong to custom functions.
	Method  string          `json:"method,omitempty"`
	Body    json.RawMessage `json:"body,omitempty"`
	Retries int             `json:"retries,omitempty"`
	// Opened may be set on a server given to [Toolbox.Open], which then calls it
	// with Tools that can describe the server's tools. So schemas are still found
	// behind a wrapper that is no [Accepter].
	Opened func(Tools) `json:"-"`
}

// A Script is the body of a JavaScript function and the data that it may read.
type Script struct {
	Code      string            `json:"code"`
	Variables map[string]string `json:"variables"`
	Metadata  json.RawMessage   `json:"metadata,omitempty"`
}

// A ToolResult is what came back, untouched. The core masks secrets, cuts it,
// writes the Error: strings and reads the response variables.
type ToolResult struct {
	Text string `json:"text,omitempty"`
	// Structured is an MCP result's structuredContent.
	Structured json.RawMessage `json:"structured,omitempty"`
	// Blocks are the texts of an MCP result's content, embedded resources too, if
	// there are several and nothing is Structured. Only response variables read them.
	Blocks []string `json:"blocks,omitempty"`
	// IsError says that Text is the tool's own error.
	IsError bool `json:"is_error,omitempty"`
	// Failure, if not empty, says why no answer came.
	Failure string `json:"failure,omitempty"`
}

// Tools runs the tool calls of one conversation. Call may be used from several
// goroutines. It returns when ctx ends, and reports every fault in its result.
type Tools interface {
	Call(ctx context.Context, call *ToolCall) ToolResult
	// Close releases what the conversation held. It does not wait on a network.
	Close()
}

// An Accepter is [Tools] that ask for two sorts of call which others are never
// given: those with Describe set, and those that act on the line.
type Accepter interface {
	// Accepts reports whether Call is to get such a call. It must not block.
	Accepts(call *ToolCall) bool
}

// Accepts reports whether tools may be given the call. A wrapper becomes an
// [Accepter] by returning this for the tools that it wraps.
func Accepts(tools Tools, call *ToolCall) bool {
	if !call.Describe && !call.Kind.OnLine() {
		return true
	}
	accepter, ok := tools.(Accepter)
	return ok && accepter.Accepts(call)
}

// A Toolbox is shared by any number of conversations.
type Toolbox interface {
	// Open returns the tools of one conversation, without blocking. It may
	// connect to the given MCP servers in the background.
	Open(warm []Endpoint) Tools
}
