package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/callflow/callflow/internal/testkit"
)

func TestProgressShowsTheLatestNewsOfLongWorkOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		waiting := newProgress(&log)
		after := func(wait time.Duration) string {
			time.Sleep(wait)
			synctest.Wait()
			// A timer that is already set writes later, ordered after this read by the lock alone.
			waiting.mu.Lock()
			defer waiting.mu.Unlock()
			return log.String()
		}
		waiting.show("1")
		waiting.clear()
		waiting.show("2")
		waiting.show("3")
		testkit.Equal(t, after(logInterval/2), "")
		testkit.Equal(t, after(logInterval/2), "3\n")
		waiting.show("4")
		testkit.Equal(t, after(logInterval), "3\n4\n")
		waiting.show("5")
		waiting.clear()
		testkit.Equal(t, after(time.Hour), "3\n4\n")
	})
}
