package interpreter

import "time"

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

func (systemClock) AfterFunc(d time.Duration, f func()) (stop func()) {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}

// timers turn the passing of time into InputSilence.
type timers struct {
	// quiet: neither side is speaking. since is when the session began to wait in
	// that quiet, or zero.
	quiet bool
	since time.Time
	due   time.Time
	stop  func()
}

func (t *timers) noteSound(kind InputKind) {
	switch kind {
	case InputStart, InputUser, InputKeypad, InputSilence:
		t.quiet, t.since = true, time.Time{}
	case InputSpeaking, InputInterrupted:
		t.quiet = false
	default:
	}
}

func (t *timers) stopTimer() {
	if t.stop != nil {
		t.stop()
	}
	t.stop, t.due = nil, time.Time{}
}

// setTimer waits for the end of the session's patience, or of the call's
// duration, which holds whoever is speaking or working.
func (c *Call) setTimer() {
	s, now := c.session, c.host.Clock.Now()
	var due time.Time
	midLine := c.reply != nil && c.reply.begun
	if patience := s.Patience(); patience > 0 && c.quiet && !midLine {
		if c.since.IsZero() {
			c.since = now
		}
		due = c.since.Add(patience)
	} else {
		c.since = time.Time{}
	}
	if limit := time.UnixMilli(s.state.Started).Add(s.flow.MaxDuration); !s.state.Chat && s.Ended() == "" && (due.IsZero() || limit.Before(due)) {
		due = limit
	}
	if due.Equal(c.due) {
		return
	}
	c.stopTimer()
	if !due.IsZero() {
		c.due = due
		c.stop = c.host.Clock.AfterFunc(due.Sub(now), func() { c.do(func() { c.timeUp(due) }) })
	}
}

func (c *Call) timeUp(due time.Time) {
	if !due.Equal(c.due) { // the timer was stopped too late
		return
	}
	c.stopTimer()
	var silence time.Duration
	if !c.since.IsZero() {
		silence = due.Sub(c.since)
	}
	c.answer(Input{Kind: InputSilence, Duration: silence})
}
