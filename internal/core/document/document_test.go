package document_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/callflow/callflow/internal/core/document"
)

func parse(name, text string) (*document.Node, []document.Problem) {
	reader := document.Reader{File: name}
	return reader.Parse([]byte(text)), reader.Problems()
}

func TestYAMLValues(t *testing.T) {
	for source, want := range map[string]string{
		"[02134, +14155550123, no, on, 1_000, 0x1F, 2026-01-05, 12:30, .5, True]": `["02134","+14155550123","no","on","1_000","0x1F","2026-01-05","12:30",".5","True"]`,
		"[2, 1.10, -0, 1e3, 12345678901234567890, true, null, '2', !!str 2]":      `[2,1.10,-0,1e3,12345678901234567890,true,null,"2","2"]`,

		"a: {{name}}\nb: {c: {{ full name }}}\nd:\n  - {{e}}":    `{"a":"{{name}}","b":{"c":"{{full name}}"},"d":["{{e}}"]}`,
		"{say: Your name?, fr: Et vous ??, url: http://a/b?c=d}": `{"say":"Your name?","fr":"Et vous ??","url":"http://a/b?c=d"}`,
		"why?: |\n  Why? Hi ! there\nb: \"\\uFDD0?\"":            "{\"why?\":\"Why? Hi ! there\\n\",\"b\":\"\uFDD0?\"}",
		"? a\n: b": `{"a":"b"}`,
		"a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}\nc: [*base]": `{"a":{"x":1,"y":2},"b":{"y":3,"x":1},"c":[{"x":1,"y":2}]}`,
		"---\n1: a # a comment\n...\n---\n":                       `{"1":"a"}`,
		// Valid JSON that a YAML parser refuses.
		"\t" + `{"a": "\/ \ud83d\ude00", "b"` + "\n" + `: 1}`: `{"a":"/ 😀","b":1}`,
	} {
		if root, problems := parse("a.yaml", source); string(root.JSON()) != want || len(problems) > 0 {
			t.Errorf("%s\ngives %s and %v\nwant  %s", source, root.JSON(), problems, want)
		}
	}
}

func TestEncodingChangesNothing(t *testing.T) {
	for name, clean := range map[string]string{"a.yaml": "a: é😀\nb: |\n  one\n  two\nc: [1]\n", "a.json": "{\"a\": \"é😀\",\n \"c\": [1]}\n"} {
		want, _ := parse(name, clean)
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
		for _, saved := range []string{"\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), little, big} {
			if got, problems := parse(name, saved); want == nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q gives %s and %v, want %s at the same places", saved, got, problems, want)
			}
		}
	}
}

func TestBadInput(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for _, test := range []struct{ name, text, code string }{
		{"empty.json", "", "empty"},
		{"blank.yaml", " \n\t\n", "empty"},
		{"null.json", "null", "empty"},
		{"huge.yaml", strings.Repeat("a", document.MaxBytes+1), "too-large"},
		{"many.yaml", "[" + strings.Repeat("0,", 2_000_000) + "]", "too-large"},
		{"bomb.yaml", bomb, "too-large"},
		{"long-alias.yaml", "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 20) + "]", "too-large"},
		{"cycle.yaml", "a: &a [*a]", "too-deep"},
		{"merge-cycle.yaml", "a: &a {<<: *a}", "too-deep"},
		{"deep.json", strings.Repeat("[", 101) + strings.Repeat("]", 101), "too-deep"},
		{"deeper.json", strings.Repeat("[", 100_000), "too-deep"},
		{"deep.yaml", strings.Repeat("- ", 101) + "a", "too-deep"},
		{"deeper.yaml", strings.Repeat("[", 100_000), "too-deep"},
		{"latin1.yaml", "a: caf\xe9", "encoding"},
		{"binary.json", "PK\x03\x04\x00", "encoding"},
		{"list-as-key.yaml", "[a]: b", "syntax"},
	} {
		if root, problems := parse(test.name, test.text); root != nil || len(problems) != 1 || problems[0].Code != test.code {
			t.Errorf("%s: got %v, want one error of code %s", test.name, problems, test.code)
		}
	}
}

func TestProblemsAreCapped(t *testing.T) {
	_, problems := parse("a.yaml", strings.Repeat("a: 1\n", 2000))
	if last := problems[len(problems)-1]; len(problems) != 501 || last.Code != "too-many" {
		t.Errorf("got %d problems, ending in %v", len(problems), last)
	}
}

func decode(data []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a": [1.10, true, null, {}], "b\n": "\"\u00e9<\\"}`, " 5 ", `""`, "[\"\xff\"]", "{", ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := document.ParseJSON(data)
		if err != nil {
			if json.Valid(data) && !strings.Contains(err.Error(), "nested") {
				t.Errorf("%q is valid, but gives %v", data, err)
			}
			return
		}
		want, _ := decode(data)
		if got, err := decode(root.JSON()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q comes back as %s", data, root.JSON())
		}
	})
}
