package sandbox

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/adapter/sandbox/intl"
	"github.com/callflow/callflow/internal/testkit"
)

var seed = flag.Uint64("seed", 1, "of the cases that are compared with Node")

const casesPerTest = 4000

type formatCase struct {
	Method  string         `json:"method"`
	Locale  string         `json:"locale"`
	Options map[string]any `json:"options"`
	Value   float64        `json:"value"`
}

// Their rules for the years that are tested are settled, so the release of the zone data does not matter.
var settledZones = []string{
	"UTC", "America/New_York", "America/Chicago", "America/Denver", "America/Phoenix", "America/Los_Angeles", "America/Anchorage",
	"Pacific/Honolulu", "America/St_Johns", "America/Sao_Paulo", "America/Mexico_City", "Europe/London", "Europe/Dublin", "Europe/Berlin",
	"Europe/Istanbul", "Asia/Kolkata", "Asia/Kathmandu", "Asia/Tokyo", "Australia/Adelaide", "Australia/Lord_Howe", "Pacific/Chatham",
	"Pacific/Apia", "Etc/GMT+5", "Greenwich", "US/Pacific", "europe/madrid", "PST",
}

func TestDatesAgreeWithNode(t *testing.T) {
	locales := comparableLocales(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	cases := make([]formatCase, casesPerTest)
	for i := range cases {
		cases[i] = randomDate(random, pick(random, locales...))
	}
	compareWithNode(t, cases)
}

func TestNumbersAgreeWithNode(t *testing.T) {
	locales := comparableLocales(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	cases := make([]formatCase, casesPerTest)
	for i := range cases {
		cases[i] = randomNumber(random, pick(random, locales...))
		if cases[i].Options["style"] == nil && len(locales) > 1 {
			cases[i].Locale = pick(random, cases[i].Locale, "de-CH", "it", "nl-NL", "pl-PL", "pt-PT", "hi-IN", "he", "ja-JP", "en-ZA", "es-419")
		}
	}
	compareWithNode(t, cases)
}

// comparableLocales is en-US alone if Node has another release of CLDR, since releases change the other locales.
func comparableLocales(t *testing.T) []string {
	if _, err := exec.LookPath("node"); err != nil {
		testkit.Missing(t, "node")
	}
	ours, err := intl.DataVersion()
	testkit.Must(t, err)
	if theirs := runNode(t, "console.log(process.versions.cldr)"); theirs != ours {
		t.Logf("Node has CLDR %s, not %s: only en-US is compared", theirs, ours)
		return []string{"en-US"}
	}
	return strings.Fields("en-US en-US en-US en en-AU en-CA en-GB en-IN de de-DE es es-ES es-MX es-US fr fr-CA fr-FR pt pt-BR sv sv-SE")
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// sometimes sets an option in one case of odds.
func (c *formatCase) sometimes(random *rand.Rand, odds int, name string, choices ...any) {
	if random.IntN(odds) == 0 {
		c.Options[name] = pick(random, choices...)
	}
}

func randomDate(random *rand.Rand, locale string) formatCase {
	at := time.Date(1975+random.IntN(50), 1, 1, 0, 0, random.IntN(365*86400), 0, time.UTC)
	c := formatCase{
		Method:  pick(random, "toLocaleString", "toLocaleDateString", "toLocaleTimeString", "format", "formatToParts", "resolvedOptions", "parsed"),
		Locale:  locale,
		Options: map[string]any{"timeZone": pick(random, settledZones...)},
		Value:   float64(at.UnixMilli()),
	}
	c.sometimes(random, 4, "hour12", true, false)
	if c.Method == "parsed" {
		c.Locale = "en-US"
		c.sometimes(random, 20, "timeZone", "Nowhere/City")
		return c
	}
	c.sometimes(random, 4, "hourCycle", "h12", "h23")
	if random.IntN(4) == 0 {
		c.sometimes(random, 2, "dateStyle", "full", "long", "medium", "short")
		c.sometimes(random, 2, "timeStyle", "full", "long", "medium", "short")
		return c
	}
	for _, name := range []string{"year", "day", "hour", "minute", "second"} {
		c.sometimes(random, 2, name, "numeric", "2-digit")
	}
	c.sometimes(random, 2, "month", "numeric", "2-digit", "long", "short", "narrow")
	c.sometimes(random, 2, "weekday", "long", "short", "narrow")
	c.sometimes(random, 3, "timeZoneName", "short", "long", "shortOffset", "longOffset")
	// Node 22 ignores these two unless the hour is asked for by name.
	if c.Options["hour"] != nil {
		c.sometimes(random, 4, "hourCycle", "h11", "h24")
	}
	// ICU 78.2, unlike 78.3, puts an "h" between a bare hour and its zone.
	if c.Options["hour"] != nil && c.Options["timeZoneName"] != nil {
		c.Options["minute"] = pick(random, "numeric", "2-digit")
	}
	return c
}

func randomNumber(random *rand.Rand, locale string) formatCase {
	digits := math.Round(random.NormFloat64() * math.Pow10(random.IntN(10)))
	c := formatCase{
		Method:  pick(random, "number", "numberParts"),
		Locale:  locale,
		Options: map[string]any{"currency": pick(random, "USD", "EUR", "GBP", "CAD", "MXN", "JPY", "INR", "CHF", "KWD", "brl")},
		Value:   digits / pick(random, 1, 10, 100, 1000, 1e4, 1e9, 1e-15),
	}
	c.sometimes(random, 2, "style", "currency", "currency", "percent")
	c.sometimes(random, 3, "minimumFractionDigits", 0, 1, 2, 5)
	c.sometimes(random, 3, "maximumFractionDigits", 0, 1, 2, 6)
	c.sometimes(random, 6, "minimumIntegerDigits", 2, 4, 7)
	c.sometimes(random, 4, "useGrouping", true, false, "auto", "always", "min2")
	return c
}

func runNode(t *testing.T, script string) string {
	node := exec.CommandContext(t.Context(), "node")
	node.Env = append(os.Environ(), "TZ=UTC")
	node.Stdin = strings.NewReader(script)
	node.Stderr = os.Stderr
	output, err := node.Output()
	testkit.Must(t, err)
	return strings.TrimSpace(string(output))
}

func compareWithNode(t *testing.T, cases []formatCase) {
	list, err := json.Marshal(cases)
	testkit.Must(t, err)
	body, err := os.ReadFile("testdata/format.js")
	testkit.Must(t, err)
	code := "const cases = " + string(list) + ";\n" + string(body)
	ours, err := Run(t.Context(), &Job{Code: code})
	testkit.Must(t, err)
	var got, want []string
	testkit.Must(t, json.Unmarshal([]byte(ours), &got))
	testkit.Must(t, json.Unmarshal([]byte(runNode(t, "console.log(JSON.stringify((() => {"+code+"})()))")), &want))
	if len(got) != len(cases) || len(want) != len(cases) {
		t.Fatalf("%d cases gave %d results, and %d in Node", len(cases), len(got), len(want))
	}
	unnamed := 0
	for i, c := range cases {
		expected := want[i]
		if !strings.HasPrefix(c.Method, "number") {
			expected = strings.ReplaceAll(expected, "\u202f", " ") // versions differ in the space before AM and PM
		}
		if got[i] == "unnamed zone" {
			unnamed++
		} else if got[i] != expected {
			t.Errorf("%+v\n got %s\nwant %s", c, got[i], expected)
		}
	}
	if unnamed > len(cases)/50 {
		t.Errorf("%d of %d cases were refused for the name of their zone", unnamed, len(cases))
	}
}
