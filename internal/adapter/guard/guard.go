// Package guard is the HTTP client that tools use. It reaches public addresses,
// and private ones only where the operator has allowed them.
package guard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"
)

const maxRedirects = 5

// NewClient returns a client that checks each address as it dials it, after
// name resolution and on every redirect. An entry of allowHosts is a host name,
// an IP address, either with a port, or a CIDR range.
//
// The client never repeats a request that may have reached its server. It has no
// time limit of its own: give each request a context.
func NewClient(allowHosts []string) (*http.Client, error) {
	rules, err := newPolicy(allowHosts)
	if err != nil {
		return nil, err
	}
	return &http.Client{CheckRedirect: CheckRedirect, Transport: newTransport(rules)}, nil
}

func (p *policy) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{
		Timeout: 30 * time.Second,
		Control: func(_, resolved string, _ syscall.RawConn) error { return p.check(host, resolved) },
	}
	return dialer.DialContext(ctx, network, address)
}

// CheckRedirect is the client's redirect policy. It caps redirects, and once
// they have left the first request's origin, sends none of its headers but
// those that describe the body and the reply.
func CheckRedirect(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("the server redirected more than %d times", maxRedirects)
	}
	if req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return errors.New("the server redirected to a URL that is not http or https")
	}
	req.Header.Del("Referer") // it holds the last URL's query
	stayed := sameOrigin(via[0].URL, req.URL)
	for _, hop := range via[1:] {
		stayed = stayed && sameOrigin(via[0].URL, hop.URL)
	}
	if !stayed {
		for name := range req.Header {
			if name != "Accept" && name != "Content-Type" {
				delete(req.Header, name)
			}
		}
	}
	return nil
}

// sameOrigin also accepts the step up from http to https on the usual ports.
func sameOrigin(from, to *url.URL) bool {
	if !strings.EqualFold(from.Hostname(), to.Hostname()) {
		return false
	}
	if from.Scheme == to.Scheme {
		return port(from) == port(to)
	}
	return to.Scheme == "https" && port(from) == "80" && port(to) == "443"
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	default:
		return "80"
	}
}

// ParseURL accepts an absolute http or https URL. Its errors do not quote the
// URL, which may hold a token.
func ParseURL(raw string) (*url.URL, error) {
	raw = strings.TrimSpace(raw)
	if raw == "" {
		return nil, errors.New("the URL is empty")
	}
	u, err := url.Parse(raw)
	switch {
	case err != nil:
		return nil, errors.New("the URL is not valid")
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("the URL does not start with http:// or https://")
	case u.Hostname() == "":
		return nil, errors.New("the URL has no host")
	}
	u.RawQuery = escapeLoose(u.RawQuery)
	return u, nil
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
