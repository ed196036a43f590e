package mcpnode

import (
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/adapter/guard"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"

	maxReplyBytes = 8 << 20
	// drainTime is how long a reply may take to end once nobody reads it.
	drainTime = 100 * time.Millisecond
)

// forMCP returns a copy of client that suits mcp-go's transport.
func forMCP(client *http.Client) *http.Client {
	adapted := *client
	base := client.Transport
	if base == nil {
		base = http.DefaultTransport
	}
	adapted.Transport = roundTripper{base}
	adapted.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if client.CheckRedirect != nil {
			if err := client.CheckRedirect(req, via); err != nil {
				return err
			}
		}
		return checkRedirect(req, via)
	}
	return &adapted
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	if req.Method != via[0].Method {
		return fmt.Errorf("the server redirected with HTTP %d, which drops the request; configure the URL that it points to", req.Response.StatusCode)
	}
	if err := guard.CheckRedirect(req, via); err != nil {
		return err
	}
	// These belong to whichever server answers.
	for _, name := range []string{sessionHeader, versionHeader, "Last-Event-Id"} {
		if value := via[0].Header.Get(name); value != "" {
			req.Header.Set(name, value)
		}
	}
	return nil
}

// roundTripper bounds replies, keeps connections fit for reuse, and reports
// error statuses itself: mcp-go gives the same error for a 404 before a tool
// ran as for one while its result was being resumed.
type roundTripper struct{ base http.RoundTripper }

func (t roundTripper) RoundTrip(req *http.Request) (*http.Response, error) {
	// mcp-go cancels a request as soon as it has the answer, which would close
	// the connection just before the reply's end, so the body outlives it briefly.
	ctx, abort := context.WithCancel(context.WithoutCancel(req.Context()))
	detach := context.AfterFunc(req.Context(), abort)
	resp, err := t.base.RoundTrip(req.WithContext(ctx))
	detach()
	if err != nil {
		abort()
		return nil, err
	}
	body := &drainingBody{body: guard.LimitBody(resp.Body, maxReplyBytes), abort: abort}
	context.AfterFunc(req.Context(), func() { body.Close() })
	resp.Body = body

	if resp.StatusCode >= http.StatusBadRequest {
		defer body.Close()
		return nil, newStatusError(req, resp)
	}
	if mediaType(resp) == "text/event-stream" {
		resp.Body = newEventStream(body)
	}
	return resp, nil
}

func mediaType(resp *http.Response) string {
	name, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return name
}

// A drainingBody reads what is left of it in the background when it is closed.
type drainingBody struct {
	body    io.ReadCloser
	abort   context.CancelFunc
	reading sync.Mutex
	closing sync.Once
}

func (b *drainingBody) Read(p []byte) (int, error) {
	b.reading.Lock()
	defer b.reading.Unlock()
	return b.body.Read(p)
}

func (b *drainingBody) Close() error {
	b.closing.Do(func() {
		go func() {
			defer b.abort()
			defer time.AfterFunc(drainTime, b.abort).Stop()
			b.reading.Lock()
			defer b.reading.Unlock()
			_, _ = io.Copy(io.Discard, b.body) // a failure costs only the connection
			b.body.Close()
		}()
	})
	return nil
}
