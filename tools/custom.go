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
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/core/mask"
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

// An attempt is one request of a custom function.
type attempt struct {
	result nodes.ToolResult
	// final: a retry would be wrong or useless. unknown: it failed, but may have run.
	final, unknown bool
}

func (b *Box) callCustom(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	unknown := false
	for retries := 0; ; retries++ {
		last := b.attemptCustom(ctx, call)
		unknown = unknown || last.unknown
		if !last.final && retries < min(call.Endpoint.Retries, maxRetries) && b.backOff(ctx, call, retries) {
			continue
		}
		if unknown {
			return withUnknownOutcome(last.result)
		}
		return last.result
	}
}

// backOff waits before a retry, and reports false if ctx ends first.
func (b *Box) backOff(ctx context.Context, call *nodes.ToolCall, retries int) bool {
	if ctx.Err() != nil {
		return false
	}
	b.options.Logger.Warn("custom function failed and will be retried", "tool", call.Name, "attempt", retries+1)
	backoff := firstBackoff << retries
	select {
	case <-time.After(backoff/2 + rand.N(backoff/2)):
		return true
	case <-ctx.Done():
		return false
	}
}

func (b *Box) attemptCustom(ctx context.Context, call *nodes.ToolCall) attempt {
	ctx, cancel := withTimeout(ctx, cmp.Or(call.Timeout, defaultTimeout))
	defer cancel()
	ctx, delivery := guard.Watch(ctx)
	request, err := b.customRequest(ctx, call.Endpoint)
	if err != nil {
		return attempt{result: nodes.ToolResult{Failure: err.Error()}, final: true}
	}
	answered, err := b.sendCustom(request, call.Secrets)
	switch {
	case err == nil:
		return answered
	case ctx.Err() != nil:
		return attempt{result: stopped(ctx), unknown: delivery.Possible()}
	}
	_, refused := errors.AsType[*guard.RefusedError](err)
	_, tooLarge := errors.AsType[*guard.TooLargeError](err)
	return attempt{result: nodes.ToolResult{Failure: guard.Describe(err)}, final: refused || tooLarge, unknown: delivery.Possible()}
}

func (b *Box) customRequest(ctx context.Context, endpoint *nodes.Endpoint) (*http.Request, error) {
	body := stringify(endpoint.Body)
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

func (b *Box) sendCustom(request *http.Request, secrets []string) (attempt, error) {
	response, err := b.web.Do(request)
	if err != nil {
		return attempt{}, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		body, err := guard.ReadBody(response.Body, maxResponseBytes)
		return attempt{result: nodes.ToolResult{Text: text(body)}, final: true}, err
	}
	report := fmt.Sprintf("HTTP %d", response.StatusCode)
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status stands without it
	if detail := strings.TrimSpace(maskEchoes(text(body), request)); detail != "" {
		report += ": " + mask.Cut(detail, secrets, maxErrorRunes)
	}
	return attempt{result: nodes.ToolResult{Text: report, IsError: true}, unknown: slices.Contains(gatewayGaveUp, response.StatusCode)}, nil
}

// gatewayGaveUp are the statuses of a proxy that may have passed the request on,
// and has had no answer. The last two are Cloudflare's.
var gatewayGaveUp = []int{http.StatusBadGateway, http.StatusGatewayTimeout, 520, 524}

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
	return mask.All(page, guard.Credentials(request.URL, header, variables.Authenticates))
}
