package variables_test

import (
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/core/variables"
)

func TestClock(t *testing.T) {
	now := time.Date(2026, 6, 1, 16, 30, 0, 0, time.UTC)
	for name, want := range map[string]string{
		"current_time":                  "Monday, June 1, 2026 at 9:30 AM PDT",
		"current_time_America/New_York": "Monday, June 1, 2026 at 12:30 PM EDT",
		"current_time_America/chicago":  "Monday, June 1, 2026 at 11:30 AM CDT",
		"current_time_utc":              "Monday, June 1, 2026 at 4:30 PM UTC",
		"current_hour":                  "9.5",
		"current_hour_Asia/Kolkata":     "22",
		"current_time_ms":               "1780331400000",
		"current_time_Local":            "",
		"current_time_Mars/Olympus":     "",
		"current_time_../zone.tab":      "",
		"current_balance":               "",
	} {
		if got, set := variables.Clock(name, now, "America/Los_Angeles"); got != want || set != (want != "") {
			t.Errorf("%s is %q (set: %v), want %q", name, got, set, want)
		}
	}
	calendar, _ := variables.Clock("current_calendar", now, "America/Los_Angeles")
	if days := strings.Split(calendar, "\n"); len(days) != 14 || days[0] != "Monday, June 1, 2026 PDT (Today)" || days[13] != "Sunday, June 14, 2026 PDT" {
		t.Errorf("the calendar is %q", days)
	}
}
