package condition_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/callflow/callflow/internal/core/condition"
)

func TestParseEquations(t *testing.T) {
	for text, want := range map[string]string{
		`{{a}} == "x"`:                            `{{a}} == "x"`,
		`{{full name}}>=18&&b != New York `:       `{{full name}} >= "18" && b != "New York"`,
		`a exists || {{b}} not_contains "x || y"`: `a exists || {{b}} not_contains "x || y"`,
		`a not_exist && b == {{c}}`:               `a not_exist && b == "{{c}}"`,
		`a == "say \"hi\""`:                       `a == "say \"hi\""`,
		`a == ""`:                                 `a == ""`,
		`a ==`:                                    "",
		`a = b`:                                   "",
		`a === b`:                                 "",
		`a && b == 1`:                             "",
		`a == 1 &&`:                               "",
		`a == "\d"`:                               "",
		`a == "x" y`:                              "",
	} {
		equations, joiner, err := condition.ParseEquations(text)
		if got := (condition.Group{Joiner: joiner, Equations: equations}).String(); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %s and %v, want %s", text, got, err, want)
		}
	}
}

func randomWhen(r *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	operand := func() string {
		return pick("a", "a", "b", "b", `"a"`, `""`, `"5"`, `"{{a}}"`, "5", "-1.5", "true", "nil")
	}
	switch choice := r.IntN(8); {
	case choice == 0:
		return pick("a", "exists(b)", `a in ["a", 5]`, "b in 1..5", `a not in ["a"]`)
	case choice < 4 || depth == 0:
		return fmt.Sprint(operand(), " ", pick("==", "==", "!=", "<", "<=", ">", ">=", "contains"), " ", operand())
	case choice == 4:
		return "!(" + randomWhen(r, depth-1) + ")"
	default:
		return "(" + randomWhen(r, depth-1) + pick(" && ", " || ") + randomWhen(r, depth-1) + ")"
	}
}

func holds(group condition.Group, values scope) bool {
	var tests []*condition.Condition
	for _, equation := range group.Equations {
		test, _ := condition.NewEquation(equation)
		tests = append(tests, test)
	}
	return condition.Join(group.Joiner, tests).Holds(values)
}

func TestTranslationIsExact(t *testing.T) {
	samples := []string{"unset", "", "a", "ba", "true", "5", "5.0", " 5", "6", "-2", "{{a}}", "{{b}}"}
	r, translated := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		when, err := condition.NewWhen(randomWhen(r, 3))
		if err != nil {
			t.Fatal(err)
		}
		groups := condition.Translate(when.Term())
		if groups == nil {
			continue
		}
		translated++
		for i := range len(samples) * len(samples) {
			values := scope{}
			for name, value := range map[string]string{"a": samples[i/len(samples)], "b": samples[i%len(samples)]} {
				if value != "unset" {
					values[name] = value
				}
			}
			if slices.ContainsFunc(groups, func(group condition.Group) bool { return holds(group, values) }) != when.Holds(values) {
				t.Fatalf("%s and %v differ on %q", when, groups, values)
			}
		}
	}
	if translated < 400 {
		t.Errorf("only %d conditions were translated", translated)
	}
}
