package spoken

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "github.com/callflow/callflow/internal/testkit/seedtest"
)

func TestAmountsRoundAsFractionsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := fmt.Sprintf("%de%d", rapid.Int64().Draw(t, "digits"), rapid.IntRange(-25, 20).Draw(t, "exponent"))
		exact, _ := new(big.Rat).SetString(value)
		want := strings.TrimSuffix(exact.FloatString(2), ".00")
		if want == "-0" {
			want = "0"
		}
		whole, _, _ := strings.Cut(strings.TrimPrefix(want, "-"), ".")
		said, err := Money(value, "", Locale{})
		if tooLarge := len(whole) > maxWholeDigits; tooLarge != (err != nil) {
			t.Fatalf("%s: got %q, %v", value, said, err)
		}
		if err == nil && strings.NewReplacer("$", "", ",", "").Replace(said) != want {
			t.Fatalf("%s: got %q, want %s", value, said, want)
		}
	})
}

func TestEveryFormOfAnInstantIsSaidAlike(t *testing.T) {
	zones := rapid.Map(rapid.IntRange(-48, 56), func(quarters int) *time.Location { return time.FixedZone("", quarters*15*60) })
	rapid.Check(t, func(t *rapid.T) {
		instant := time.Unix(rapid.Int64Range(1e9, 4e9).Draw(t, "instant"), 0)
		in := Locale{Language: rapid.SampledFrom(retellLanguages).Draw(t, "language"), Zone: zones.Draw(t, "zone")}
		wall := instant.In(in.Zone)
		wantDate, _ := Date(wall.Format(time.DateOnly), in)
		wantTime, _ := Time(wall.Format(time.Kitchen), in)
		for _, value := range []string{
			instant.In(zones.Draw(t, "offset")).Format(time.RFC3339),
			wall.Format(time.DateTime),
			fmt.Sprint(instant.Unix()),
			fmt.Sprint(instant.UnixMilli()),
		} {
			if got, err := Date(value, in); err != nil || got != wantDate {
				t.Fatalf("%s: got %q, %v; want %q", value, got, err, wantDate)
			}
			if got, err := Time(value, in); err != nil || got != wantTime {
				t.Fatalf("%s: got %q, %v; want %q", value, got, err, wantTime)
			}
		}
	})
}

func TestHugeValues(t *testing.T) {
	huge := strings.Repeat("1", 1<<20)
	if len(Digits(huge)) != 2*len(huge)-1 {
		t.Error("digits were lost")
	}
	if marked := "A" + strings.Repeat("\u0301", 1<<19); Spell(marked) != marked {
		t.Error("marks left their letter")
	}
	for _, filter := range []string{"money", "date", "time"} {
		if _, err := (question{Filter: filter, Value: huge}).answer(); err == nil || Knows(filter, huge) {
			t.Errorf("%s takes a megabyte of digits", filter)
		}
	}
}

func FuzzFilters(f *testing.F) {
	for i, value := range []string{"-1234.5", "1e99", "2026-01-06T14:30:00+01:00", "Jan 6, 2026 2 pm", "1767738600", "+1 (415) 555-0123", "e\u0301\xff"} {
		f.Add(value, retellLanguages[i*8], "EUR")
	}
	f.Fuzz(func(t *testing.T, value, language, currency string) {
		for _, filter := range []string{"money", "date", "time"} {
			said, err := question{Filter: filter, Language: language, Value: value, Currency: currency}.answer()
			if (said == "") != (err != nil) || strings.ContainsAny(said, "{}\u202f") || strings.Contains(said, "NaN") {
				t.Errorf("%s: got %q, %v", filter, said, err)
			}
		}
		for _, said := range []string{Digits(value), Spell(value)} {
			if !utf8.ValidString(said) || said != strings.TrimSpace(said) || strings.Contains(said, ", ,") {
				t.Errorf("got %q", said)
			}
		}
		if said := List([]string{"A", value}, true, Locale{Language: language}); !strings.HasSuffix(said, strings.TrimSpace(value)) {
			t.Errorf("the list %q lost its last item", said)
		}
	})
}
