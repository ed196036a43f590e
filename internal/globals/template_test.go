package globals_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/globals"
)

func TestTemplate(t *testing.T) {
	values := scope{"a": "1", "blank": "", "full name": "Ada", "zone": "UTC", "time_UTC": "noon", "trap": "{{a}}", "débiteur": "é"}
	for source, want := range map[string]string{
		"{{a}} and {{ a }}":         "1 and 1",
		"[{{blank}}] {{ unset }}":   "[] {{ unset }}",
		"{{full name}}{{débiteur}}": "Adaé",
		"{{time_{{zone}} }}":        "noon",
		"{{date_{{zone}}}}":         "{{date_UTC}}",
		"{{trap}}":                  "{{a}}",
		`{"n":{{a}}}`:               `{"n":1}`,
		"{{{a}}}":                   "{1}",
		"{{}} {{a} }} {{":           "{{}} {{a} }} {{",
		"{{ open\n{{a}} }}":         "{{ open\n1 }}",
	} {
		if got := globals.NewTemplate(source).Render(values.Lookup); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
	if got := globals.NewTemplate("{{b}} {{a}} {{b}} {{x_{{c}}}}").Names(); !slices.Equal(got, []string{"b", "a", "c"}) {
		t.Errorf("the names are %q", got)
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"Hi {{name}}", "{{a_{{b}} }}", "{{{{{{a}}}", "}}{{"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		template := globals.NewTemplate(source)
		if got := template.Render(scope{}.Lookup); got != source {
			t.Errorf("with no variables, %q gives %q", source, got)
		}
		for _, name := range template.Names() {
			if !strings.Contains(source, name) {
				t.Errorf("%q has no name %q", source, name)
			}
		}
	})
}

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
		if got, set := globals.Clock(name, now, "America/Los_Angeles"); got != want || set != (want != "") {
			t.Errorf("%s is %q (set: %v), want %q", name, got, set, want)
		}
	}
	calendar, _ := globals.Clock("current_calendar", now, "America/Los_Angeles")
	if days := strings.Split(calendar, "\n"); len(days) != 14 || days[0] != "Monday, June 1, 2026 PDT (Today)" || days[13] != "Sunday, June 14, 2026 PDT" {
		t.Errorf("the calendar is %q", days)
	}
}
