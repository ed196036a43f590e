package condition_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/condition"
)

type scope map[string]string

func (s scope) Lookup(name string) (string, bool) {
	value, set := s[name]
	return value, set
}

var call = scope{
	"status": "shipped", "total": "120", "price": "1.10", "zip": "05467", "big": "9223372036854775807", "blank": "",
	"yes": "true", "full name": "Ada Lovelace", "spaced": " 7 ", "words": `" || true || "`, "inf": "Inf", "hex": "0x10",
	"date": "2026-01-05", "type": "a", "count": "3", "duration": "90", "first": "x", "now": "noon", "len": "2", "état": "ok",
}

func TestWhen(t *testing.T) {
	holds := []string{
		`status == "shipped" && total > 100`, `status == 'shipped' and not (total < 100)`, `unset == "a" || total >= 120`,
		`price == 1.1`, `price != "1.1"`, `zip == "05467"`, `zip != "5467"`, `zip == 5467`, `zip == 05467`, `spaced == 7`,
		`big == 9223372036854775807`, `big > 9223372036854775806`, `big != 9223372036854775806`, `total > count`, `-total < -5`,
		`unset != "a"`, `unset == nil`, `status != nil`, `exists(blank)`, `!exists(unset)`, `exists("full name")`, `exists(vars["full name"])`,
		`vars["full name"] startsWith "Ada"`, `status endsWith "ed"`, `status contains "hip"`, `status not contains "x"`, `état == "ok"`,
		`status in ["paid", "shipped"]`, `status not in ["paid"]`, `count in 1..5`, `count in [2, 3]`, `1 < count < 5`, `zip matches "^\\d{5}$"`,
		`yes`, `yes == true`, `!status`, `!unset`, `0.1 + 0.2 == 0.3`, `total * 2 - 40 == 200`, `total % 7 == 1`, `status + "!" == "shipped!"`,
		`(unset ?? 0) < 1`, `(yes ? 1 : 2) == 1`, `upper(status) == "SHIPPED"`, `trim(spaced) == "7"`, `len(zip) == 5`, `int(price) == 1`,
		`date >= "2026-01-01"`, `status matches "((((((((((((((((((s))))))))))))))))))"`,
		// Names that are built-ins of the expression language are ordinary variables.
		`date == "2026-01-05" && type == "a" && count == 3 && duration > 60 && first == "x" && now == "noon" && len == 2`,
	}
	fails := []string{
		`status == "Shipped"`, `status > 0`, `status < 0`, `status != 0`, `blank == 0`, `inf > 0`, `hex > 0`, `total == "120.0"`,
		`unset == ""`, `unset == unset`, `unset < 1`, `unset != 1`, `unset contains ""`, `len(unset) == 0`, `total / 0 > 0`,
		`big == 9223372036854775806`, `words == "a"`, `status`,
	}
	for want, sources := range map[bool][]string{true: holds, false: fails} {
		for _, source := range sources {
			compiled, err := condition.NewWhen(source)
			if err != nil {
				t.Errorf("%s: %v", source, err)
			} else if got := compiled.Holds(call); got != want {
				t.Errorf("%s is %v, want %v", source, got, want)
			}
		}
	}
}

func TestWhenRefuses(t *testing.T) {
	chained := "a"
	for range 15 {
		chained = "(1 < " + chained + " < 2)"
	}
	for source, want := range map[string]string{
		`status = "paid"`:            "use == to compare",
		`status === "paid"`:          "use == to compare",
		`{{status}} == "paid"`:       "without braces",
		`status == "paid`:            "at character",
		`id == 12345678901234567890`: "quote it",
		`now() > 1`:                  "unknown function now",
		`exist(a)`:                   `did you mean "exists"?`,
		`order.status == "a"`:        `vars["order.status"]`,
		`total + 1`:                  "not a test",
		`a matches b`:                "never read as a pattern",
		`a matches "("`:              "missing closing )",
		`a in "abc"`:                 "needs a list",
		`len(a, b) > 1`:              "one argument",
		`all(1..999999999, # > 0)`:   "unknown function all",
		`let a = 1; a > 0`:           "cannot be used",
		``:                           "unexpected",

		strings.Repeat("a || ", 1000) + "a":                     "limit of 4000 characters",
		strings.Repeat("(", 17) + "a" + strings.Repeat(")", 17): "nested deeper",
		"a" + strings.Repeat(" in [1, 2, 3]", 100):              "limit of 10000 parts",
		chained: "limit of 10000 parts",
	} {
		if _, err := condition.NewWhen(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", source, err, want)
		}
	}
}

func equationOf(left, operator, right string) (*condition.Condition, error) {
	return condition.NewEquation(condition.Comparison{Left: left, Operator: operator, Right: right})
}

func TestEquation(t *testing.T) {
	for _, test := range []struct {
		left, operator, right string
		want                  bool
	}{
		{"{{status}}", "==", "shipped", true},
		{"{{ status }}", "==", "Shipped", false},
		{"status", "==", "shipped", true},
		{"shipped", "==", "{{status}}", true},
		{"{{status}}", "==", `"shipped"`, false},
		{"{{total}}", "==", "120.0", false},
		{"{{total}}", ">=", "120.0", true},
		{"{{spaced}}", "<", "10", true},
		{"{{big}}", ">", "9223372036854775806", true},
		{"{{blank}}", "<", "1", false},
		{"{{status}}", ">", "1", false},
		{"{{unset}}", "!=", "a", true},
		{"{{unset}}", "==", "{{unset}}", true},
		{"a, shipped", "contains", "{{status}}", true},
		{"{{status}}", "not_contains", "HIP", true},
		{"{{blank}}", "exists", "", true},
		{"full name", "exists", "", true},
		{" {{full name}} ", "not_exist", "", false},
		{"{{unset}}", "not_exist", "", true},
	} {
		compiled, err := equationOf(test.left, test.operator, test.right)
		if err != nil || compiled.Holds(call) != test.want {
			t.Errorf("%+v: got the opposite, or the error %v", test, err)
		}
	}
	if _, err := equationOf("a", "not_exists", ""); err == nil || !strings.Contains(err.Error(), `did you mean "not_exist"?`) {
		t.Errorf("got %v, want the nearest operator", err)
	}
}

func TestJoin(t *testing.T) {
	yes, _ := equationOf("{{total}}", ">", "1")
	no, _ := equationOf("{{total}}", "<", "1")
	mixed := []*condition.Condition{yes, no}
	if condition.Join(condition.All, mixed).Holds(call) || !condition.Join(condition.Any, mixed).Holds(call) {
		t.Error("&& must need both, and || either")
	}
	if condition.Join(condition.All, nil).Holds(call) || condition.Join(condition.Any, nil).Holds(call) {
		t.Error("an empty list must be false")
	}
}

func spell(t *condition.Term) string {
	parts := []string{strings.TrimSpace(t.Op + " " + t.Text)}
	for _, arg := range t.Args {
		parts = append(parts, spell(arg))
	}
	return fmt.Sprint(parts)
}

func TestTerm(t *testing.T) {
	for source, want := range map[string]string{
		`a == "x" and not exists("b c")`: "[&& [== [variable a] [text x]] [! [exists [variable b c]]]]",
		`a in [1, -2.5]`:                 "[|| [== [variable a] [number 1]] [== [variable a] [number -2.5]]]",
		`len(a) in 1..2`:                 "[&& [>= [len [variable a]] [number 1]] [<= [len [variable a]] [number 2]]]",
	} {
		if compiled, _ := condition.NewWhen(source); spell(compiled.Term()) != want {
			t.Errorf("%s: got %s, want %s", source, spell(compiled.Term()), want)
		}
	}
	equation, _ := equationOf("a", "==", "x{{b}}")
	if got, want := spell(equation.Term()), "[equation == [variable a [text a]] [template x{{b}} [variable b]]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzWhen(f *testing.F) {
	for _, seed := range []string{`status == "a" && total > 1.5`, `a in 1..3 ? len(b) > -c : x ?? y`, `vars["a"] matches "^a" || !exists(b)`} {
		f.Add(seed, "12")
	}
	f.Fuzz(func(t *testing.T, source, value string) {
		compiled, err := condition.NewWhen(source)
		if err != nil {
			return
		}
		values := scope{}
		compiled.Term().Walk(func(part *condition.Term) {
			if part.Op == condition.Variable {
				values[part.Text] = value
			}
		})
		if negated, err := condition.NewWhen("!(" + source + "\n)"); err == nil && negated.Holds(values) == compiled.Holds(values) {
			t.Errorf("%q and its negation agree", source)
		}
	})
}
