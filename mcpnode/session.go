package mcpnode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

const (
	cancelTimeout = 5 * time.Second
	// maxServerRequests bounds the requests of a server that one call answers.
	maxServerRequests = 1000
)

// A session speaks through mcp-go's transport rather than its client, which
// decodes schemas and results, and hides the id that a cancellation needs.
type session struct {
	wire     *transport.StreamableHTTP
	busy     *sync.WaitGroup
	lastID   atomic.Int64
	answered atomic.Int64 // requests of the server since our last one
	tools    atomic.Pointer[[]Tool]
	// stateless is the revision in use, if it is one without a handshake.
	stateless string
}

func newSession(srv *server) (*session, error) {
	header := maps.Clone(srv.header)
	header["Accept"] = "application/json, text/event-stream"
	wire, err := transport.NewStreamableHTTP(srv.url.String(),
		transport.WithHTTPBasicClient(srv.conv.client.http),
		transport.WithHTTPHeaders(header),
		// Its log lines quote the URL, and what matters in them comes back as an error.
		transport.WithHTTPLogger(slog.New(slog.DiscardHandler)),
	)
	if err != nil {
		return nil, err
	}
	s := &session{wire: wire, busy: &srv.conv.busy}
	wire.SetRequestHandler(s.answer)
	return s, nil
}

var ownVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == "github.com/callflow/callflow" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
})

// request sends one request and decodes its result, which must be an object.
func (s *session) request(ctx context.Context, method mcp.MCPMethod, params map[string]any, result any) error {
	params, header := s.envelop(method, params)
	id := mcp.NewRequestId(s.lastID.Add(1))
	s.answered.Store(0)
	reply, err := s.wire.SendRequest(ctx, transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: id, Method: string(method), Params: params, Header: header,
	})
	switch {
	case err != nil:
		// Without a session, closing the request is what cancels it.
		if ctx.Err() != nil && method != mcp.MethodInitialize && s.stateless == "" {
			s.cancel(id, ctx.Err())
		}
		return err
	case fmt.Sprint(reply.ID.Value()) != fmt.Sprint(id.Value()):
		return errors.New("the server answered a different request")
	case reply.Error != nil:
		return (*rpcError)(reply.Error)
	case !isObject(reply.Result) || json.Unmarshal(reply.Result, result) != nil:
		return fmt.Errorf("the server's reply is not a result of %s", method)
	}
	return nil
}

func (s *session) notify(ctx context.Context, method mcp.MCPMethod, params map[string]any) error {
	return s.wire.SendNotification(ctx, mcp.JSONRPCNotification{
		JSONRPC:      mcp.JSONRPC_VERSION,
		Notification: mcp.Notification{Method: string(method), Params: mcp.NotificationParams{AdditionalFields: params}},
	})
}

// cancel tells the server, in the background, that nobody waits for a request.
func (s *session) cancel(id mcp.RequestId, cause error) {
	reason := "cancelled"
	if errors.Is(cause, context.DeadlineExceeded) {
		reason = "timed out"
	}
	s.busy.Go(func() {
		ctx, stop := context.WithTimeout(context.Background(), cancelTimeout)
		defer stop()
		_ = s.notify(ctx, mcp.MethodNotificationCancelled, map[string]any{"requestId": id, "reason": reason}) // the call has failed already
	})
}

// answer replies to a request of the server. Only ping needs no capability.
func (s *session) answer(_ context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	switch {
	case s.answered.Add(1) > maxServerRequests:
		return nil, nil
	case request.Method == string(mcp.MethodPing):
		return transport.NewJSONRPCResultResponse(request.ID, json.RawMessage("{}")), nil
	default:
		return transport.NewJSONRPCErrorResponse(request.ID, mcp.METHOD_NOT_FOUND, "callflow does not offer "+request.Method, nil), nil
	}
}

// close ends the session on the server. It can block for five seconds.
func (s *session) close() {
	_ = s.wire.Close() // always nil
}
