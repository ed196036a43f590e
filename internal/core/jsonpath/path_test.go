package jsonpath_test

import (
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/jsonpath"
)

const result = `{"status": "ok", "order-id": "A1", "zip": "05467", "big": 9223372036854775807, "huge": 12345678901234567890123,
"nothing": null, "odd key": 1.10, "a.b": "dotted", "codes": {"0": "zero"}, "prénom": "Zoé",
"data": [{"x": 1, "price": 5, "line-no": "a"}, {"x": 2, "price": 10.50, "line-no": "b"}, {"x": 3, "price": 20, "line-no": "c"}],
"byDay": {"wed": {"n": 3}, "mon": {"n": 1}, "tue": {"n": 2}, "sun": {"n": 7}, "fri": {"n": 5}}}`

func TestPath(t *testing.T) {
	root, err := document.ParseJSON([]byte(result))
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		"status": "ok", "$.status": "ok", " .status ": "ok", `$["status"]`: "ok", "prénom": "Zoé",
		"zip": "05467", "big": "9223372036854775807", "huge": "12345678901234567890123",
		"$.order-id": "A1", `["odd key"]`: "1.10", "odd key": "1.10", "a.b": "dotted", "codes.0": "zero",
		"data[0].x": "1", "data.0.x": "1", "data.[1].x": "2", "data[-1].x": "3", "codes": `{"0":"zero"}`,
		"data[*].x": "[1,2,3]", "data[*].line-no": `["a","b","c"]`, "data[0:2].x": "[1,2]", "data.1.*": `[2,10.50,"b"]`,
		"$.byDay.*.n": "[3,1,2,7,5]", "$..n": "[3,1,2,7,5]",
		"data[?(@.price > 10)].x": "[2,3]", "data[?(@.price == 10.5)].price": "10.50", "data[?(@.x == 1)].line-no": "a",
		"nothing": "", "absent": "", "data[3]": "", "data.x": "", "status.x": "", "data[?(@.x > 9)]": "",
	} {
		path, err := jsonpath.New(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if got := path.Find(root).String(); got != want {
			t.Errorf("%s finds %q, want %q", source, got, want)
		}
	}
}

func TestPathAtOtherRoots(t *testing.T) {
	for _, test := range [][3]string{{"$", `[1]`, "[1]"}, {"[0].a", `[{"a":2}]`, "2"}, {"0.a", `[{"a":2}]`, "2"}, {"$", `"text"`, "text"}, {"$id", `{"$id":1}`, "1"}} {
		root, _ := document.ParseJSON([]byte(test[1]))
		if path, err := jsonpath.New(test[0]); err != nil || path.Find(root).String() != test[2] {
			t.Errorf("%q: no match, or the error %v", test, err)
		}
	}
}

func TestPathRefuses(t *testing.T) {
	for _, source := range []string{"", "data[", "data[?(@.x >]", strings.Repeat("a.", 600)} {
		if _, err := jsonpath.New(source); err == nil {
			t.Errorf("%.20q compiles", source)
		}
	}
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{"$.status", "data.0.x", `["odd key"]`, "data[?(@.price > 10)].x", "$..n", "data[::-1]", "data[0,1]"} {
		f.Add(seed)
	}
	root, _ := document.ParseJSON([]byte(result))
	f.Fuzz(func(t *testing.T, source string) {
		if path, err := jsonpath.New(source); err == nil {
			if first, second := path.Find(root).String(), path.Find(root).String(); first != second {
				t.Errorf("%q finds %s, then %s", source, first, second)
			}
		}
	})
}
