package spoken

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/callflow/callflow/internal/testkit"
)

func TestFormsOfDatesAndTimes(t *testing.T) {
	zone, err := time.LoadLocation("America/Los_Angeles")
	testkit.Must(t, err)
	const tuesday, noDate, noTime = "Tuesday, January 6", "error: no date", "error: no time"
	for _, c := range []struct{ value, date, time string }{
		{"2026-01-06T22:30:00Z", tuesday, "2:30 PM"},
		{"2026-01-07T03:00:59.999z", tuesday, "7 PM"},
		{"2026-01-07T04:00:00+05:30", tuesday, "2:30 PM"},
		{"2026-01-06 17:30-0500", tuesday, "2:30 PM"},
		{"2026-01-06 22:30:00+00", tuesday, "2:30 PM"},
		{"2026-07-06T21:30:00Z", "Monday, July 6", "2:30 PM"},
		{"Tue, 06 Jan 2026 22:30:00 GMT", tuesday, "2:30 PM"},
		{"1767738600", tuesday, "2:30 PM"},
		{"1767738600.25", tuesday, "2:30 PM"},
		{"1767738600000", tuesday, "2:30 PM"},
		{"2026-01-06T00:00:00", tuesday, "12 AM"},
		{" 2026-01-06 12:05\n", tuesday, "12:05 PM"},
		{"2026-03-08T02:30", "Sunday, March 8", "2:30 AM"}, // The zone skips this hour.
		{"Tuesday, January 6th, 2026 at 2:30\u202fPM", tuesday, "2:30 PM"},
		{"2026-01-06", tuesday, noTime},
		{"2026/1/6", tuesday, noTime},
		{"6 Jan 2026", tuesday, noTime},
		{"14:30:15", noDate, "2:30 PM"},
		{"02:30", noDate, "2:30 AM"},
		{"2:30 PM", noDate, "2:30 PM"},
		{"12am", noDate, "12 AM"},
		{"12 p.m.", noDate, "12 PM"},
		{"2:30", noDate, "error: before or after noon"},
	} {
		got, err := Date(c.value, Locale{Zone: zone})
		checkSaid(t, c.value, got, err, c.date)
		got, err = Time(c.value, Locale{Zone: zone})
		checkSaid(t, c.value, got, err, c.time)
	}
}

func TestRefusedDatesAndTimes(t *testing.T) {
	for cause, values := range map[string][]string{
		"either order":         {"01/02/2026", "1.2.26", "01-02-2026 14:30"},
		"no such day":          {"2026-02-29", "2026-13-01", "April 31, 2026"},
		"out of range":         {"24:00", "14:60", "13 PM", "0 AM", "2026-01-06T14:30:61Z", "2026-01-06T14:30+25:00"},
		"weekday":              {"Monday, January 6, 2026"},
		"offset but no date":   {"14:30Z", "14:30+01:00"},
		"not a date or a time": {"", "tomorrow", "14", "2026", "January 6", "20260106", "202601061430", "2026-01-06T", "2026-01-06 2 PM EST"},
	} {
		for _, value := range values {
			got, err := Date(value, Locale{})
			checkSaid(t, value, got, err, "error: "+cause)
			got, err = Time(value, Locale{})
			checkSaid(t, value, got, err, "error: "+cause)
		}
	}
}

func TestDatesAndTimesByLanguage(t *testing.T) {
	for _, c := range []struct{ language, value, date, time string }{
		{"en-GB", "2026-01-06 14:30", "Tuesday 6 January", "2:30 pm"},
		{"de-DE", "2026-01-06 14:30", "Dienstag, 6. Januar", "14:30 Uhr"},
		{"de-DE", "2026-01-06 9:00", "Dienstag, 6. Januar", "9 Uhr"},
		{"fr-FR", "2026-05-01 14:05", "vendredi 1er mai", "14 h 05"},
		{"es-ES", "2026-01-06 14:00", "martes, 6 de enero", "14:00"},
		{"es-MX", "2026-01-06 14:00", "martes, 6 de enero", "2 p.m."},
		{"ru-RU", "2026-01-06 09:30", "вторник, 6 января", "9:30"},
		{"pl-PL", "2026-01-06 14:30", "wtorek, 6 stycznia", "14:30"},
		{"fi-FI", "2026-01-06 14:30", "tiistaina 6. tammikuuta", "14.30"},
		{"hi-IN", "2026-01-06 16:30", "मंगलवार, 6 जनवरी", "शाम 4:30 बजे"},
		{"ja-JP", "2026-01-06 14:05", "1月6日火曜日", "14時5分"},
		{"ko-KR", "2026-01-06 14:30", "1월 6일 화요일", "오후 2시 30분"},
		{"zh-TW", "2026-01-06 14:30", "1月6日星期二", "14點30分"},
		{"et-EE", "2026-01-06 9 AM", "2026-01-06", "09:00"},
	} {
		got, err := Date(c.value, Locale{Language: c.language})
		checkSaid(t, c, got, err, c.date)
		got, err = Time(c.value, Locale{Language: c.language})
		checkSaid(t, c, got, err, c.time)
	}
}
