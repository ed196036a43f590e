package calls

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/serve/api"
)

// A filter is Retell's test of one value.
type filter struct {
	Type  string          `json:"type"`
	Op    string          `json:"op"`
	Value json.RawMessage `json:"value"`
	// Key picks the value out of a map, such as the metadata.
	Key string `json:"key"`
}

// operators are those of each type of filter.
var operators = map[string][]string{
	"string": {"eq", "ne", "sw", "ew", "co"}, "number": {"eq", "ne", "gt", "ge", "lt", "le"},
	"boolean": {"eq"}, "range": {"bt"}, "enum": {"in"}, "present": {"pr", "np"},
}

const maxChoices = 1000

// A test is a filter that has been checked. Its values are texts, or numbers.
type test struct {
	op      string
	texts   []string
	numbers []float64
}

// check takes the types that the field allows, or none for any.
func (f *filter) check(field string, types ...string) (t test, err error) {
	if len(types) == 0 {
		types = slices.Sorted(maps.Keys(operators))
	}
	switch {
	case !slices.Contains(types, f.Type):
		return t, api.Invalid("filter_criteria.%s has the type %.40q; want %s", field, f.Type, strings.Join(types, " or "))
	case !slices.Contains(operators[f.Type], f.Op):
		return t, api.Invalid("filter_criteria.%s has the op %.40q; want %s", field, f.Op, strings.Join(operators[f.Type], ", "))
	}
	t.op = f.Op
	if f.Type != "present" && !t.read(f.Type, f.Value) {
		return t, api.Invalid("the value of filter_criteria.%s does not fit the type %s", field, f.Type)
	}
	return t, nil
}

func (t *test) read(kind string, value json.RawMessage) (fits bool) {
	if len(value) == 0 || string(value) == "null" {
		return false
	}
	switch kind {
	case "string":
		t.texts = []string{""}
		return json.Unmarshal(value, &t.texts[0]) == nil
	case "enum":
		return json.Unmarshal(value, &t.texts) == nil && len(t.texts) <= maxChoices
	case "boolean":
		t.texts = []string{string(value)}
		return json.Unmarshal(value, new(bool)) == nil
	case "number":
		t.numbers = []float64{0}
		return json.Unmarshal(value, &t.numbers[0]) == nil
	default:
		return json.Unmarshal(value, &t.numbers) == nil && len(t.numbers) == 2
	}
}

// holds takes nil for a value that the call lacks, which passes only ne and np.
func (t test) holds(value any) bool {
	text := fmt.Sprint(value)
	switch {
	case t.op == "pr" || t.op == "np":
		return (value != nil && text != "") == (t.op == "pr")
	case value == nil:
		return t.op == "ne"
	case t.numbers != nil:
		number, err := strconv.ParseFloat(text, 64)
		return err == nil && t.holdsFor(number)
	}
	switch t.op {
	case "ne":
		return text != t.texts[0]
	case "sw":
		return strings.HasPrefix(text, t.texts[0])
	case "ew":
		return strings.HasSuffix(text, t.texts[0])
	case "co":
		return strings.Contains(text, t.texts[0])
	default:
		return slices.Contains(t.texts, text)
	}
}

func (t test) holdsFor(number float64) bool {
	switch order := cmp.Compare(number, t.numbers[0]); t.op {
	case "ne":
		return order != 0
	case "gt":
		return order > 0
	case "ge":
		return order >= 0
	case "lt":
		return order < 0
	case "le":
		return order <= 0
	case "bt":
		return order >= 0 && number <= t.numbers[1]
	default:
		return order == 0
	}
}

// choices returns the only texts that can pass, or nil if there is no such list.
func (t test) choices() []string {
	if t.op != "eq" && t.op != "in" {
		return nil
	}
	// No stored value is empty or has a control character, and PostgreSQL refuses some.
	return slices.DeleteFunc(slices.Clone(t.texts), func(text string) bool { return !api.IsName(text) })
}

// latest is beyond any call's start, and exact as a float.
const latest = 1 << 53

// span returns the whole numbers between which all lie that pass.
func (t test) span() (low, high int64) {
	from, to := t.numbers[0], t.numbers[len(t.numbers)-1]
	switch t.op {
	case "ne":
		from, to = 0, latest
	case "gt":
		from, to = math.Floor(from)+1, latest
	case "ge":
		to = latest
	case "lt":
		from, to = 0, math.Ceil(to)-1
	case "le":
		from = 0
	}
	whole := func(number float64) int64 { return int64(min(max(number, -1), latest)) }
	return whole(math.Ceil(from)), whole(math.Floor(to))
}
