package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/callflow/callflow/internal/guard"
)

// web sends the requests of custom functions and of code, each at most once.
type web struct {
	pooled *http.Client
	// fresh is for requests that net/http takes to be harmless, and would silently
	// send again if a used connection broke. It never does so on a new one.
	fresh *http.Client
}

func newWeb(guarded *http.Client) *web {
	return &web{pooled: withoutHTTP2(guarded, true), fresh: withoutHTTP2(guarded, false)}
}

// withoutHTTP2 copies a client. Over HTTP/2, net/http sends even a POST again
// when the server resets its stream with a protocol error.
func withoutHTTP2(guarded *http.Client, keepAlive bool) *http.Client {
	transport := guarded.Transport.(*http.Transport).Clone()
	transport.DisableKeepAlives = !keepAlive
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetHTTP1(true)
	if transport.TLSClientConfig != nil {
		transport.TLSClientConfig.NextProtos = nil
	}
	client := *guarded
	client.Transport = transport
	return &client
}

func (w *web) do(request *http.Request) (*http.Response, error) {
	switch request.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return w.fresh.Do(request)
	}
	if request.Header["Idempotency-Key"] != nil || request.Header["X-Idempotency-Key"] != nil {
		return w.fresh.Do(request)
	}
	return w.pooled.Do(request)
}

// newRequest's errors quote neither the URL nor a header's value.
func newRequest(ctx context.Context, method, address string, header map[string]string, body []byte) (*http.Request, error) {
	target, err := guard.ParseURL(address)
	if err != nil {
		return nil, err
	}
	target.RawQuery = escapeLoose(target.RawQuery)
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(cmp.Or(method, http.MethodPost)), target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "callflow")
	for name, value := range header {
		if name = strings.TrimSpace(name); name != "" { // editors save blank rows
			request.Header.Set(name, value)
		}
	}
	request.Header.Del("Accept-Encoding") // net/http unpacks only what it asked for itself
	return request, nil
}

// escapeLoose escapes what people type into a query and browsers escape for them.
func escapeLoose(query string) string {
	var out strings.Builder
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' || c == '"' || c == '<' || c == '>' {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// text reads a body as UTF-8, without a byte order mark.
func text(body []byte) string {
	return strings.ToValidUTF8(strings.TrimPrefix(string(body), "\uFEFF"), "\uFFFD")
}
