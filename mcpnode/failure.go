package mcpnode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/core/mask"
)

const (
	maxErrorBodyBytes = 64 << 10
	maxFailureBytes   = 500
)

// A statusError is an HTTP reply of 400 or above.
type statusError struct {
	status  int
	detail  string // the server's own words
	opening bool   // the request was the first of the handshake
	expired bool   // the request was turned away for its session, so it did not run
	resumed bool   // the request asked for the rest of a reply
	reply   *rpcError
}

func (e *statusError) Unwrap() error {
	if e.reply == nil {
		return nil
	}
	return e.reply
}

// An rpcError is a JSON-RPC error, with any HTTP status.
type rpcError mcp.JSONRPCErrorDetails

func (e *rpcError) Error() string { return fmt.Sprintf("%s (JSON-RPC error %d)", e.Message, e.Code) }

// supported returns the revisions that a refusal names.
func (e *rpcError) supported() []string {
	var data struct{ Supported []string }
	encoded, _ := json.Marshal(e.Data) // it was decoded from JSON
	_ = json.Unmarshal(encoded, &data) // any other data names none
	return data.Supported
}

// isVerdict reports whether the server has turned a call down, or said how it went.
func isVerdict(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.status < http.StatusInternalServerError && !status.resumed
	}
	_, answered := errors.AsType[*rpcError](err)
	return answered
}

func (e *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.status, http.StatusText(e.status)))
	if e.detail != "" && !strings.EqualFold(e.detail, http.StatusText(e.status)) {
		text += ": " + e.detail
	}
	if e.opening && (e.status == http.StatusNotFound || e.status == http.StatusMethodNotAllowed) {
		text += " (check the URL: it must be a Streamable HTTP endpoint, often /mcp, and not /sse)"
	}
	return text
}

// lostSession matches the words of servers that answer 400, rather than the
// protocol's 404, for a session that they do not know.
var lostSession = regexp.MustCompile(`(?i)(no valid|invalid|unknown|missing|expired|bad|no such) (mcp[ -])?session|` +
	`(^|: |mcp[ -]|the )session([ -]id)? (is |has |was )?(not found|expired|terminated|invalid|unknown|required)|not initiali[sz]ed`)

func newStatusError(req *http.Request, resp *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBodyBytes)) // the status is news enough
	var reply struct{ Error mcp.JSONRPCErrorDetails }
	failure := &statusError{status: resp.StatusCode, opening: req.Header.Get(versionHeader) == "", resumed: req.Method == http.MethodGet}
	if json.Unmarshal(body, &reply) == nil && reply.Error.Message != "" {
		failure.detail = reply.Error.Message
		failure.reply = (*rpcError)(&reply.Error)
	} else if mediaType(resp) != "text/html" {
		failure.detail = strings.TrimSpace(string(body))
	}
	// These codes come from a server that got as far as looking for the tool.
	dispatched := slices.Contains([]int{mcp.METHOD_NOT_FOUND, mcp.INVALID_PARAMS, mcp.INTERNAL_ERROR}, reply.Error.Code)
	if req.Method == http.MethodPost && req.Header.Get(sessionHeader) != "" && !dispatched {
		failure.expired = resp.StatusCode == http.StatusNotFound ||
			resp.StatusCode == http.StatusBadRequest && lostSession.MatchString(failure.detail)
	}
	return failure
}

func sessionExpired(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.expired
}

// explain words err as one short line without credentials, even if the server repeated them.
func (s *server) explain(err error, secrets []string) string {
	if refused, ok := errors.AsType[*guard.RefusedError](err); ok {
		return refused.Error()
	}
	text := mask.All(describe(err), guard.Credentials(s.url, s.header, func(string) bool { return true }))
	text = mask.All(text, secrets) // before it is cut
	var line strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }) {
		if line.Len()+len(word) > maxFailureBytes {
			line.WriteString("…")
			break
		}
		line.WriteString(word + " ")
	}
	return strings.ToValidUTF8(strings.TrimSpace(line.String()), "?")
}

func describe(err error) string {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.Error()
	}
	if large, ok := errors.AsType[*guard.TooLargeError](err); ok {
		return large.Error()
	}
	// mcp-go's errors for a bad reply have no type.
	text := err.Error()
	if kind, ok := strings.CutPrefix(text, "unexpected content type: "); ok {
		return fmt.Sprintf("the server's reply is not JSON or an event stream (content type %q)", kind)
	}
	switch {
	case strings.HasPrefix(text, "failed to decode response"), strings.HasPrefix(text, "response should contain RPC id"):
		return "the server's reply is not a whole JSON-RPC response"
	case text == "SSE stream ended without a response":
		return "the server's event stream ended without a response"
	default:
		return guard.Describe(err)
	}
}
