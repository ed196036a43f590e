package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestACallerWhoIsSilentAndThenTalksOverTheBooking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := make(chan string)
		go func() {
			for _, turn := range []struct {
				after time.Duration
				words string
			}{{15100 * time.Millisecond, "four"}, {time.Second, "by the window"}, {8 * time.Second, "yes"}, {500 * time.Millisecond, "thanks"}} {
				time.Sleep(turn.after)
				turns <- turn.words
			}
		}()
		var speaker strings.Builder
		err := run(t.Context(), turns, &speaker)
		const want = `Hello, this is the Corner Bistro. For how many people shall I book a table? [listening]
Hello, this is the Corner Bistro. For how many people shall I book a table? [listening]
Let me put that [cut off]
You have table 7. Say yes if you would like to speak to the host. [listening]
I'll put [cut off]
[transfer_call {"number":"+14155550123"}]
[ended: call_transfer; bookings made: 1]
`
		if err != nil || speaker.String() != want {
			t.Errorf("the call (%v) went\n%s\nwant\n%s", err, &speaker, want)
		}
	})
}
