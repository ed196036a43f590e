// Package demoserver is the MCP server of the example flows: a small shop with
// orders, appointments and accounts, all in memory. It reads no clock, so the
// same calls always give the same results.
package demoserver

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Handler returns a server with fresh data, which answers at any path. Unless
// token is empty, requests need the header "Authorization: Bearer TOKEN".
func Handler(token string) http.Handler {
	s := &shop{
		mcp:      server.NewMCPServer("callflow-example", "1.0.0", server.WithToolCapabilities(false), server.WithInputSchemaValidation()),
		booked:   map[string]bool{},
		accounts: openingAccounts(),
	}
	addTool(s, "get_order", "Look up an order by its number.", readOnly, s.getOrder)
	addTool(s, "find_slots", "List the free appointment slots of a day.", readOnly, s.findSlots)
	addTool(s, "book_appointment", "Book a free slot for a person.", writes, s.bookAppointment)
	addTool(s, "verify_identity", "Check a caller's ZIP code or PIN against an account. Three misses lock the account.", writes, s.verifyIdentity)
	addTool(s, "charge_payment", "Take a payment towards the balance of an account that this session has verified.", writes, s.chargePayment)

	handler := server.NewStreamableHTTPServer(s.mcp, server.WithStateful(true))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "missing or wrong bearer token", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

type shop struct {
	mcp *server.MCPServer

	mu       sync.Mutex      // held while any tool runs
	booked   map[string]bool // by slot id
	accounts map[string]*account
	payments int
}

const readOnly, writes = true, false

// addTool publishes run with schemas taken from its types. Its error becomes a tool error.
func addTool[In, Out any](s *shop, name, description string, readOnly bool, run func(context.Context, In) (Out, error)) {
	tool := mcp.NewTool(name, mcp.WithDescription(description), mcp.WithInputSchema[In](), mcp.WithOutputSchema[Out](),
		mcp.WithReadOnlyHintAnnotation(readOnly), mcp.WithDestructiveHintAnnotation(!readOnly))
	s.mcp.AddTool(tool, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var in In
		if err := request.BindArguments(&in); err != nil {
			return mcp.NewToolResultError(fmt.Sprintf("invalid arguments: %v", err)), nil
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		out, err := run(ctx, in)
		if err != nil {
			return mcp.NewToolResultError(err.Error()), nil
		}
		return mcp.NewToolResultStructuredOnly(out), nil
	})
}
