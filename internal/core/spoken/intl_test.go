package spoken

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/callflow/callflow/internal/testkit"
)

type question struct {
	Filter   string   `json:"filter"`
	Language string   `json:"language"`
	Value    string   `json:"value"`
	Currency string   `json:"currency"`
	Items    []string `json:"items"`
	Or       bool     `json:"or"`
}

func (q question) answer() (string, error) {
	in := Locale{Language: q.Language}
	switch q.Filter {
	case "money":
		return Money(q.Value, q.Currency, in)
	case "date":
		return Date(q.Value, in)
	case "time":
		return Time(q.Value, in)
	}
	return List(q.Items, q.Or, in), nil
}

// compareWithIntl wants our answers and Node's to be equal in what essence leaves of them.
func compareWithIntl(t *testing.T, questions []question, essence func(string) string) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		testkit.Missing(t, "node, whose Intl is the reference")
	}
	input, err := json.Marshal(questions)
	testkit.Must(t, err)
	node := exec.CommandContext(t.Context(), "node", "testdata/intl.js")
	node.Stdin = bytes.NewReader(input)
	output, err := node.Output()
	testkit.Must(t, err)
	var answers []string
	testkit.Must(t, json.Unmarshal(output, &answers))
	if len(answers) == 0 || len(answers) != len(questions) {
		t.Fatalf("%d questions have %d answers", len(questions), len(answers))
	}
	for i, asked := range questions {
		got, err := asked.answer()
		if err != nil || essence(got) != essence(answers[i]) {
			t.Errorf("%v: got %q, %v; Intl has %q", asked, got, err, answers[i])
		}
	}
}

// withoutSpaces drops what differs most between versions of ICU: spaces and direction marks.
func withoutSpaces(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

func withoutCommas(text string) string {
	return strings.NewReplacer(",", "", "،", "").Replace(withoutSpaces(text))
}

func languagesBut(leftOut ...string) []string {
	all := slices.Concat(retellLanguages, []string{"en-CA", "es-MX", "de-AT", "zh-TW", "yue-HK", "sr-Latn-RS", "nb-NO"})
	return slices.DeleteFunc(all, func(language string) bool { return slices.Contains(leftOut, language) })
}

func TestDatesAgreeWithIntl(t *testing.T) {
	var questions []question
	for _, language := range languagesBut() {
		// These twelve days have every weekday among them.
		for month := time.January; month <= time.December; month++ {
			day := time.Date(2026, month, 16, 0, 0, 0, 0, time.UTC)
			questions = append(questions, question{Filter: "date", Language: language, Value: day.Format(time.DateOnly)})
		}
	}
	// Our Finnish weekday has the ending for "on", as in a sentence. Hindi has two spellings of October.
	variants := strings.NewReplacer("ina ", "i ", "viikkona ", "viikko ", "अक्तूबर", "अक्टूबर")
	compareWithIntl(t, questions, func(text string) string { return withoutCommas(variants.Replace(text)) })
}

func TestHoursAndMinutesAgreeWithIntl(t *testing.T) {
	var questions []question
	// These have the other length of clock in speech.
	for _, language := range languagesBut("en-GB", "zh-TW", "yue-HK") {
		for _, clock := range []string{"00:15", "09:30", "12:45", "23:59"} {
			questions = append(questions, question{Filter: "time", Language: language, Value: "2026-01-06T" + clock + ":00Z"})
		}
	}
	figures := regexp.MustCompile(`0?(\d+)\D+(\d\d)`)
	compareWithIntl(t, questions, func(text string) string {
		return strings.Join(figures.FindStringSubmatch(text)[1:], ":")
	})
}

// moneyLanguages leaves out the two whose groups of digits the library and ICU 78 disagree on.
func moneyLanguages() []string {
	return languagesBut("gl-ES", "ta-IN")
}

func withPlainMinus(text string) string {
	return strings.ReplaceAll(withoutSpaces(text), "−", "-")
}

// The amounts are whole, since the library has ISO's decimals for the forint or the rupiah, and ICU has none.
func TestLocalCurrenciesAgreeWithIntl(t *testing.T) {
	var questions []question
	for _, language := range moneyLanguages() {
		if local, ok := CurrencyOf(language); ok {
			for _, value := range []string{"20", "1234.00", "-98765432"} {
				questions = append(questions, question{Filter: "money", Language: language, Value: value, Currency: local})
			}
		}
	}
	compareWithIntl(t, questions, withPlainMinus)
}

// Only the figures count, since the library often has a foreign currency's sign where ICU has its code.
func TestDecimalsAgreeWithIntl(t *testing.T) {
	var questions []question
	for _, language := range moneyLanguages() {
		for _, currency := range []string{"USD", "EUR", "JPY", "KWD"} {
			for _, value := range []string{"20", "0.5", "1234.5", "19.9999", "-98765432.1255"} {
				questions = append(questions, question{Filter: "money", Language: language, Value: value, Currency: currency})
			}
		}
	}
	figures := regexp.MustCompile(`-|\d(?:[\d.,]*\d)?`)
	compareWithIntl(t, questions, func(text string) string {
		return strings.Join(figures.FindAllString(withPlainMinus(text), -1), "")
	})
}

func TestListsAgreeWithIntl(t *testing.T) {
	var questions []question
	// CLDR has "a(c)" for Welsh, and leaves out the "and" in Japanese and Kazakh. TestList has these.
	for _, language := range languagesBut("cy-GB", "ja-JP", "kk-KZ") {
		for _, items := range [][]string{{"A"}, {"A", "B"}, {"A", "B", "C", "D"}, {"A", "Irene"}, {"A", "hielo"}, {"7", "8"}, {"A", "11"}, {"A", "110"}, {"A", "שני"}} {
			questions = append(questions, question{Filter: "list", Language: language, Items: items})
			questions = append(questions, question{Filter: "list", Language: language, Items: items, Or: true})
		}
	}
	compareWithIntl(t, questions, withoutCommas)
}
