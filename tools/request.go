package tools

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/callflow/callflow/internal/adapter/guard"
)

// newRequest's errors quote neither the URL nor a header's value.
func newRequest(ctx context.Context, method, address string, header map[string]string, body []byte) (*http.Request, error) {
	target, err := guard.ParseURL(address)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(cmp.Or(method, http.MethodPost)), target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "callflow")
	for name, value := range header {
		name = strings.TrimSpace(name)
		if name != "" { // editors save blank rows
			request.Header.Set(name, value)
		}
	}
	request.Header.Del("Accept-Encoding") // net/http unpacks only what it asked for itself
	return request, nil
}

// text reads a body as UTF-8, without a byte order mark.
func text(body []byte) string {
	return strings.ToValidUTF8(strings.TrimPrefix(string(body), "\uFEFF"), "\uFFFD")
}
