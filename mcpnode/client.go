// Package mcpnode runs a flow's MCP tools: it is a client of the Model Context
// Protocol over Streamable HTTP. It speaks revision 2025-06-18, and others to a
// server that wants them.
//
// It only moves bytes. Cutting results, the Error: strings and response
// variables belong to the interpreter, so that mocked tools exercise them too.
package mcpnode

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/nodes"
)

const defaultTimeout = 30 * time.Second

// Options configure a [Client]. The zero value reaches public addresses only.
type Options struct {
	// AllowHosts lists the private hosts that may be reached: host names or IP
	// addresses, with or without a port, and CIDR ranges.
	AllowHosts []string
	// HTTPClient, if set, replaces the guarded client, and AllowHosts is not
	// used. Configured headers still never follow a redirect to another host.
	HTTPClient *http.Client
	// Logger hears of failed warm-ups and expired sessions. Nil logs nothing.
	Logger *slog.Logger
}

// A Client is a [nodes.Toolbox] for MCP tools. Share one between conversations:
// they pool its connections, and each has sessions of its own.
type Client struct {
	http *http.Client
	log  *slog.Logger

	mu      sync.Mutex
	closing map[chan struct{}]bool // one for each conversation still ending its sessions
}

// A Tool is an entry of a server's tool list, with its schemas as they were sent.
type Tool struct {
	Name         string          `json:"name"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema,omitempty"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	// Annotations are the server's hints, such as readOnlyHint.
	Annotations json.RawMessage `json:"annotations,omitempty"`
}

// New returns a Client. It fails only on a malformed entry of AllowHosts.
func New(opts Options) (*Client, error) {
	if opts.HTTPClient == nil {
		var err error
		opts.HTTPClient, err = guard.NewClient(opts.AllowHosts)
		if err != nil {
			return nil, err
		}
	}
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	return &Client{http: forMCP(opts.HTTPClient), log: opts.Logger, closing: map[chan struct{}]bool{}}, nil
}

// Open returns the tools of one conversation, and starts sessions with the warm
// servers in the background, so that the first call costs one round trip.
func (c *Client) Open(warm []nodes.Endpoint) nodes.Tools {
	conv := c.newConversation()
	for _, endpoint := range warm {
		conv.warm(endpoint)
		if endpoint.Opened != nil {
			endpoint.Opened(conv)
		}
	}
	return conv
}

// ListTools returns a server's tools, through a session of its own. If ctx has
// no deadline, it gives up after 30 seconds. Its errors hold no credentials.
func (c *Client) ListTools(ctx context.Context, endpoint nodes.Endpoint) ([]Tool, error) {
	timeout := defaultTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = time.Until(deadline)
	}
	conv := c.newConversation()
	defer conv.Close()
	var tools []Tool
	failure := conv.run(ctx, endpoint, timeout, nil, func(ctx context.Context, s *session) (err error) {
		tools, err = s.listTools(ctx)
		return err
	})
	if failure != "" {
		return nil, errors.New(failure)
	}
	return tools, nil
}

// Flush waits until the conversations closed so far have told their servers, or
// until ctx ends. A program that is about to exit calls it to leave no session open.
func (c *Client) Flush(ctx context.Context) {
	c.mu.Lock()
	closing := maps.Clone(c.closing)
	c.mu.Unlock()
	for done := range closing {
		select {
		case <-done:
		case <-ctx.Done():
			return
		}
	}
}

// finish runs a conversation's last work in the background, where Flush can wait for it.
func (c *Client) finish(work func()) {
	done := make(chan struct{})
	c.mu.Lock()
	c.closing[done] = true
	c.mu.Unlock()
	go func() {
		work()
		c.mu.Lock()
		delete(c.closing, done)
		c.mu.Unlock()
		close(done)
	}()
}
