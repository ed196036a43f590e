package pipedream

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// These are the values of Pipedream's SDKs.
const (
	maxRetries = 2
	firstDelay = time.Second
	maxDelay   = time.Minute
)

// errNoConnection marks a connection that was refused or broke. A time-out is not retried.
var errNoConnection = errors.New("no answer from Pipedream")

// send repeats a request of the API that failed for a passing reason. None of
// them runs a tool: those go to the MCP server, once.
func (c *Client) send(ctx context.Context, method string, target *url.URL, token string, body, reply any) error {
	for retries := 0; ; retries++ {
		err := c.sendOnce(ctx, method, target, token, body, reply)
		status, answered := errors.AsType[*StatusError](err)
		if answered && retries > 0 && method == http.MethodDelete && status.Status == http.StatusNotFound {
			return nil // the attempt that seemed to fail has deleted it
		}
		if retries == maxRetries || !errors.Is(err, errNoConnection) && (!answered || !status.passing()) {
			return err
		}
		delay := scaled(firstDelay<<retries, 0.9)
		if answered && status.wait > 0 {
			delay = status.wait
		}
		if !sleep(ctx, delay) {
			return err
		}
	}
}

func (e *StatusError) passing() bool {
	return e.Status == http.StatusRequestTimeout || e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError
}

// scaled multiplies a delay by a random factor, from least to 0.2 above it.
func scaled(delay time.Duration, least float64) time.Duration {
	return time.Duration(float64(delay) * (least + 0.2*rand.Float64()))
}

// askedWait returns how long a reply asks its client to wait, or zero.
func askedWait(header http.Header) time.Duration {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil && seconds > 0 {
		return time.Duration(min(seconds, int(maxDelay.Seconds()))) * time.Second
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil && time.Until(date) > 0 {
		return min(time.Until(date), maxDelay)
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil {
		return scaled(min(max(time.Until(time.Unix(reset, 0)), 0), maxDelay), 1)
	}
	return 0
}

// sleep reports false if ctx ends first, and does not wait for that if it is sure to.
func sleep(ctx context.Context, delay time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= delay {
		return false
	}
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}
