package demoserver_test

import (
	"encoding/json"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/mcpnode"
	"github.com/callflow/callflow/nodes"
)

func start(t *testing.T) (*mcpnode.Client, nodes.Endpoint) {
	s := httptest.NewServer(demoserver.Handler("t0ken"))
	t.Cleanup(s.Close)
	client, err := mcpnode.New(mcpnode.Options{AllowHosts: []string{"localhost"}})
	if err != nil {
		t.Fatal(err)
	}
	return client, nodes.Endpoint{URL: s.URL + "/mcp", Header: map[string]string{"Authorization": "Bearer t0ken"}}
}

var cardLike = regexp.MustCompile(`[0-9]{15}`)

func TestTools(t *testing.T) {
	client, endpoint := start(t)
	callers := []nodes.Tools{client.Open(nil), client.Open(nil)}
	defer callers[0].Close()
	defer callers[1].Close()
	for _, step := range []struct {
		caller           int
		tool, args, want string
	}{
		{0, "get_order", `{"order_id":"a 12-34"}`, `{"order_id":"A1234","status":"shipped","total":120,"zip":"94107","carrier":"UPS","eta":"2026-01-08"}`},
		{0, "get_order", `{"order_id":"D4567"}`, `"zip":"05467"`},
		{0, "get_order", `{"order_id":"Z9"}`, `error: order Z9 not found`},
		{0, "get_order", `{}`, `error: input schema validation failed`},

		{0, "find_slots", `{"date":"2026-01-06"}`, `"count":3,"slots":[{"slot_id":"2026-01-06T09:00","time":"09:00"}`},
		{0, "find_slots", `{"date":"2026-01-10"}`, `"count":0,"slots":[]`},
		{0, "find_slots", `{"date":"Tuesday"}`, `error: "Tuesday" is not a date`},
		{0, "book_appointment", `{"slot_id":"2026-01-06T09:00","name":" "}`, `error: a name is required`},
		{0, "book_appointment", `{"slot_id":"2026-01-10T09:00","name":"Ada"}`, `error: slot 2026-01-10T09:00 does not exist`},
		{0, "book_appointment", `{"slot_id":"2026-01-06T09:00","name":"Ada"}`, `"confirmation":"APT-1001"`},
		{1, "book_appointment", `{"slot_id":"2026-01-06T09:00","name":"Bo"}`, `error: slot 2026-01-06T09:00 is already booked`},
		{1, "find_slots", `{"date":"2026-01-06"}`, `"count":2`},

		{0, "charge_payment", `{"account_id":"1001","amount":10}`, `error: account 1001 is not verified`},
		{0, "verify_identity", `{"account_id":"1001","zip":"5467"}`, `{"verified":false,"attempts_left":2}`},
		{0, "verify_identity", `{"account_id":"1001","zip":"05467"}`, `{"verified":true,"balance":250,"attempts_left":3}`},
		{1, "charge_payment", `{"account_id":"1001","amount":10}`, `error: account 1001 is not verified`},
		{0, "charge_payment", `{"account_id":"1001","amount":250.01}`, `error: the amount is more than the balance of 250.00`},
		{0, "charge_payment", `{"account_id":"1001","amount":-5}`, `error: the amount must be above zero`},
		{0, "charge_payment", `{"account_id":"1001","amount":1.005}`, `error: the amount must be above zero, in whole cents`},
		{0, "charge_payment", `{"account_id":"1001","amount":1.10}`, `{"confirmation":"PAY-5001","amount":1.1,"balance":248.9}`},

		{1, "verify_identity", `{"account_id":"1001"}`, `{"verified":false,"attempts_left":2}`},
		{1, "verify_identity", `{"account_id":"1001","pin":"427"}`, `{"verified":false,"attempts_left":1}`},
		{1, "verify_identity", `{"account_id":"1001","pin":"0427","zip":"05467"}`, `"verified":true`},
		{1, "verify_identity", `{"account_id":"1001","pin":"0427","zip":"90210"}`, `"verified":false`},
		{1, "verify_identity", `{"account_id":"1001","pin":"1111","zip":"05467"}`, `"verified":false`},
		{1, "verify_identity", `{"account_id":"1001","pin":"0427"}`, `{"verified":true,"balance":248.9,"attempts_left":3}`},
		{1, "charge_payment", `{"account_id":"1001","amount":8,"card_number":"424242424242424"}`, `error: the card number must have 16 digits`},
		{1, "charge_payment", `{"account_id":"1001","amount":8,"card_number":"4000000000000002"}`, `error: the card was declined`},
		{1, "charge_payment", `{"account_id":"1001","amount":8,"card_number":4242424242424242}`, `error: input schema validation failed`},
		{1, "charge_payment", `{"account_id":"1001","amount":8,"card_number":"4242424242424242"}`, `{"confirmation":"PAY-5002","amount":8,"balance":240.9}`},

		{0, "verify_identity", `{"account_id":"7","zip":"1"}`, `error: account 7 not found`},
		{0, "verify_identity", `{"account_id":"1002","zip":"1"}`, `"attempts_left":2`},
		{1, "verify_identity", `{"account_id":"1002","zip":"2"}`, `"attempts_left":1`},
		{0, "verify_identity", `{"account_id":"1002","zip":"3"}`, `"attempts_left":0`},
		{0, "verify_identity", `{"account_id":"1002","zip":"94107"}`, `error: account 1002 is locked`},
	} {
		result := callers[step.caller].Call(t.Context(), &nodes.ToolCall{
			Kind: nodes.ToolMCP, Remote: step.tool, Arguments: json.RawMessage(step.args), Endpoint: &endpoint,
		})
		got := string(result.Structured)
		if result.IsError {
			got = "error: " + result.Text
		}
		if !strings.Contains(got, step.want) {
			t.Errorf("%s %s: got %s %s, want %s", step.tool, step.args, got, result.Failure, step.want)
		}
		if cardLike.MatchString(got + result.Text) {
			t.Errorf("%s %s: the result holds a card number: %s", step.tool, step.args, got)
		}
	}
}

func TestListNeedsTheToken(t *testing.T) {
	client, endpoint := start(t)
	tools, err := client.ListTools(t.Context(), endpoint)
	if err != nil || len(tools) != 5 {
		t.Fatalf("got %d tools, %v", len(tools), err)
	}
	for _, tool := range tools {
		if !strings.Contains(string(tool.InputSchema), `"description"`) || !strings.Contains(string(tool.OutputSchema), `"properties"`) {
			t.Errorf("%s has schemas %s and %s", tool.Name, tool.InputSchema, tool.OutputSchema)
		}
	}
	endpoint.Header["Authorization"] = "Bearer other"
	if _, err := client.ListTools(t.Context(), endpoint); err == nil || err.Error() != "HTTP 401 Unauthorized: missing or wrong bearer token" {
		t.Errorf("got %v", err)
	}
}
