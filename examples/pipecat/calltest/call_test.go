package calltest

import (
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
)

const puttingThrough = "I am putting you through to a colleague, who will be glad to help you."

// The calls share one agent, and take turns, since each needs most of a small machine.
func TestCalls(t *testing.T) {
	s := start(t)
	t.Run("a caller talks over the agent and is booked once", s.booking)
	t.Run("a transfer is answered", s.transferAnswered)
	t.Run("a transfer is declined", s.transferDeclined)
	t.Run("a transfer is talked over", s.transferTalkedOver)
	t.Run("the agent presses keys", s.agentPressesKeys)
	t.Run("an unknown agent ends the call", s.unknownAgent)
	t.Run("another site cannot call", s.otherOrigin)
	t.Run("the page holds a call", s.browser)
}

func (s *stack) booking(t *testing.T) {
	c := s.dial(t, "booking")
	c.hear("This is Maple Dental.")
	c.talkOver(nameAndDay)
	c.hear("Which shall I book?")
	c.say(firstTime)
	c.hear("Booking that now.")
	c.talkOver(insist)
	c.await("closed")

	testkit.Equal(t, s.bookings.Load(), 1)
	testkit.Equal(t, c.heard, []string{
		"This is Maple Dental.",
		"On Monday, January 4 I have 9 AM, 11:30 AM, or 3 PM.", "Which shall I book?",
		"Booking that now.",
		"You are booked for 9 AM on Monday, January 4.", "Your confirmation is APT-1001.",
	})
	testkit.Contains(t, s.transcript(t, "ended: agent_hangup"), "cut: This is Maple Dental.\n")
}

func (s *stack) transferAnswered(t *testing.T) {
	c := s.dial(t, "front-desk")
	c.hear("This is the front desk.")
	c.talkOver(askPerson)
	testkit.Equal(t, c.await("transfer").Data.Destination, "+14155550123")
	c.answerTransfer(true)
	c.await("closed")

	testkit.Equal(t, c.heard, []string{"This is the front desk.", "One moment.", puttingThrough})
	s.transcript(t, "ended: call_transfer")
}

func (s *stack) transferDeclined(t *testing.T) {
	c := s.dial(t, "front-desk")
	c.hear("press 2 to leave.")
	c.send(map[string]any{"type": "key", "key": "not a key"})
	c.press("1")
	c.await("transfer")
	c.answerTransfer(false)
	c.hear("Nobody is free.")
	c.hear("2 to leave.")
	c.press("2")
	c.hear("Goodbye.")
	c.await("closed")

	testkit.Contains(t, s.transcript(t, "ended: agent_hangup"), "enter nobody", "enter bye")
}

// Pipecat cancels the tool. That is neither a transfer that took place nor one that failed.
func (s *stack) transferTalkedOver(t *testing.T) {
	c := s.dial(t, "front-desk")
	c.hear("This is the front desk.")
	c.press("1")
	c.hear("One moment.")
	c.talkOver(askPerson)
	c.await("transfer")
	c.answerTransfer(true)
	c.await("closed")

	if strings.Contains(s.transcript(t, "ended: call_transfer"), "enter nobody") {
		t.Error("the transfer counted as failed")
	}
}

func (s *stack) agentPressesKeys(t *testing.T) {
	c := s.dial(t, "phone-menu")
	c.await("bot-llm-stopped")
	c.say(phoneMenu)
	c.until("the tones of 2", func(event) bool { return slices.Contains(keysIn(c.sound), '2') })
	c.say(agree)
	c.await("closed")

	testkit.Equal(t, string(slices.Compact(keysIn(c.sound))), "42")
}

func (s *stack) unknownAgent(t *testing.T) {
	c := s.dial(t, "nobody")
	testkit.Contains(t, c.await("error").Data.Error, "404")
	c.until("the end", func(e event) bool { return e.Type == "closed" })
}

func (s *stack) otherOrigin(t *testing.T) {
	_, err := s.connect(t, "booking", "http://other.example")
	if err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("got %v, want a refusal", err)
	}
}
