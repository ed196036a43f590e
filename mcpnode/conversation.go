package mcpnode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/nodes"
)

var errEnded = errors.New("the conversation has ended")

// A conversation holds the sessions of one call.
type conversation struct {
	client *Client
	ctx    context.Context // ends with Close
	end    context.CancelFunc
	busy   sync.WaitGroup // calls, handshakes and cancellations under way

	mu      sync.Mutex
	servers map[string]*server // by URL and headers
}

func (c *Client) newConversation() *conversation {
	ctx, end := context.WithCancel(context.Background())
	return &conversation{client: c, ctx: ctx, end: end, servers: map[string]*server{}}
}

// Accepts implements [nodes.Accepter].
func (c *conversation) Accepts(call *nodes.ToolCall) bool { return call.Describe }

// Call implements [nodes.Tools].
func (c *conversation) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	if call.Kind != nodes.ToolMCP {
		return nodes.ToolResult{Failure: fmt.Sprintf("no handler is registered for %s tools", call.Kind)}
	}
	if call.Endpoint == nil {
		return nodes.ToolResult{Failure: "the tool has no server"}
	}
	name := cmp.Or(call.Remote, call.Name)
	var result nodes.ToolResult
	failure := c.run(ctx, *call.Endpoint, cmp.Or(call.Timeout, defaultTimeout), call.Secrets, func(ctx context.Context, s *session) (err error) {
		if call.Describe {
			result.Text, err = s.inputSchema(ctx, name)
		} else {
			result, err = s.callTool(ctx, name, call.Arguments)
		}
		return err
	})
	if failure != "" {
		return nodes.ToolResult{Failure: failure}
	}
	return result
}

// run does work on the endpoint's session, and returns why it failed, if it did.
func (c *conversation) run(ctx context.Context, endpoint nodes.Endpoint, timeout time.Duration, secrets []string, work func(context.Context, *session) error) string {
	srv, err := c.enter(endpoint)
	if err != nil {
		return err.Error()
	}
	defer c.busy.Done()

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()

	var reason string
	err = srv.use(ctx, work)
	switch {
	case err == nil:
		return ""
	case c.ctx.Err() != nil:
		reason = errEnded.Error()
	case errors.Is(ctx.Err(), context.Canceled):
		reason = "cancelled"
	case ctx.Err() != nil:
		reason = fmt.Sprintf("timed out after %s", timeout.Round(10*time.Millisecond))
	default:
		reason = srv.explain(err, secrets)
	}
	if _, unknown := errors.AsType[unknownOutcome](err); unknown {
		return guard.UnknownOutcome(reason)
	}
	return reason
}

func (c *conversation) warm(endpoint nodes.Endpoint) {
	srv, err := c.enter(endpoint)
	if err != nil {
		return // a call to this server will say why
	}
	defer c.busy.Done()
	srv.warm()
}

// enter finds the endpoint's server. If it succeeds, the caller owes busy.Done.
func (c *conversation) enter(endpoint nodes.Endpoint) (*server, error) {
	target, err := guard.ParseURL(endpoint.URL)
	if err != nil {
		return nil, err
	}
	header := requestHeader(endpoint.Header)
	key := fmt.Sprintf("%q%q", target, header) // fmt sorts a map's keys

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return nil, errEnded
	}
	if c.servers[key] == nil {
		c.servers[key] = &server{
			conv:   c,
			name:   cmp.Or(endpoint.Server, endpoint.ServerName),
			url:    target,
			header: header,
			ready:  make(chan struct{}),
		}
	}
	c.busy.Add(1)
	return c.servers[key], nil
}

// requestHeader keeps the configured headers that the protocol does not own.
func requestHeader(configured map[string]string) map[string]string {
	header := make(map[string]string, len(configured))
	for name, value := range configured {
		name = http.CanonicalHeaderKey(name)
		switch name {
		case "Accept", "Accept-Encoding", "Content-Type", sessionHeader, versionHeader:
		default:
			// Two spellings of one name must give the same session every time.
			header[name] = max(header[name], value)
		}
	}
	return header
}

// Close implements [nodes.Tools]. Calls under way are cancelled, and then the
// sessions are ended, in the background.
func (c *conversation) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return
	}
	c.end()
	if len(c.servers) == 0 {
		return
	}
	c.client.finish(func() {
		c.busy.Wait()
		var ending sync.WaitGroup
		for _, srv := range c.servers {
			if srv.live != nil {
				ending.Go(srv.live.close)
			}
		}
		ending.Wait()
	})
}
