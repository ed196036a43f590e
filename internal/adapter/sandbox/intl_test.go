package sandbox

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/nodes"
)

const instants = `const winter = new Date("2025-02-11T17:04:09Z"), summer = new Date("2025-08-20T04:30:00Z");
const at = (text, timeZone) => new Date(text).toLocaleTimeString("en-US", {timeZone, timeZoneName: "short"});
const wall = (date, timeZone) => new Date(date.toLocaleString("en-US", {timeZone})).toISOString();
`

// show runs an expression on the line after instants.
func show(t *testing.T, expression string) nodes.ToolResult {
	now := time.Date(2025, 5, 6, 2, 0, 0, 0, time.UTC)
	result, _ := RunOffline(t.Context(), &nodes.ToolCall{Script: &nodes.Script{Code: instants + "return String(" + expression + ")"}}, now)
	return result
}

func TestLocalFormats(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	for _, c := range [][2]string{
		{`winter.toLocaleString()`, "2/11/2025, 5:04:09 PM"},
		{`winter.toLocaleDateString(undefined, {timeZone: "Pacific/Auckland"})`, "2/12/2025"},
		{`winter.toLocaleDateString("en-US", {month: "2-digit", day: "2-digit", year: "numeric"})`, "02/11/2025"},
		{`winter.toLocaleString("default", {month: "long"})`, "February"},
		{`winter.toLocaleTimeString("en-US", {timeZone: "america/los_angeles", hour: "2-digit", hour12: false})`, "09"},
		{`summer.toLocaleTimeString("en-US", {timeZone: "US/Eastern", hour12: false})`, "00:30:00"},
		{`summer.toLocaleTimeString("en-US", {timeZone: "US/Eastern", hourCycle: "h24"})`, "24:30:00"},
		{`summer.toLocaleTimeString("en-GB", {timeZone: "US/Eastern", hour12: true})`, "12:30:00 am"},
		{`summer.toLocaleString("en-US", {timeZone: "America/Chicago", dateStyle: "full", timeStyle: "full"})`, "Tuesday, August 19, 2025 at 11:30:00 PM Central Daylight Time"},
		{`summer.toLocaleDateString("en-CA", {timeZone: "America/Denver"})`, "2025-08-19"},
		{`summer.toLocaleString(["sv-SE", "en"], {timeZone: "Europe/Paris"})`, "2025-08-20 06:30:00"},
		{`summer.toLocaleDateString("es", {weekday: "long", day: "numeric", month: "long"})`, "miércoles, 20 de agosto"},
		{`[winter].toLocaleString("en-US", {timeZone: "Asia/Dubai", timeStyle: "short"})`, "9:04 PM"},
		{`new Date(NaN).toLocaleString("en-US", {timeZone: "Asia/Dubai"})`, "Invalid Date"},

		{`[at("2025-03-09T06:59:59Z", "America/New_York"), at("2025-03-09T07:00:00Z", "America/New_York")]`, "1:59:59 AM EST,3:00:00 AM EDT"},
		{`[at("2025-11-02T05:30:00Z", "America/New_York"), at("2025-11-02T06:30:00Z", "America/New_York")]`, "1:30:00 AM EDT,1:30:00 AM EST"},
		{`[at(winter, "Australia/Lord_Howe"), at(summer, "Australia/Lord_Howe")]`, "4:04:09 AM GMT+11,3:00:00 PM GMT+10:30"},
		{`[at(summer, "Asia/Kathmandu"), at(summer, "America/St_Johns"), at(summer, "America/Phoenix")]`, "10:15:00 AM GMT+5:45,2:00:00 AM GMT-2:30,9:30:00 PM MST"},
		{`winter.toLocaleTimeString("en-US", {timeZone: "America/Denver", hour: "numeric", hour12: false, timeZoneName: "short"})`, "10 MST"},
		{`at("2060-07-01T12:00:00Z", "America/Chicago")`, "7:00:00 AM CDT"},
		{`summer.toLocaleTimeString("en-US", {timeZone: "-03:30", timeZoneName: "longOffset"})`, "1:00:00 AM GMT-03:30"},
		{`[wall(summer, "America/New_York"), wall(winter, "America/New_York")]`, "2025-08-20T00:30:00.000Z,2025-02-11T12:04:09.000Z"},
		{`wall(winter, "Asia/Kolkata")`, "2025-02-11T22:34:09.000Z"},

		{`new Intl.DateTimeFormat("en-US", {timeZone: "America/Denver", weekday: "long"}).format()`, "Monday"},
		{`[winter, 0].map(Intl.DateTimeFormat("de").format)`, "11.2.2025,1.1.1970"},
		{`new Intl.DateTimeFormat("en", {hour: "numeric"}).formatToParts(winter).map(p => p.type + "=" + p.value)`, "hour=5,literal= ,dayPeriod=PM"},
		{`Object.values(Intl.DateTimeFormat().resolvedOptions())`, "en-US,gregory,latn,UTC,numeric,numeric,numeric"},
		{`[winter.getHours(), winter.getTimezoneOffset(), new Date(2025, 1, 11).toJSON()]`, "17,0,2025-02-11T00:00:00.000Z"},
		{`[winter, +new Date(String(winter)) === +winter]`, "Tue Feb 11 2025 17:04:09 GMT+0000 (Coordinated Universal Time),true"},

		{`(1234567.8915).toLocaleString()`, "1,234,567.892"},
		{`(1234567.5).toLocaleString("en-IN")`, "12,34,567.5"},
		{`(1234.5).toLocaleString("de-DE", {minimumFractionDigits: 2})`, "1.234,50"},
		{`(42).toLocaleString("ja-JP")`, "42"},
		{`(-1.005).toLocaleString("en-US", {style: "currency", currency: "usd"})`, "-$1.01"},
		{`(0.256).toLocaleString("en-US", {style: "percent"})`, "26%"},
		{`(10n ** 19n + 1n).toLocaleString()`, "10,000,000,000,000,000,001"},
		{`new Intl.NumberFormat().format("010000000000000000001")`, "10,000,000,000,000,000,001"},
	} {
		result := show(t, c[0])
		var got string
		if err := json.Unmarshal([]byte(result.Text), &got); err != nil || got != c[1] {
			t.Errorf("%s\ngot %+v, want %q", c[0], result, c[1])
		}
	}
}

func TestWhatCannotBeFormattedThrows(t *testing.T) {
	for _, c := range [][2]string{
		{`at(winter, "Mars/Olympus")`, `RangeError: Invalid time zone specified: "Mars/Olympus"; use an IANA name such as America/New_York (line 2)`},
		{`at(winter, "")`, `RangeError: Invalid time zone`},
		{`at(winter, null)`, `RangeError: Invalid time zone`},
		{`at(winter, "Local")`, `RangeError: Invalid time zone`},
		{`at(winter, "+24:00")`, `RangeError: Invalid time zone`},
		{`at("1950-01-01", "America/Chicago")`, `RangeError: the name of the zone America/Chicago in 1949 is not supported; use timeZoneName: "shortOffset"`},
		{`winter.toLocaleString("en-US", {timezone: "Asia/Dubai"})`, `RangeError: the option timezone would be ignored; write timeZone (line 4)`},
		{`winter.toLocaleString("ja-JP")`, `RangeError: the locale "ja-JP" is not supported for dates; use one of de, de-DE, en,`},
		{`winter.toLocaleString("en-US-u-hc-h23")`, `RangeError: the locale "en-US-u-hc-h23" is not supported`},
		{`winter.toLocaleString("en-US", {era: "long"})`, `RangeError: the option era is not supported; these are: calendar, dateStyle,`},
		{`winter.toLocaleString("en-US", {hour: "long"})`, `RangeError: hour: "long" is not supported; use one of numeric, 2-digit`},
		{`winter.toLocaleString("en-US", {calendar: "hebrew"})`, `RangeError: calendar: "hebrew" is not supported; use one of gregory`},
		{`winter.toLocaleString("en-US", {dateStyle: "long", hour: "numeric"})`, `TypeError: dateStyle and timeStyle cannot be used with`},
		{`winter.toLocaleDateString("en-US", {timeStyle: "long"})`, `TypeError: toLocaleDateString takes no timeStyle`},
		{`new Date(-1e14).toLocaleString()`, `RangeError: the year -1199 is not supported`},
		{`new Date(winter * 1000).toLocaleString()`, `RangeError: the year 57086 is not supported; use one from 1 to 9999`},
		{`Intl.DateTimeFormat().format("2025-02-11")`, `RangeError: Invalid time value`},
		{`Intl.DateTimeFormat().formatRange(winter, summer)`, `TypeError: Intl.DateTimeFormat.formatRange is not supported; use format`},
		{`new Intl.RelativeTimeFormat("en")`, `TypeError: Intl.RelativeTimeFormat is not supported`},
		{`(1).toLocaleString("ar-EG")`, `RangeError: the locale "ar-EG" is not supported for numbers`},
		{`(1).toLocaleString("ja-JP", {style: "percent"})`, `RangeError: the locale "ja-JP" is not supported for currencies and percentages`},
		{`(1).toLocaleString("en-US", {notation: "compact"})`, `RangeError: notation: "compact" is not supported; use one of standard`},
		{`(1).toLocaleString("en-US", {maximumSignificantDigits: 2})`, `RangeError: the option maximumSignificantDigits is not supported`},
		{`(1).toLocaleString("en-US", {maximumFractionDigits: -1})`, `RangeError: maximumFractionDigits: "-1" is not a number from 0 to 100`},
		{`(1).toLocaleString("en-US", {style: "currency"})`, `TypeError: style: "currency" needs the option currency`},
		{`(1).toLocaleString("en-US", {style: "currency", currency: "dollars"})`, `RangeError: the currency "dollars" is not supported`},
		{`NaN.toLocaleString("en-US", {style: "currency", currency: "USD"})`, `RangeError: NaN is not supported as an amount of money`},
	} {
		if got := show(t, c[0]); !got.IsError || !strings.HasPrefix(got.Text, c[1]) {
			t.Errorf("%s\ngot %+v, want %q", c[0], got, c[1])
		}
	}
}

func BenchmarkFirstCall(b *testing.B) {
	for name, code := range map[string]string{
		"plain":     `return 1`,
		"zone":      `return new Date().toLocaleString("en-US", {timeZone: "America/Denver"})`,
		"zone name": `return new Date().toLocaleString("en-US", {timeZone: "America/Denver", timeZoneName: "short"})`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Run(b.Context(), &Job{Code: code}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
