// Package llm answers a flow's model requests from an OpenAI-compatible
// server, such as OpenAI, Ollama, vLLM or llama.cpp.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callflow/callflow/nodes"
)

const (
	maxAttempts  = 4 // for each model
	firstBackoff = 200 * time.Millisecond
	maxErrorText = 400
	// patience is how long a patient request waits out Retry-After. Rate limits
	// are mostly counted by the minute.
	patience = 90 * time.Second
)

// Options configure a Client. Each may be left out.
type Options struct {
	// BaseURL is what comes before /chat/completions. The default is
	// https://api.openai.com/v1.
	BaseURL string
	// APIKey is sent as a bearer token.
	APIKey string
	// Model serves every request whose model is not in Models, and is not pinned.
	// If it is empty, the name that the node or the flow gives is sent.
	Model string
	// Models maps the names that flows give to names that the server knows.
	Models map[string]string
	// Fallback is the model, on the same server, to try when the first has failed.
	Fallback string
	// FallbackAfter is how long the first model may give nothing before the fallback
	// is asked beside it. The default is 1.5 s; less than zero waits for a failure.
	FallbackAfter time.Duration
	// ChooseFirst suits small models. Where the model may take an edge or speak, it is
	// made to choose, and asked for words only if it stays. Calls are asked for as JSON.
	ChooseFirst bool
	// ExtraBody holds fields to add to every request, such as "max_tokens". Each
	// replaces a field of that name, and nil removes it. The fields model,
	// messages, stream, tools and tool_choice cannot be changed.
	ExtraBody map[string]any
	// RetryFor is how long after a model's first attempt another may start.
	// The default is 5 s; less than zero means no retries.
	RetryFor time.Duration
	// StallTimeout is the longest wait for the first piece of a reply, or the
	// next. The default is 30 s.
	StallTimeout time.Duration
	// Timeout bounds one attempt. The default is 2 minutes, or four times
	// StallTimeout if that is more.
	Timeout time.Duration
	// HTTPClient replaces the client's own pool of connections.
	HTTPClient *http.Client
}

// A Client is a [nodes.Model]. Any number of conversations may share it.
type Client struct {
	options Options
	extra   map[string]json.RawMessage

	mu     sync.Mutex
	learnt map[string]adaptationSet // by model
	// limitedUntil holds the time until which a model gets no speculative request.
	limitedUntil sync.Map
	// showsTools holds the models whose chat template has passed checkTemplate.
	showsTools sync.Map
}

// New checks the options and returns a client. It does not contact the server.
func New(options Options) (*Client, error) {
	options.BaseURL = cmp.Or(strings.TrimSpace(options.BaseURL), "https://api.openai.com/v1")
	base, err := url.Parse(options.BaseURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || strings.ContainsAny(options.BaseURL, "?#") {
		return nil, errors.New("the model's base URL must look like https://host/v1, with no query")
	}
	if options.StallTimeout < 0 || options.Timeout < 0 {
		return nil, errors.New("a model's time-out cannot be negative")
	}
	extra, err := encodeExtra(options.ExtraBody)
	if err != nil {
		return nil, err
	}
	options.BaseURL = strings.TrimRight(options.BaseURL, "/")
	options.APIKey = strings.TrimSpace(options.APIKey)
	options.Models = maps.Clone(options.Models)
	options.FallbackAfter = cmp.Or(options.FallbackAfter, 1500*time.Millisecond)
	options.RetryFor = cmp.Or(options.RetryFor, 5*time.Second)
	options.StallTimeout = cmp.Or(options.StallTimeout, 30*time.Second)
	options.Timeout = cmp.Or(options.Timeout, max(2*time.Minute, 4*options.StallTimeout))
	if options.HTTPClient == nil {
		options.HTTPClient = &http.Client{
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				ForceAttemptHTTP2:   true,
				MaxIdleConnsPerHost: 256,
				IdleConnTimeout:     90 * time.Second,
				TLSHandshakeTimeout: 10 * time.Second,
				// Without pings, every retry would go down the same dead connection.
				HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 5 * time.Second},
			},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	return &Client{options: options, extra: extra, learnt: map[string]adaptationSet{}}, nil
}

// Close releases the connections that are not in use.
func (c *Client) Close() { c.options.HTTPClient.CloseIdleConnections() }

// Complete implements [nodes.Model]. Once text has gone to onText, a failure
// is final: neither a retry nor the fallback follows.
func (c *Client) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	if c.options.ChooseFirst && mayLeaveOrSpeak(request) {
		return c.chooseThenSpeak(ctx, request, onText)
	}
	return c.complete(ctx, request, onText)
}

func (c *Client) complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	model := c.modelFor(request)
	if model == "" {
		return nodes.ModelReply{}, errors.New("no model is named: neither the flow nor the host gives one")
	}
	if request.Speculative && c.isLimited(model) {
		return nodes.ModelReply{}, fmt.Errorf("model %s: its rate limit has been reached", model)
	}
	var reply nodes.ModelReply
	var err error
	if fallback := c.options.Fallback; fallback == "" || fallback == model {
		reply, err = c.retry(ctx, model, request, listener{onText, new(atomic.Bool)})
	} else {
		reply, err = c.withFallback(ctx, model, request, onText)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return reply, err
}

func (c *Client) modelFor(request *nodes.ModelRequest) string {
	mapped := c.options.Models[request.Model]
	if request.Pinned {
		return cmp.Or(mapped, request.Model, c.options.Model)
	}
	return cmp.Or(mapped, c.options.Model, request.Model)
}

// A failure is why one attempt gave no reply.
type failure struct {
	reason     string
	adaptable  bool // the request's form may be to blame
	passing    bool // another attempt may succeed
	limited    bool // by a rate limit
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.reason }

// retry asks one model until it answers or its time is up.
func (c *Client) retry(ctx context.Context, model string, request *nodes.ModelRequest, to listener) (nodes.ModelReply, error) {
	began := time.Now()
	spare := time.Duration(math.MaxInt64)
	if deadline, ok := ctx.Deadline(); ok {
		spare = time.Until(deadline) / 2 // leave time for the fallback
	}
	for attempt := 1; ; attempt++ {
		reply, failed := c.negotiate(ctx, model, request, to)
		if failed == nil {
			return reply, nil
		}
		if failed.limited {
			c.noteLimit(model, failed.retryAfter)
		}
		window := c.options.RetryFor
		if request.Patient && failed.retryAfter > 0 && window > 0 {
			window = max(window, patience)
		}
		backoff := firstBackoff << (attempt - 1)
		wait := max(failed.retryAfter, backoff/2+rand.N(backoff/2))
		if !failed.passing || request.Speculative || reply.Text != "" || attempt >= maxAttempts || time.Since(began)+wait > min(window, spare) {
			return reply, fmt.Errorf("model %s: %s", model, c.presentable(failed.reason))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// noteLimit keeps what is left of a model's rate limit for the requests that are needed.
func (c *Client) noteLimit(model string, retryAfter time.Duration) {
	const shortest, longest = 5 * time.Second, 10 * time.Minute
	c.limitedUntil.Store(model, time.Now().Add(min(max(retryAfter, shortest), longest)))
}

func (c *Client) isLimited(model string) bool {
	until, _ := c.limitedUntil.Load(model)
	end, _ := until.(time.Time)
	return time.Now().Before(end)
}

// presentable makes a server's words one short line without the key.
func (c *Client) presentable(text string) string {
	if c.options.APIKey != "" {
		text = strings.ReplaceAll(text, c.options.APIKey, "***")
	}
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxErrorText {
		text = text[:maxErrorText] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
