package voice

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"github.com/coder/websocket"

	"github.com/callflow/callflow/interpreter"
)

// A delivery is a reply on its way to Retell, under one response_id.
type delivery struct {
	reply *reply
	id    int64
	stop  context.CancelFunc
	done  chan struct{}
	// Once done: how many pieces were written, and whether the end was too.
	sent     int
	complete bool
}

// unfinishedDelivery stands for one that a server which has stopped had begun.
func unfinishedDelivery(answer *reply, id int64, sent int) *delivery {
	d := &delivery{reply: answer, id: id, done: make(chan struct{}), sent: sent}
	close(d.done)
	return d
}

// A sender is the state of a socket's outgoing side.
type sender struct {
	current *delivery
	// settings are those that Retell was last given, for the speech in tuned. One delivery runs at a time.
	settings object
	tuned    *interpreter.Speech
	// undetailed: the call started without variables, which may yet come.
	undetailed bool
}

// write ends the connection if it fails, which the reader then sees.
func (s *socket) write(message object) error {
	ctx, cancel := context.WithTimeout(s.ctx, writeTimeout)
	defer cancel()
	data, err := json.Marshal(message)
	if err == nil {
		err = s.conn.Write(ctx, websocket.MessageText, data)
	}
	if err != nil {
		s.cancel()
	}
	return err
}

// deliver streams a reply in the background, in place of the one before.
func (s *socket) deliver(answer *reply, id int64, from int) {
	if d := s.current; d != nil && d.reply == answer && d.id == id {
		if _, end, _ := answer.state(); end == nil {
			return // it is on its way
		}
	}
	s.stopDelivery()
	ctx, stop := context.WithCancel(s.ctx)
	d := &delivery{reply: answer, id: id, stop: stop, done: make(chan struct{}), sent: from}
	s.current = d
	s.hub.mu.Lock()
	s.call.delivery = d
	s.hub.mu.Unlock()
	go func() {
		defer close(d.done)
		defer stop()
		var last piece
		end, err := answer.follow(ctx, from, func(p *piece) (err error) {
			if p.withTransfer {
				last.text += p.text
				last.speech = p.speech
				return nil
			}
			err = s.writePiece(id, p)
			if err == nil {
				d.sent++
			}
			return err
		})
		d.complete = err == nil && s.writeEnd(id, &last, end) == nil
	}()
}

func (s *socket) stopDelivery() {
	if s.current != nil {
		s.current.stop()
		<-s.current.done
	}
}

func (s *socket) writePiece(id int64, p *piece) error {
	if p.event == nil {
		s.tune(p.speech)
		response := object{"response_type": "response", "response_id": id, "content": p.text, "content_complete": false}
		if uninterruptible(p.speech) {
			response["no_interruption_allowed"] = true
		}
		return s.write(response)
	}
	if p.reported.Swap(true) {
		return nil
	}
	event, callID := p.event, "call_"+strconv.Itoa(p.event.ID)
	if event.Kind == interpreter.EventToolCall {
		return s.write(object{"response_type": "tool_call_invocation", "tool_call_id": callID, "name": event.Name, "arguments": event.Text})
	}
	return s.write(object{"response_type": "tool_call_result", "tool_call_id": callID, "content": event.Text, "successful": event.Kind == interpreter.EventToolResult})
}

// writeEnd completes a response with its last words, if any are left, and its actions.
func (s *socket) writeEnd(id int64, last *piece, end *outcome) error {
	if end.superseded {
		return nil
	}
	s.tune(cmp.Or(last.speech, end.speech))
	response := object{"response_type": "response", "response_id": id, "content": last.text, "content_complete": true, "end_call": end.hangUp}
	if uninterruptible(last.speech) {
		response["no_interruption_allowed"] = true
	}
	if end.transfer != "" {
		response["transfer_number"] = end.transfer
		response["show_transferee_as_caller"] = end.showCaller
	}
	if end.digits != "" {
		response["digit_to_press"] = end.digits
	}
	return s.write(response)
}

func uninterruptible(speech *interpreter.Speech) bool {
	return speech != nil && speech.InterruptionSensitivity != nil && *speech.InterruptionSensitivity == 0
}

// retellDefaults is what a setting goes back to when a node no longer sets it.
var retellDefaults = object{"responsiveness": 1.0, "interruption_sensitivity": 1.0, "reminder_trigger_ms": int64(10_000), "reminder_max_count": 1}

// tune sends the settings that have changed. One that the flow never touches stays as Retell has it.
func (s *socket) tune(speech *interpreter.Speech) {
	if speech == nil || speech == s.tuned {
		return
	}
	s.tuned = speech
	wanted := merge(retellDefaults, object{"reminder_trigger_ms": speech.ReminderAfter.Milliseconds(), "reminder_max_count": speech.ReminderCount})
	if speech.Responsiveness != nil {
		wanted["responsiveness"] = *speech.Responsiveness
	}
	if speech.InterruptionSensitivity != nil {
		wanted["interruption_sensitivity"] = *speech.InterruptionSensitivity
	}
	changes := object{}
	for name, had := range merge(retellDefaults, s.settings) {
		if had != wanted[name] {
			changes[name] = wanted[name]
		}
	}
	if len(changes) > 0 {
		s.settings = wanted
		_ = s.write(object{"response_type": "update_agent", "agent_config": changes})
	}
}
