package template_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/globals"
	"github.com/callflow/callflow/internal/core/template"
)

func TestTemplate(t *testing.T) {
	values := globals.Values(map[string]string{"a": "1", "blank": "", "full name": "Ada", "zone": "UTC", "time_UTC": "noon", "trap": "{{a}}", "débiteur": "é"})
	for source, want := range map[string]string{
		"{{a}} and {{ a }}":         "1 and 1",
		"[{{blank}}] {{ unset }}":   "[] {{ unset }}",
		"{{full name}}{{débiteur}}": "Adaé",
		"{{time_{{zone}} }}":        "noon",
		"{{date_{{zone}}}}":         "{{date_UTC}}",
		"{{trap}}":                  "{{a}}",
		`{"n":{{a}}}`:               `{"n":1}`,
		"{{{a}}}":                   "{1}",
		"{{}} {{a} }} {{":           "{{}} {{a} }} {{",
		"{{ open\n{{a}} }}":         "{{ open\n1 }}",
	} {
		if got := template.New(source).Render(values); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
	if got := template.New("{{b}} {{a}} {{b}} {{x_{{c}}}}").Names(); !slices.Equal(got, []string{"b", "a", "c"}) {
		t.Errorf("the names are %q", got)
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"Hi {{name}}", "{{a_{{b}} }}", "{{{{{{a}}}", "}}{{"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		compiled := template.New(source)
		if got := compiled.Render(globals.Values(nil)); got != source {
			t.Errorf("with no variables, %q gives %q", source, got)
		}
		for _, name := range compiled.Names() {
			if !strings.Contains(source, name) {
				t.Errorf("%q has no name %q", source, name)
			}
		}
	})
}
