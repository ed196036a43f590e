// Package llmtest is a stand-in, on loopback, for an OpenAI-compatible server.
// It streams scripted replies, keeps the requests, and refuses those that
// OpenAI would refuse.
package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/callflow/callflow/nodes"
)

// A Reply is the answer to one request.
type Reply struct {
	// Text is streamed a word at a time.
	Text string
	// Calls follow the text, with their arguments in two pieces. An empty ID is filled in.
	Calls []nodes.FunctionCall
	// Status, if set, makes the reply an HTTP error whose message is Text.
	Status int
	Header http.Header
	// Wait, if set, holds back all that follows the first word until it is closed
	// or the client leaves.
	Wait <-chan struct{}
	// Cut ends the stream without a finish reason.
	Cut bool
	// Finish replaces the usual finish reason.
	Finish string
}

// Say is a reply of text alone.
func Say(text string) Reply { return Reply{Text: text} }

// Call is a reply that calls one function.
func Call(name, arguments string) Reply {
	return Reply{Calls: []nodes.FunctionCall{{Name: name, Arguments: arguments}}}
}

// A Server is a running stand-in.
type Server struct {
	// URL is the base URL for a client, ending in /v1.
	URL string

	http   *httptest.Server
	answer func(Request) Reply
	refuse func(error)

	mu       sync.Mutex
	requests []Request
}

// Start serves replies from answer, which may be called from several
// goroutines at once. The caller closes the server.
func Start(answer func(Request) Reply) *Server { return start(answer, func(error) {}) }

// Func is Start for a test: the server closes with the test, and a request
// that it refuses fails the test.
func Func(t testing.TB, answer func(Request) Reply) *Server {
	s := start(answer, func(err error) { t.Errorf("llmtest: refused a request: %v", err) })
	t.Cleanup(s.Close)
	return s
}

// Script is Func with fixed replies, given in order. One request too many fails the test.
func Script(t testing.TB, replies ...Reply) *Server {
	return Func(t, func(r Request) Reply {
		if r.Index >= len(replies) {
			t.Errorf("llmtest: request %d has no reply in a script of %d: %s", r.Index+1, len(replies), r.Body)
			return Reply{Status: http.StatusBadRequest, Text: "the script has run out"}
		}
		return replies[r.Index]
	})
}

func start(answer func(Request) Reply, refuse func(error)) *Server {
	s := &Server{answer: answer, refuse: refuse}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.serve)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close drops every connection and stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns the requests so far, refused ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count returns the number of requests so far.
func (s *Server) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request, err := parse(body)
	request.Header = r.Header
	s.mu.Lock()
	request.Index = len(s.requests)
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	if err != nil {
		s.refuse(err)
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	reply := s.answer(request)
	maps.Copy(w.Header(), reply.Header)
	if reply.Status != 0 {
		writeError(w, reply.Status, reply.Text)
		return
	}
	stream(w, r, request, reply)
}

type object = map[string]any

func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"error": object{"message": message}})
}

// stream counts one input token for each message and one output token for each delta.
func stream(w http.ResponseWriter, r *http.Request, request Request, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(chunk object) {
		chunk["model"] = request.Model
		data, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	deltas := reply.deltas(request.Index)
	for i, delta := range deltas {
		send(object{"choices": []object{{"index": 0, "delta": delta}}})
		_ = http.NewResponseController(w).Flush()
		if i == 0 && reply.Wait != nil {
			select {
			case <-reply.Wait:
			case <-r.Context().Done():
				return
			}
		}
	}
	if reply.Cut {
		return
	}
	reason := "stop"
	if len(reply.Calls) > 0 {
		reason = "tool_calls"
	}
	send(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": cmp.Or(reply.Finish, reason)}}})
	send(object{"choices": []object{}, "usage": object{"prompt_tokens": len(request.Messages), "completion_tokens": len(deltas)}})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (r Reply) deltas(request int) []object {
	var deltas []object
	for word := range strings.SplitAfterSeq(r.Text, " ") {
		deltas = append(deltas, object{"content": word})
	}
	for i, call := range r.Calls {
		if call.ID == "" {
			call.ID = fmt.Sprintf("call_%d_%d", request, i)
		}
		arguments := []rune(call.Arguments)
		head := string(arguments[:len(arguments)/2])
		tail := string(arguments[len(arguments)/2:])
		deltas = append(deltas,
			object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": head}}}},
			object{"tool_calls": []object{{"index": i, "function": object{"arguments": tail}}}})
	}
	return deltas
}
