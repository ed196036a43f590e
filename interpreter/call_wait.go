package interpreter

import (
	"slices"
	"time"
)

// causeTool is the cause of a wait that is no request to the model.
const causeTool = "tool"

// A Wait is the time from the caller's turn, or the start of the call, to the agent's
// first word. It is split by cause: the purpose of a request to the model, or "tool".
type Wait struct {
	ByCause map[string]time.Duration
}

// A stopwatch measures the turn that has no word yet.
type stopwatch struct {
	// running is nil between a turn's first word and the next turn.
	running *Wait
	since   time.Time
	// unsaid has yet to go out with the word, and unrecorded to go into the record.
	unsaid, unrecorded *Wait
}

func (w *stopwatch) start(now time.Time) {
	w.running, w.since = &Wait{ByCause: map[string]time.Duration{}}, now
	w.unsaid = nil
}

// lap puts the time since the last one down to what the session is waiting for.
func (w *stopwatch) lap(now time.Time, s *Session) {
	if w.running == nil {
		return
	}
	elapsed := now.Sub(w.since)
	w.since = now
	if asking := s.state.Asking; asking != nil {
		w.running.ByCause[string(asking.Purpose)] += elapsed
	} else if s.busy() {
		w.running.ByCause[causeTool] += elapsed
	}
}

func (w *stopwatch) stop() {
	if w.running != nil {
		w.unsaid, w.unrecorded = w.running, w.running
		w.running = nil
	}
}

// noteStep starts the watch at a turn, and stops it at a line.
func (w *stopwatch) noteStep(in Input, out Output) {
	if in.Kind == InputStart || in.Kind == InputUser || in.Kind == InputKeypad {
		w.start(in.At)
	}
	if in.Kind == InputSilence && !slices.ContainsFunc(out.Effects, isSay) {
		w.running = nil // a reminder answers no turn
	}
	if slices.ContainsFunc(out.Effects, isSay) {
		w.stop()
	}
}

func isSay(effect Effect) bool { return effect.Kind == EffectSay }

// milliseconds is the form that records have.
func (w *Wait) milliseconds() map[string]int64 {
	if w == nil {
		return nil
	}
	rounded := map[string]int64{}
	for cause, duration := range w.ByCause {
		if count := duration.Round(time.Millisecond).Milliseconds(); count > 0 {
			rounded[cause] = count
		}
	}
	return rounded
}
