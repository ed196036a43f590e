package voice

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const (
	channelRetell = "retell"
	// detailsWait is how long the greeting waits for the call's variables.
	detailsWait = 1500 * time.Millisecond
	// readTimeout closes a socket that is dead: Retell pings every two seconds.
	readTimeout = 5 * time.Minute
)

var retellCan = map[nodes.ToolKind]bool{nodes.ToolTransfer: true, nodes.ToolPressDigit: true}

// A frame is one message from Retell.
type frame struct {
	Type       string          `json:"interaction_type"`
	ResponseID int64           `json:"response_id"`
	Timestamp  json.Number     `json:"timestamp"`
	Transcript []message       `json:"transcript"`
	TurnTaking string          `json:"turntaking"`
	Call       json.RawMessage `json:"call"`
}

// A socket is one connection from Retell. A call outlives it, and may have several in turn.
type socket struct {
	hub   *hub
	conn  *websocket.Conn
	scope scope
	// ctx ends with the connection.
	ctx    context.Context
	cancel context.CancelFunc

	// mu is held while a frame, or the end of the wait for one, is handled.
	mu    sync.Mutex
	agent *agents.Agent
	call  *conversation
	// latest is the highest response_id on this connection.
	latest int64
	// waiting is the latest frame to ask for words while the call is being prepared.
	waiting *frame
	// silence closes a socket that is dead, and impatience ends the wait for the call's details.
	silence, impatience *time.Timer
	warned              bool
	sender
}

func (h *hub) retell(w http.ResponseWriter, r *http.Request) {
	key, err := h.env.Keys.Check(r.Context(), r.PathValue("key"))
	if err != nil {
		h.refuse(w, channelRetell, keyError(err))
		return
	}
	s := &socket{hub: h, scope: scope{key.Tenant, channelRetell, r.PathValue("agent"), r.PathValue("call")}, latest: -1}
	if err := s.admit(r.Context()); err != nil {
		h.refuse(w, channelRetell, err)
		return
	}
	defer h.running.Done()
	s.conn, err = accept(w, r)
	if err != nil {
		return // accept has answered
	}
	s.conn.SetReadLimit(maxMessageBytes)
	s.ctx, s.cancel = context.WithCancel(h.ctx)
	s.begin()
}

// admit lets in a call that is known, whatever has become of its file, or a new one.
func (s *socket) admit(ctx context.Context) (err error) {
	h := s.hub
	if err := checkID(s.scope.call); err != nil {
		return err
	}
	if err := h.recall(ctx, s.scope, nil, nil); err != nil {
		return err
	}
	s.agent, err = h.env.Agents.Runnable(s.scope.agent)
	h.mu.Lock()
	defer h.mu.Unlock()
	switch known := h.named[s.scope]; {
	case h.ctx.Err() != nil:
		err = errDraining
	case known != nil:
		s.agent, err = known.firstAgent, nil
	case err == nil:
		err = h.admit()
	}
	if err == nil {
		h.running.Add(1)
	}
	return err
}

func (s *socket) begin() {
	_ = s.write(object{"response_type": "config", "config": object{"auto_reconnect": true, "call_details": true}})
	if !s.rejoin() {
		s.impatience = time.AfterFunc(detailsWait, func() { s.handle(frame{Type: "call_details"}) })
	}
	s.silence = time.AfterFunc(readTimeout, s.cancel)
	s.hub.running.Go(s.read)
}

// read takes one frame, and leaves the next to a new goroutine, whose stack is small while it waits.
func (s *socket) read() {
	_, data, err := s.conn.Read(s.ctx)
	if err != nil {
		s.leave()
		return
	}
	s.take(data)
	s.silence.Reset(readTimeout)
	s.hub.running.Go(s.read)
}

func (s *socket) take(data []byte) {
	var f frame
	if json.Unmarshal(data, &f) == nil {
		s.handle(f)
	} else if !s.warned {
		s.warned = true
		s.hub.env.Log.Warn("a frame that is not Retell's JSON was ignored", "agent", s.scope.agent, "call", s.scope.call)
	}
}

// rejoin takes over a known call, and sends what its last socket could not.
func (s *socket) rejoin() bool {
	s.hub.mu.Lock()
	c := s.hub.named[s.scope]
	if c == nil {
		s.hub.mu.Unlock()
		return false
	}
	s.takeOver(c)
	unfinished := c.delivery
	s.hub.mu.Unlock()
	s.hub.env.Log.Info("call reconnected", "channel", channelRetell, "agent", s.scope.agent, "call", c.id)
	if unfinished != nil {
		<-unfinished.done
		if !unfinished.complete {
			s.deliver(unfinished.reply, unfinished.id, unfinished.sent)
		}
	}
	return true
}

// takeOver makes this the call's socket. The hub's lock is held.
func (s *socket) takeOver(c *conversation) {
	c.attach()
	if c.socket != nil {
		c.socket.cancel()
	}
	c.socket, s.call = s, c
}

func (s *socket) leave() {
	s.cancel()
	s.silence.Stop()
	if s.impatience != nil {
		s.impatience.Stop()
	}
	_ = s.conn.CloseNow()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopDelivery()
	if s.call == nil {
		return
	}
	s.hub.mu.Lock()
	if s.call.socket == s {
		s.call.socket = nil
	}
	s.hub.mu.Unlock()
	s.hub.detach(s.call)
}

func (s *socket) handle(f frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	var err error
	switch f.Type {
	case "ping_pong":
		_ = s.write(object{"response_type": "ping_pong", "timestamp": f.Timestamp})
	case "call_details":
		err = s.greet(f.Call)
	case "update_only":
		s.keep(transcriptOf(f.Transcript))
		if s.call != nil && f.TurnTaking != "" {
			s.call.turnTaken(f.TurnTaking == "agent_turn")
		}
	case "response_required", "reminder_required":
		err = s.answer(f)
	}
	s.dropAfter(err)
}

func (s *socket) dropAfter(err error) {
	if err != nil {
		s.hub.env.Log.Warn("call dropped", "agent", s.scope.agent, "call", s.scope.call, "reason", err)
		status := websocket.StatusTryAgainLater
		if errors.Is(err, errTurnTooLong) {
			status = websocket.StatusMessageTooBig
		}
		_ = s.conn.Close(status, err.Error())
	}
}

func (s *socket) keep(final transcript) {
	if s.call != nil {
		s.hub.mu.Lock()
		s.call.final = final
		s.hub.mu.Unlock()
	}
}

// greet starts the call with its details, or gives it details that came late.
func (s *socket) greet(details json.RawMessage) error {
	options := retellOptions(details)
	if s.call == nil {
		return s.open(options, frame{})
	}
	if !s.undetailed || details == nil {
		return nil
	}
	s.undetailed = false
	for name := range s.hub.env.Variables {
		delete(options.Variables, name)
	}
	c := s.call
	_ = c.do(func() error { // either error says that the call is over
		return c.call.Send(s.ctx, interpreter.Input{Kind: interpreter.InputVariables, Variables: options.Variables})
	})
	return nil
}

// open starts the call, and answers the frame. Where that waits for other servers, pings are answered meanwhile.
func (s *socket) open(options interpreter.Options, f frame) error {
	if s.waiting != nil {
		if f.Type != "" {
			s.waiting = &f
		}
		return nil
	}
	s.waiting, s.undetailed = &f, len(options.Variables) == 0
	if !s.hub.mustAsk(s.agent) {
		return s.start(s.hub.prepare(s.scope, s.agent, options))
	}
	s.hub.running.Go(func() {
		opened, err := s.hub.prepare(s.scope, s.agent, options)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.ctx.Err() == nil {
			s.dropAfter(s.start(opened, err))
		}
	})
	return nil
}

func (s *socket) start(opened *opening, err error) error {
	if errors.Is(err, errRejected) {
		return s.writeEnd(s.waiting.ResponseID, &piece{}, &outcome{hangUp: true})
	} else if err != nil {
		return err
	}
	s.hub.mu.Lock()
	c := s.hub.named[s.scope] // another socket may have been faster
	if c == nil {
		c, err = s.hub.start(s.scope, opened)
	}
	if err == nil {
		s.takeOver(c)
	}
	s.hub.mu.Unlock()
	if err != nil {
		return err
	}
	first := *s.waiting
	s.waiting = nil
	return s.answer(first)
}

func (s *socket) answer(f frame) error {
	if s.call == nil {
		return s.open(retellOptions(nil), f)
	}
	if f.ResponseID < s.latest {
		return nil // Retell has discarded its answer already
	}
	s.latest = f.ResponseID
	s.keep(nil)
	answer, err := s.call.respond(request{
		ctx: context.Background(), transcript: transcriptOf(f.Transcript), reminder: f.Type == "reminder_required", can: retellCan, reply: newReply(),
		wait: s.hub.options.TurnWait, responseID: f.ResponseID,
	})
	if err == nil {
		s.deliver(answer, f.ResponseID, 0)
	}
	return err
}

// retellOptions reads Retell's call object, which may be absent.
func retellOptions(details json.RawMessage) interpreter.Options {
	var call struct {
		Variables variables       `json:"retell_llm_dynamic_variables"`
		Metadata  json.RawMessage `json:"metadata"`
		Direction string          `json:"direction"`
		From      string          `json:"from_number"`
		To        string          `json:"to_number"`
	}
	_ = json.Unmarshal(details, &call) // a field of the wrong type is left out, and the rest is read
	if call.Direction == "outbound" {
		call.From, call.To = call.To, call.From
	}
	return interpreter.Options{
		Variables: merge(known(variables{"direction": call.Direction, "user_number": call.From, "agent_number": call.To}), call.Variables),
		Metadata:  call.Metadata,
	}
}
