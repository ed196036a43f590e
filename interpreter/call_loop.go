package interpreter

import (
	"context"
	"slices"
)

// run owns the session. Updates leave through an unbuffered channel from the
// same select that takes inputs, so an input can always withdraw those not read.
func (c *Call) run() {
	c.announceIdle()
	for worked := false; c.ctx.Err() == nil && !c.finished(); worked = true {
		if worked && c.idle() {
			go c.run() // a step grows the stack, and a call would keep that all the while its caller speaks
			return
		}
		var out chan<- Update
		var next Update
		if len(c.queue) > 0 {
			out, next = c.updates, c.queue[0]
		}
		select {
		case out <- next:
			c.queue[0] = Update{}
			c.queue = c.queue[1:]
			if len(c.queue) == 0 {
				c.queue = nil
			}
			c.noteGiven(next)
			c.startAfter(next)
		case f := <-c.inbox:
			f()
			c.announceIdle()
		case <-c.ctx.Done():
		}
	}
	c.stopTimer()
	close(c.done)
	c.cancel()
	c.workers.Wait()
	c.asker.Close()
	c.tools.Close()
	close(c.updates)
}

func (c *Call) idle() bool {
	return len(c.queue) == 0 && c.reply == nil && len(c.session.state.Running) == 0
}

func (c *Call) finished() bool {
	return c.suspending && c.acting == 0 || c.hungUp && len(c.queue) == 0 && len(c.session.state.Running) == 0
}

func (c *Call) step(in Input) error {
	in.At = c.host.Clock.Now()
	in = c.withStreamed(in)
	byCaller := in.Kind == InputInterrupted || in.Kind == InputUser || in.Kind == InputKeypad
	if byCaller {
		in.Unstarted = c.unstarted(in)
	}
	cutsOff := in.Kind == InputInterrupted && !c.session.ignores(in) || c.session.dropsUnsaid(in)
	c.watch.lap(in.At, c.session)
	out, err := c.session.Step(in)
	if err != nil {
		return err
	}
	c.watch.noteStep(in, out)
	_ = c.recorder.record(c.session, in, out, c.watch.unrecorded) // the host has seen its own writer fail
	c.watch.unrecorded = nil
	c.noteSound(in.Kind)
	if cutsOff {
		c.withdraw(UpdateText, UpdateListen, UpdateEnd)
		c.owed = !c.hungUp
	}
	if in.Kind == InputUser || in.Kind == InputKeypad || in.Kind == InputSilence || in.Kind == InputVoicemail {
		c.withdraw(UpdateListen)
		c.owed = true
	}
	if byCaller {
		c.dropWithdrawn(in.Unstarted)
	}
	if c.holding && slices.ContainsFunc(out.Effects, c.holds) {
		c.queue = append(c.queue, Update{Kind: UpdateHeld})
	}
	for _, event := range out.Events {
		c.queue = append(c.queue, Update{Kind: UpdateEvent, Event: event})
		c.owed = c.owed || event.Kind == EventEnded
	}
	for _, effect := range out.Effects {
		c.carryOut(effect)
	}
	c.putSpeechFirst()
	if in.Kind == InputHangUp {
		c.hangUp()
	}
	return nil
}

// answer is step for the call's own inputs, which only the end of the call or a
// faster answer from the host can make needless.
func (c *Call) answer(in Input) { _ = c.step(in) }

func (c *Call) carryOut(effect Effect) {
	switch effect.Kind {
	case EffectSay:
		if !effect.FromModel {
			c.say(Update{ID: effect.ID, Text: effect.Text, Speech: effect.Speech, Last: true})
		}
	case EffectAskModel:
		c.ask(effect)
	case EffectCancelModel:
		c.cancelReply(effect.ID)
	case EffectCallTool:
		if c.holds(effect) {
			c.held = append(c.held, effect)
		} else {
			c.callTool(effect)
		}
	case EffectHangUp: // announceIdle reports every kind of ending
	}
}

// hangUp drops what needs the line.
func (c *Call) hangUp() {
	c.hungUp = true
	c.withdraw(UpdateText, UpdateListen, UpdateAction, UpdateHeld)
	c.abandonHeld()
	c.abandonLine()
}

func (c *Call) withdraw(kinds ...UpdateKind) {
	c.queue = slices.DeleteFunc(c.queue, func(u Update) bool { return slices.Contains(kinds, u.Kind) })
}

func (c *Call) hasTextToGive() bool {
	return slices.ContainsFunc(c.queue, func(u Update) bool { return u.Kind == UpdateText })
}

// announceIdle tells the host when the agent has finished, and sets the timer.
func (c *Call) announceIdle() {
	switch s := c.session; {
	case !c.owed:
	case s.Ended() != "":
		c.queue = append(c.queue, Update{Kind: UpdateEnd, Text: s.Ended()})
		c.owed = false
	case !s.busy() && (!s.state.Held || s.state.Place.Phase == phaseListen):
		c.queue = append(c.queue, Update{Kind: UpdateListen, Speech: (*Speech)(s.node.Speech)})
		c.owed = false
	}
	c.setTimer()
}

// work runs f in a goroutine, with a context that has the turn's values and ends
// with the call's.
func (c *Call) work(f func(context.Context)) context.CancelFunc {
	ctx, cancel := context.WithCancel(context.WithoutCancel(c.turn))
	release := context.AfterFunc(c.ctx, cancel)
	c.workers.Go(func() {
		defer cancel()
		defer release()
		f(ctx)
	})
	return cancel
}

// post hands f to the call's goroutine. After the end of the call's context it is
// dropped: the failures that the end causes are no part of the conversation.
func (c *Call) post(f func()) {
	if c.ctx.Err() != nil {
		return
	}
	select {
	case c.inbox <- f:
	case <-c.done:
	}
}
