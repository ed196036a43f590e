package convert

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// corpus returns the real exports that are valid.
func corpus(t *testing.T) (paths []string) {
	const dir = "../../../../shared/corpus"
	verdicts, err := os.ReadFile(filepath.Join(dir, "EXPECTED.tsv"))
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("the corpus of real exports is not beside the repository")
	}
	for line := range strings.Lines(string(verdicts)) {
		if row := strings.Split(line, "\t"); row[3] == "loads" {
			paths = append(paths, filepath.Join(dir, row[0]))
		}
	}
	if len(paths) == 0 {
		t.Fatalf("the corpus has no flows: %v", err)
	}
	return paths
}

func load(t *testing.T, path string) *flow.Flow {
	t.Helper()
	f, err := flow.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func parse(t *testing.T, name string, data []byte) *flow.Flow {
	t.Helper()
	f, err := flow.Parse(name, data)
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	return f
}

// renamed keeps the file's name, which stands for an agent_id that the flow lacks.
func renamed(f *flow.Flow, extension string) string {
	file := graph.Of(f).File
	return strings.TrimSuffix(file, filepath.Ext(file)) + extension
}

func viaYAML(t *testing.T, f *flow.Flow) *flow.Flow { return parse(t, renamed(f, ".yaml"), ToYAML(f)) }

func viaJSON(t *testing.T, f *flow.Flow) *flow.Flow {
	data, _ := ToJSON(f)
	return parse(t, renamed(f, ".json"), data)
}

func decode(t *testing.T, data []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

// canonical sorts the keys of JSON.
func canonical(t *testing.T, data []byte) string {
	sorted, _ := json.Marshal(decode(t, data))
	return string(sorted)
}

// retellsDefaults hides the temperature that a flow gains by becoming a Retell file.
var retellsDefaults = strings.NewReplacer(`"temperature":0,`, "")

func sameCalls(t *testing.T, path string, seeds uint64) {
	original := load(t, path)
	words := vocabularyOf(original)
	short, long := viaYAML(t, original), viaJSON(t, original)
	converted := map[string]*flow.Flow{"YAML": short, "JSON": long, "YAML and back": viaJSON(t, short), "JSON and back": viaYAML(t, long)}
	for seed := range seeds {
		want := retellsDefaults.Replace(walk(t, original, words, seed))
		for name, f := range converted {
			if got := retellsDefaults.Replace(walk(t, f, words, seed)); got != want {
				t.Fatalf("call %d differs after converting to %s:\n%s", seed, name, cmp.Diff(strings.Split(want, ","), strings.Split(got, ",")))
			}
		}
	}
}

func TestExamplesGiveTheSameCalls(t *testing.T) {
	paths, _ := filepath.Glob("../../../examples/*/*.yaml")
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return strings.HasSuffix(path, ".scenario.yaml") || strings.HasSuffix(path, ".eval.yaml")
	})
	if len(paths) < 3 {
		t.Fatalf("the examples are only %q", paths)
	}
	for _, path := range append(paths, "testdata/everything.yaml") {
		t.Run(filepath.Base(path), func(t *testing.T) { sameCalls(t, path, 25) })
	}
}

func TestCorpusGivesTheSameCalls(t *testing.T) {
	for _, path := range corpus(t) {
		t.Run(filepath.Base(path), func(t *testing.T) { sameCalls(t, path, 3) })
	}
}

// leaves returns every scalar by its path.
func leaves(path string, value any, found map[string]any) map[string]any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			leaves(path+"."+key, inner, found)
		}
	case []any:
		for i, inner := range value {
			leaves(fmt.Sprintf("%s[%d]", path, i), inner, found)
		}
	default:
		found[path] = value
	}
	return found
}

func TestCorpusKeepsEveryValue(t *testing.T) {
	for _, path := range corpus(t) {
		source, _ := os.ReadFile(path)
		back, problems := ToJSON(viaYAML(t, load(t, path)))
		got := leaves("", decode(t, back), map[string]any{})
		for at, want := range leaves("", decode(t, source), map[string]any{}) {
			value, kept := got[at]
			switch key := at[strings.LastIndex(at, ".")+1:]; {
			case kept && value == want:
			case !kept && want == false && (key == "speak_during_execution" || key == "enable_typing_sound"):
			case want == "||" && got[strings.TrimSuffix(at, "operator")+"equations[1].left"] == nil:
			default:
				t.Errorf("%s: %s was %v and is %v", filepath.Base(path), at, want, value)
			}
		}
		if len(problems) > 0 {
			t.Errorf("%s came from Retell, but: %v", filepath.Base(path), []flow.Problem(problems))
		}
	}
}

func TestWhatRetellLacksIsReported(t *testing.T) {
	_, problems := ToJSON(load(t, "testdata/everything.yaml"))
	var got []string
	for _, problem := range problems {
		what, _, _ := strings.Cut(problem.Message, ";")
		got = append(got, strings.TrimSpace(problem.Node+" "+what))
	}
	want := []string{
		"Retell has no model_error_message here",
		"Retell has no inputs here",
		"Retell's paths have only keys and indexes, so it cannot read items[*].id",
		"menu Retell has no mcp_tool_name here",
		"menu Retell has no host tools",
		"menu Retell has no client tools",
		"menu Retell does not set {{last_user_message}}",
		"order Retell has no arguments here",
		"order no equations of Retell's mean the same as this when",
		"order Retell has no on_error here",
		"pay Retell has no always here",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEditsInRetellWinOverTheOldWhen(t *testing.T) {
	long, _ := ToJSON(parse(t, "flow.yaml", []byte(`nodes: [{id: a, say: Hi, edges: [{when: total > 100, to: a}]}]`)))
	edited := parse(t, "flow.json", bytes.Replace(long, []byte(`"100"`), []byte(`"200"`), 1))
	if got := string(ToYAML(edited)); !strings.Contains(got, `equation: '{{total}} > "200"'`) || strings.Contains(got, " when:") {
		t.Errorf("got\n%s", got)
	}
}

func FuzzYAML(f *testing.F) {
	for _, seed := range []string{
		"plain", "", " a ", "a: b", "a #b", "no", "02134", "1.10", "{{a}}", "a, b", "Why?", `'"\`, "😀", "a\n", "a \nb\n\n", "\n a", "\n\n",
		" \na", "a\n ", "\ta\n", "a\r\nb", "\u2028", "\u0085", "\x00", "<<", "- a\n- b", "a\n#b", "a:", "\uFDD0?", "a\u00a0", strings.Repeat("k", 1100),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		if len(text) > 10000 {
			return
		}
		pair, value := document.Texts(text, text), document.Text(text)
		want := document.Object().With("nodes", document.ListOf(pair, pair, document.ListOf(value, document.ListOf(value)), value, value)).With("a", pair).With("b", value)
		reader := document.Reader{File: "a.yaml"}
		if got := reader.Parse(shortStyle.Write(want)); got.String() != want.String() || len(reader.Problems()) > 0 {
			t.Errorf("%q comes back as %s with %v, from\n%s", text, got, reader.Problems(), shortStyle.Write(want))
		}
	})
}

// FuzzConvert checks that whatever loads still loads after converting.
func FuzzConvert(f *testing.F) {
	everything, _ := os.ReadFile("testdata/everything.yaml")
	f.Add(everything)
	f.Add([]byte(`{"nodes": [{"id": "a", "type": "branch", "else_edge": {"id": "e"}, "edges": [{"condition": "Old", "to": "a"}]}], "components": [{"nodes": [1, {"edges": [2]}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if original, err := flow.Parse("flow.yaml", data); err == nil {
			viaJSON(t, viaYAML(t, original))
			viaYAML(t, viaJSON(t, original))
		}
	})
}

func TestManualShowsWhatConvertWrites(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/retell.md")
	if err != nil {
		t.Fatal(err)
	}
	_, shown, _ := strings.Cut(string(manual), "```yaml\n")
	shown, _, _ = strings.Cut(shown, "```")
	if diff := cmp.Diff(shown, string(ToYAML(viaJSON(t, parse(t, "flow.yaml", []byte(shown)))))); diff != "" {
		t.Error(diff)
	}
}
