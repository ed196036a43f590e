package rewrite

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/callflow/callflow/internal/core/document"
	_ "github.com/callflow/callflow/internal/testkit/seedtest"
)

// set applies one edit; an empty value removes.
func set(t *testing.T, text, path, value string) (string, error) {
	t.Helper()
	file, err := Open("flow.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var node *document.Node
	if value != "" {
		node, err = document.ParseJSON([]byte(value))
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := file.Set(strings.Split(path, "."), node); err != nil {
		return "", err
	}
	data, err := file.Bytes()
	return string(data), err
}

func TestOnlyTheEditChanges(t *testing.T) {
	for name, c := range map[string]struct{ before, path, value, after string }{
		"plain":            {"# top\na:   old  # why\nb: 02134\n", "a", `"new"`, "# top\na:   new  # why\nb: 02134\n"},
		"question":         {"a: {say: Your name?, to: b} # why?\n", "a.to", `"c"`, "a: {say: Your name?, to: c} # why?\n"},
		"keeps quotes":     {"a: 'it''s'\nb: \"x\"\n", "a", `"that's"`, "a: 'that''s'\nb: \"x\"\n"},
		"needs quotes":     {"a: x\n", "a", `"{{name}}: no"`, "a: \"{{name}}: no\"\n"},
		"looks like no":    {"a: x\n", "a", `"no"`, "a: \"no\"\n"},
		"bare template":    {"a: {{x}}\nb: 1\n", "a", `"y"`, "a: \"y\"\nb: 1\n"},
		"folded plain":     {"a: one\n  two\nb: 1\n", "a", `"three"`, "a: three\nb: 1\n"},
		"becomes lines":    {"a: x # why\nb: 1\n", "a", `"one\ntwo"`, "a: |- # why\n  one\n  two\nb: 1\n"},
		"literal":          {"a: |\n    one\n    # two\n  # note\nb: 1\n", "a", `"one\nthree\n"`, "a: |\n    one\n    three\n  # note\nb: 1\n"},
		"folded":           {"a: >-\n  one two\n  three four\nb: 1\n", "a", `"one two three five"`, "a: >-\n  one two\n  three five\nb: 1\n"},
		"fills nothing":    {"a: # soon\nb: 1\n", "a", `[{"id":"x","n":1.10}]`, "a: # soon\n  - id: x\n    \"n\": 1.10\nb: 1\n"},
		"fills empty list": {"a: []\nb: 1\n", "a.0", `"x"`, "a:\n  - x\nb: 1\n"},
		"new key":          {"l:\n- id: a # why\n- id: b\n", "l.0.say", `"Hi"`, "l:\n- id: a # why\n  say: Hi\n- id: b\n"},
		"item as the last": {"l:\n  - {id: a}\n", "l.1", `{"id":"b","say":"Hi, you"}`, "l:\n  - {id: a}\n  - {id: b, say: \"Hi, you\"}\n"},
		"spaced items":     {"l:\n  - id: a\n\n  - id: b\n", "l.2", `{"id":"c"}`, "l:\n  - id: a\n\n  - id: b\n\n  - id: c\n"},
		"drop item":        {"l:\n  - id: a\n\n  - id: b\n    x: 1\n\n  # c\n  - id: c\n", "l.1", "", "l:\n  - id: a\n\n  # c\n  - id: c\n"},
		"drop first key":   {"l:\n  - id: a\n    x: 1\n", "l.0.id", "", "l:\n  - x: 1\n"},
		"drop only item":   {"l: # list\n  - a\nb: 1\n", "l.0", "", "l: [] # list\nb: 1\n"},
		"drop in braces":   {"m: {a: 1, b: 2, c: 3}\n", "m", `{"b":2}`, "m: {b: 2}\n"},
		"shorter list":     {"l:\n  - a # 1\n  - b # 2\n  - c # 3\n", "l", `["a","c"]`, "l:\n  - a # 1\n  - c # 3\n"},
		"edit and drop":    {"l:\n  - {a: 1, to: x} # 1\n  - {a: 2, to: z} # 2\n", "l", `[{"a":3,"to":"x"}]`, "l:\n  - {a: 3, to: x} # 1\n"},
		"whole map":        {"m:\n  z: 1 # z\n  odd: x\n", "m", `{"odd":"x","z":2}`, "m:\n  z: 2 # z\n  odd: x\n"},
		"under an alias":   {"a: &h {x: 1}\nb: *h\n", "b.x", "2", "a: &h {x: 1}\nb:\n  x: 2\n"},
		"over a merge":     {"a: &h {x: 1}\nb:\n  <<: *h\n", "b.x", "2", "a: &h {x: 1}\nb:\n  <<: *h\n  x: 2\n"},
		"wide characters":  {"m: {é: 日本, b: x}\n", "m.b", `"z"`, "m: {é: 日本, b: z}\n"},
		"windows":          {"\ufeffa: 1\r\nm:\r\n  x: 1\r\n", "m.z", `"a\nb"`, "\ufeffa: 1\r\nm:\r\n  x: 1\r\n  z: |-\r\n    a\r\n    b\r\n"},
		"no last break":    {"a: 1", "b", "2", "a: 1\nb: 2"},
		"json":             {"{\n\t\"a\": \"\\u00e9\\/\",\n\t\"b\": 1.10\n}", "c", `{"d":["<"]}`, "{\n\t\"a\": \"\\u00e9\\/\",\n\t\"b\": 1.10,\n\t\"c\": {\n\t\t\"d\": [\n\t\t\t\"<\"\n\t\t]\n\t}\n}"},
		"json drop last":   {"{\n  \"a\": 1,\n  \"b\": [\n    2\n  ]\n}\n", "b", "", "{\n  \"a\": 1\n}\n"},
		"json minified":    {`{"a":[1],"b":2}`, "a.1", `{"x":1,"y":2}`, `{"a":[1,{"x":1,"y":2}],"b":2}`},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := set(t, c.before, c.path, c.value)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.after, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUTF16StaysUTF16(t *testing.T) {
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	before, _ := encoder.String("a: é\r\nb: x\r\n")
	want, _ := encoder.String("a: é\r\nb: ü\r\n")
	if got, err := set(t, before, "b", `"ü"`); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, path, value, want string }{
		{"a: &h {x: 1}\nb: *h\n", "a.x", "2", "anchors"},
		{"a: &h {x: 1}\nb: {<<: *h, z: 1}\n", "b.x", "", "anchors"},
		{"a: [1]\n", "a.5", "2", "no place"},
		{"a: [1]\n", "a.-1", "2", "no place"},
		{"a: 1\n", "b.c", "2", "no place"},
		{"a: 1\n", "a.c", "2", "no place"},
	} {
		if _, err := set(t, c.text, c.path, c.value); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s in %q: got %v, want an error about %s", c.path, c.text, err, c.want)
		}
	}
}

const mixedYAML = `# A flow.
---
prompt: >
  Folded text
  on two lines.
servers:
- id: 'one'   # first
  headers: {A: "b", C: {{d}}}
  list: [
    a, # inside
    b,
  ]
nodes:
  - id: ask
    say: |-
      Hello.

      # Not a comment.
    empty:
    edges:
      - {prompt: Yes please, to: x}

      - - nested
        - !!str 12
  -
    id: late
last: plain
  and folded`

func values(depth int) *rapid.Generator[*document.Node] {
	pieces := []string{"a", "word", " ", "\n", "\t", ": ", " #", "- ", "'", `"`, `\`, "{{x}}", ",", "?", "é", "😀", "\u2028", "\u00a0", "\r", "\x01", "1", "null", "<<", "---"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	return rapid.Custom(func(t *rapid.T) *document.Node {
		switch rapid.IntRange(0, 1+2*min(depth, 1)).Draw(t, "kind") {
		case 0:
			return document.Text(text.Draw(t, "text"))
		case 1:
			return document.Scalar(rapid.SampledFrom([]string{"1.10", "true", "null", "12345678901234567890", "02134"}).Draw(t, "scalar"))
		case 2:
			return &document.Node{Kind: document.List, Items: rapid.SliceOfN(values(depth-1), 0, 3).Draw(t, "items")}
		}
		object := document.Object()
		for _, key := range rapid.SliceOfN(text, 0, 3).Draw(t, "keys") {
			object = object.With(key, values(depth-1).Draw(t, "value"))
		}
		return object
	})
}

func places(node *document.Node, at Path) (all []Path) {
	for i, item := range node.Items {
		all = append(all, places(item, at.Child(strconv.Itoa(i)))...)
	}
	for _, field := range node.Fields {
		all = append(all, places(field.Value, at.Child(field.Key))...)
	}
	if node.Kind >= document.List {
		all = append(all, at.Child(strconv.Itoa(size(node))))
	}
	if len(at) > 0 {
		all = append(all, at)
	}
	return all
}

func TestAnyValueGoesAnywhere(t *testing.T) {
	root, _ := parse("flow.yaml", []byte(mixedYAML))
	pretty := (&layout{json: true, text: "  ", root: &span{entries: []entry{{start: 2}}}}).bracketedValue(root, 0, 0, true)
	texts := []string{mixedYAML, strings.ReplaceAll(mixedYAML, "\n", "\r\n") + "\r\n", string(root.JSON()), pretty}
	rapid.Check(t, func(t *rapid.T) {
		file, err := Open("flow.yaml", []byte(rapid.SampledFrom(texts).Draw(t, "file")))
		if err != nil {
			t.Fatal(err)
		}
		for range 4 {
			path := rapid.SampledFrom(places(file.Root, nil)).Draw(t, "path")
			value := rapid.OneOf(values(2), values(0), rapid.Just[*document.Node](nil)).Draw(t, "value")
			want, _ := with(file.Root, path, value)
			if size(want) == 0 {
				continue // a file with nothing in it is no document
			}
			if err := file.Set(path, value); err != nil || !equal(file.Root, want) {
				t.Fatalf("%q = %s: %v in\n%s", path, value.JSON(), err, file.text)
			}
		}
	})
}

func TestRealExportsComeBackByteForByte(t *testing.T) {
	names, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(names) == 0 && os.Getenv("CI") == "" {
		t.Skip("there is no corpus beside the repository")
	} else if len(names) == 0 {
		t.Fatal("there is no corpus beside the repository")
	}
	for _, name := range names {
		data, _ := os.ReadFile(name)
		file, err := Open(name, data)
		if err != nil {
			t.Fatal(err)
		}
		all := places(file.Root, nil)
		for len(all) > 0 && (all[0].In(file.Root) != nil || len(all[0]) < 3 || size(all[0][:len(all[0])-1].In(file.Root)) == 0) {
			all = all[1:]
		}
		if len(all) == 0 {
			t.Fatalf("%s has no place to add to", name)
		}
		for _, value := range []*document.Node{document.Object(document.Field{Key: "a", Value: document.Text("b")}), nil} {
			if err := file.Set(all[0], value); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := file.Bytes(); string(got) != string(data) {
			t.Errorf("%s: adding and removing %q changed the file", name, all[0])
		}
	}
}
