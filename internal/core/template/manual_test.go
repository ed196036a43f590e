package template_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

var filterRow = regexp.MustCompile("(?m)^\\| `(\\{\\{.*\\}\\})` \\| `(.*)` \\| `(.*)` \\|$")

func TestTheManualsFilters(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/phone.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := ""
	for _, row := range filterRow.FindAllStringSubmatch(string(manual), -1) {
		vars := &variables.Vars{Host: map[string]string{"x": row[2]}}
		vars.Bind(&variables.Declared{Zone: "America/Los_Angeles"}, noSystem{})
		source := strings.ReplaceAll(row[1], `\|`, "|")
		if got := template.New(source).Render(vars.Lookup); got != row[3] {
			t.Errorf("%s of %s is %q, want %q", source, row[2], got, row[3])
		}
		shown += source
	}
	for _, name := range template.FilterNames {
		if !strings.Contains(shown, "| "+name) {
			t.Errorf("the manual has no example of %s", name)
		}
	}
}

type noSystem struct{}

func (noSystem) Lookup(string) (string, bool) { return "", false }

func TestHowPlaceholdersAreTyped(t *testing.T) {
	values := map[string]string{"n": "1", "list": `[{"id":7},{"id":8,"tag":"a|b"}]`, "text": "not json", "a|b": "own", "currency": "eur"}
	lookup := func(name string) (string, bool) {
		return template.Resolve(name, func(name string) (string, bool) {
			value, set := values[name]
			return value, set
		}, template.Locale{})
	}
	for source, want := range map[string]string{
		"{{ n|digits }}":                    "1",
		`{{gone | default("a | b")}}`:       "a | b",
		"{{gone | default: Ada's | spell}}": "A D A ' S",
		"{{gone | digits}}":                 "{{gone | digits}}",
		"{{list[{{n}}].id}} {{list.0.id}}":  "8 7",
		`{{list[?(@.tag == "a|b")].id}}`:    "8",
		"{{list[*].id | list}}":             "7 and 8",
		"{{list[5].id}} {{text.id}}":        "{{list[5].id}} {{text.id}}",
		"{{a|b}} {{yes|no}} {{|}}":          "own {{yes|no}} {{|}}",
		"{{n | money: {{currency}} }}":      "€1",
	} {
		if got := template.New(source).Render(lookup); got != want {
			t.Errorf("%s is %q, want %q", source, got, want)
		}
	}
}
