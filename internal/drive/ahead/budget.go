package ahead

import (
	"sync"
	"time"
)

const (
	// MaxWays is the most requests that one conversation starts ahead.
	MaxWays = 16
	// maxInFlight is the most that all conversations do together.
	maxInFlight = 128

	firstPause   = 2 * time.Second
	longestPause = 2 * time.Minute
)

// A Budget says how many requests may be started on a guess. Conversations share it.
type Budget struct {
	ways int
	odds Odds

	mu          sync.Mutex
	inFlight    int
	pause       time.Duration
	pausedUntil time.Time
}

// NewBudget allows each conversation this many requests ahead, up to [MaxWays].
func NewBudget(ways int) *Budget { return &Budget{ways: min(ways, MaxWays)} }

func (b *Budget) acquire() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inFlight == maxInFlight || time.Now().Before(b.pausedUntil) {
		return false
	}
	b.inFlight++
	return true
}

func (b *Budget) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.inFlight--
}

// note pauses all guessing after a failure, such as a 429, for twice as long each time.
// A server in trouble needs what it has for the questions that are real.
func (b *Budget) note(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch now := time.Now(); {
	case now.Before(b.pausedUntil): // the request began before the pause
	case err == nil:
		b.pause = 0
	default:
		b.pause = min(max(2*b.pause, firstPause), longestPause)
		b.pausedUntil = now.Add(b.pause)
	}
}
