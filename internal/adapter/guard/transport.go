package guard

import (
	"net/http"
	"time"
)

const (
	// Every live call may hold a connection to the same tool server.
	maxIdlePerHost = 4096
	maxHeaderBytes = 256 << 10
)

// A transport sends each request at most once.
type transport struct {
	pooled *http.Transport
	// fresh is for requests that net/http takes to be harmless, and would silently
	// send again if a used connection broke. It never does so on a new one.
	fresh *http.Transport
}

func newTransport(rules *policy) *transport {
	pooled := &http.Transport{
		Proxy:                  nil, // a proxy would dial for us, unchecked
		DialContext:            rules.dial,
		Protocols:              new(http.Protocols),
		MaxIdleConns:           4 * maxIdlePerHost,
		MaxIdleConnsPerHost:    maxIdlePerHost,
		IdleConnTimeout:        90 * time.Second,
		TLSHandshakeTimeout:    15 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	// Over HTTP/2, net/http sends even a POST again when the server resets its
	// stream with a protocol error.
	pooled.Protocols.SetHTTP1(true)
	fresh := pooled.Clone()
	fresh.DisableKeepAlives = true
	return &transport{pooled: pooled, fresh: fresh}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	switch request.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return t.fresh.RoundTrip(request)
	}
	if request.Header["Idempotency-Key"] != nil || request.Header["X-Idempotency-Key"] != nil {
		return t.fresh.RoundTrip(request)
	}
	return t.pooled.RoundTrip(request)
}

// CloseIdleConnections is what [http.Client.CloseIdleConnections] looks for.
func (t *transport) CloseIdleConnections() { t.pooled.CloseIdleConnections() }
