package guard

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"syscall"
)

// Describe turns an error of an HTTP request into a short message that leaves
// out the URL, since a URL may hold a token.
func Describe(err error) string {
	var (
		refused     *RefusedError
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
		network     net.Error
		operation   *net.OpError
		request     *url.Error
	)
	switch {
	case errors.As(err, &refused):
		return refused.Error()
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case errors.As(err, &lookup):
		return "cannot find the host " + lookup.Name
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, &network) && network.Timeout():
		return "timed out"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "the server closed the connection before it had answered"
	case errors.As(err, &certificate):
		return "the server's certificate was not accepted: " + certificate.Err.Error()
	case errors.As(err, &operation):
		return operation.Op + ": " + operation.Err.Error()
	case !errors.As(err, &request):
		return err.Error()
	}
	// These errors of net/http have no type, and quote what the server sent.
	switch text := request.Err.Error(); {
	case request.Op == "parse":
		return "the URL is not valid"
	case strings.Contains(text, "Location header"):
		return "the server redirected to a URL that is not valid"
	case strings.Contains(text, "malformed"):
		return "the server's reply is not HTTP"
	default:
		return text
	}
}
