package tools

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

const (
	maxResponseBytes = 4 << 20
	maxErrorBytes    = 64 << 10
	maxErrorRunes    = 1000
	maxRetries       = 5
	firstBackoff     = 250 * time.Millisecond
)

func (b *Box) callCustom(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	for retries := 0; ; retries++ {
		result, final := b.attemptCustom(ctx, call)
		if final || retries >= min(call.Endpoint.Retries, maxRetries) || ctx.Err() != nil {
			return result
		}
		b.options.Logger.Warn("custom function failed and will be retried", "tool", call.Name, "attempt", retries+1)
		backoff := firstBackoff << retries
		select {
		case <-time.After(backoff/2 + rand.N(backoff/2)):
		case <-ctx.Done():
			return result
		}
	}
}

// attemptCustom also reports whether a retry would be wrong or useless.
func (b *Box) attemptCustom(ctx context.Context, call *nodes.ToolCall) (result nodes.ToolResult, final bool) {
	ctx, cancel := withTimeout(ctx, cmp.Or(call.Timeout, defaultTimeout))
	defer cancel()
	request, err := b.customRequest(ctx, call.Endpoint)
	if err != nil {
		return nodes.ToolResult{Failure: err.Error()}, true
	}
	result, err = b.sendCustom(request)
	switch {
	case err == nil:
		return result, !result.IsError
	case ctx.Err() != nil:
		return stopped(ctx), false
	}
	_, refused := errors.AsType[*guard.RefusedError](err)
	_, tooLarge := errors.AsType[*guard.TooLargeError](err)
	return nodes.ToolResult{Failure: guard.Describe(err)}, refused || tooLarge
}

func (b *Box) customRequest(ctx context.Context, endpoint *nodes.Endpoint) (*http.Request, error) {
	body := endpoint.Body
	if strings.EqualFold(endpoint.Method, http.MethodGet) || strings.EqualFold(endpoint.Method, http.MethodDelete) {
		body = nil
	}
	request, err := newRequest(ctx, endpoint.Method, endpoint.URL, endpoint.Header, body)
	if err != nil {
		return nil, err
	}
	if len(body) > 0 && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	if b.options.SigningKey != "" {
		request.Header.Set("X-Retell-Signature", sign(b.options.SigningKey, body, time.Now()))
	}
	return request, nil
}

func (b *Box) sendCustom(request *http.Request) (nodes.ToolResult, error) {
	response, err := b.web.Do(request)
	if err != nil {
		return nodes.ToolResult{}, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		body, err := guard.ReadBody(response.Body, maxResponseBytes)
		return nodes.ToolResult{Text: text(body)}, err
	}
	report := fmt.Sprintf("HTTP %d", response.StatusCode)
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status stands without it
	if detail := strings.TrimSpace(maskEchoes(text(body), request)); detail != "" {
		report += fmt.Sprintf(": %.*s", maxErrorRunes, detail)
	}
	return nodes.ToolResult{Text: report, IsError: true}, nil
}

// sign is Retell's signature: an HMAC of the body followed by the time.
func sign(key string, body []byte, now time.Time) string {
	mac := hmac.New(sha256.New, []byte(key))
	fmt.Fprintf(mac, "%s%d", body, now.UnixMilli())
	return fmt.Sprintf("v=%d,d=%x", now.UnixMilli(), mac.Sum(nil))
}

// maskEchoes hides the request's query and credentials, which error pages often
// quote. The core knows only the secrets that the flow holds.
func maskEchoes(page string, request *http.Request) string {
	header := make(map[string]string, len(request.Header))
	for name := range request.Header {
		header[name] = request.Header.Get(name)
	}
	if query := request.URL.RawQuery; query != "" {
		page = strings.ReplaceAll(page, "?"+query, "?"+variables.Mask)
	}
	return guard.Mask(page, guard.Credentials(request.URL, header, variables.Authenticates))
}
