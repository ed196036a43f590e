package studio

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

// A slowModel picks the first function, once it may.
type slowModel struct{ asked, mayAnswer chan struct{} }

func (m slowModel) Complete(ctx context.Context, request *nodes.ModelRequest, _ func(string)) (nodes.ModelReply, error) {
	m.asked <- struct{}{}
	select {
	case <-m.mayAnswer:
	case <-ctx.Done():
	}
	return firstChoice{}.Complete(ctx, request, nil) // an answer that comes too late must not count either
}

func serveCharges(t *testing.T, model nodes.Model, charge func()) *client {
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { charge() }))
	t.Cleanup(shop.Close)
	box, err := tools.New(tools.Options{AllowHosts: []string{shop.Listener.Addr().String()}})
	testkit.Must(t, err)
	t.Cleanup(func() { box.Close() })
	flows := testkit.NewFolder(t)
	flows.Write("pay.yaml", strings.Replace(chargeFlow, "to: sum", "to: pay", 1))
	return serve(flows, Options{}, &server.Env{Model: model, Tools: box, Variables: map[string]string{"url": shop.URL}})
}

func TestHangingUpStopsTheModelAndRunsNoTool(t *testing.T) {
	var charges atomic.Int32
	model := slowModel{make(chan struct{}, 1), make(chan struct{})}
	c := serveCharges(t, model, func() { charges.Add(1) })
	agree := func() *heldCall {
		call := c.call("pay", `{"model":true,"live":true}`)
		c.expect(200, "POST", "calls/"+call.ID+"/inputs", `{"kind":"user","text":"Yes"}`)
		return call
	}

	call := agree()
	var asking sync.WaitGroup
	asking.Go(func() { c.send("POST", "/studio/api/calls/"+call.ID+"/advance", "") })
	<-model.asked
	testkit.Equal(t, fetch[callView](c, "GET", "calls/"+call.ID, "").Busy, true)
	call.give(`{"kind":"hang_up"}`)
	asking.Wait()
	call.follow("calls/"+call.ID+"/advance", "")
	_, transcript := call.save()
	testkit.Contains(t, transcript, "  user: Yes\nended: user_hangup\n")

	// The model has chosen, and the tool has yet to begin.
	close(model.mayAnswer)
	call = agree()
	testkit.Contains(t, c.expect(200, "POST", "calls/"+call.ID+"/advance", ""), "tool_call")
	call.give(`{"kind":"hang_up"}`)
	call.follow("calls/"+call.ID+"/advance", "")
	_, transcript = call.save()
	testkit.Contains(t, transcript, "  call charge: {}\nended: user_hangup\n")
	testkit.Equal(t, charges.Load(), 0)
}

func TestHangingUpLetsARunningToolFinish(t *testing.T) {
	began, mayFinish := make(chan struct{}), make(chan struct{})
	c := serveCharges(t, firstChoice{}, func() { close(began); <-mayFinish })
	call := c.call("pay", `{"model":true,"live":true}`)
	c.expect(200, "POST", "calls/"+call.ID+"/inputs", `{"kind":"user","text":"Yes"}`)
	c.expect(200, "POST", "calls/"+call.ID+"/advance", "")
	var requests sync.WaitGroup
	requests.Go(func() { c.send("POST", "/studio/api/calls/"+call.ID+"/advance", "") })
	<-began
	requests.Go(func() { c.send("POST", "/studio/api/calls/"+call.ID+"/inputs", `{"kind":"hang_up"}`) })
	close(mayFinish)
	requests.Wait()
	_, transcript := call.save()
	testkit.Contains(t, transcript, "  result charge:", "ended: user_hangup")
}

func TestArgumentsThatDoNotFitAreRefused(t *testing.T) {
	c := open(t, errandsFlow)
	call := c.call("errands", `{"variables":{"url":"https://example.com"}}`)
	for arguments, why := range map[string]string{"": "day", "{}": "day", `{"day":"Monday","seats":"many"}`: "seats", "[]": "JSON object"} {
		body := fmt.Sprintf(`{"kind":"model","id":%d,"call":"book","arguments":%q}`, call.Model.ID, arguments)
		testkit.Contains(t, c.expect(422, "POST", "calls/"+call.ID+"/inputs", body), why)
	}
	body := fmt.Sprintf(`{"kind":"model","id":%d,"call":"book","arguments":"{\"day\":\"Monday\"}"}`, call.Model.ID)
	call.follow("calls/"+call.ID+"/inputs", body)
	testkit.Equal(t, call.Tool.ReadsJSON, true)
	testkit.Contains(t, c.expect(422, "POST", "calls/"+call.ID+"/inputs", body), "answered already")
}

func TestACallThatSilenceEndedIsSaved(t *testing.T) {
	call := open(t, ordersFlow).call("orders", "")
	call.give(`{"kind":"long_silence"}`)
	_, transcript := call.save()
	testkit.Contains(t, transcript, "ended: inactivity")
}

func TestASavedCallSaysWhereItsGoldenDiffers(t *testing.T) {
	c := open(t)
	c.Write("pin.yaml", "nodes: [{id: ask, say: PIN?, collect: {into: pin, secret: true}, always: menu}, {id: menu, say: Menu.}]")
	call := c.call("pin", "")
	call.give(`{"kind":"keypad","text":"12"}`)
	call.give(`{"kind":"keypad","text":"12"}`)
	testkit.Contains(t, fetch[savedCall](c, "POST", "calls/"+call.ID+"/scenario", "").Differs, "-  keypad: 12", "+  keypad: 91")
}

func TestACallIsSavedAfterAChangeThatLeavesItAlone(t *testing.T) {
	c := open(t, ordersFlow)
	call := c.call("orders", "")
	c.edit(200, "orders", `{"path":["nodes","1","say"],"value":"Bye."}`)
	_, transcript := call.save()
	testkit.Contains(t, transcript, "waiting at ask")
}

func TestTestCallsAreListedForTheirTenantAlone(t *testing.T) {
	c := open(t, ordersFlow, phoneFlow)
	c.call("orders", "")
	c.call("phone", "").give(`{"kind":"silence"}`)
	call := c.call("orders", "")
	call.give(`{"kind":"user","text":"Hello"}`)
	listed := func() []testCallSummary {
		return fetch[struct{ Calls []testCallSummary }](c, "GET", "agents/orders/test-calls", "").Calls
	}
	own := listed()
	testkit.Equal(t, []any{len(own), own[0].ID, own[0].Words, own[0].Node}, []any{1, call.ID, "Hello", "ask"})
	c.key = "other"
	testkit.Equal(t, len(listed()), 0)
	c.expect(404, "GET", "calls/"+call.ID, "")
	c.expect(404, "POST", "calls/"+call.ID+"/inputs", `{"kind":"hang_up"}`)
}
