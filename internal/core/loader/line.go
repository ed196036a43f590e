package loader

import (
	"cmp"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
)

// Line reads say, prompt or instruction. short tells the first two from the last.
func (l *Loader) Line(source *document.Node) (line *graph.Line, short bool) {
	given := source.Filter(func(field document.Field) bool {
		return field.Value.Kind != document.Null && (field.Key == "say" || field.Key == "prompt" || field.Key == "instruction")
	}).Fields
	if len(given) == 0 {
		return nil, false
	}
	if len(given) > 1 && given[0].Key != given[1].Key {
		l.Errorf(given[1].Pos, "conflict", "give either %s or %s, not both", given[0].Key, given[1].Key)
	}
	if given[0].Key == "say" && strings.TrimSpace(given[0].Value.String()) == "" {
		l.Warnf(given[0].Pos, "no-instruction", "say is blank, so nothing is said")
	}
	if key := given[0].Key; key != "instruction" || given[0].Value.Kind == document.String {
		return l.lineAt(source, key, key == "say"), key != "instruction"
	}
	instruction := l.Map(source, "instruction")
	static := l.OneOf(instruction, "type", "prompt", "static_text", "template") == "static_text"
	return l.lineAt(instruction, "text", static), false
}

func (l *Loader) lineAt(in *document.Node, key string, static bool) *graph.Line {
	if static {
		return &graph.Line{Static: true, Text: l.Sentence(in, key)}
	}
	return &graph.Line{Text: l.Template(in, key)}
}

// Sentence reads words to say as they stand, or nil for none. On Retell they pass
// through the model, so the stop sequence works in them too.
func (l *Loader) Sentence(in *document.Node, key string) *template.Template {
	if words, _ := template.BeforeStop(l.Text(in, key)); words != "" {
		return template.New(words)
	}
	return nil
}

// Announcement is what an action node says as it starts. Retell's long form is
// spoken only with speak_during_execution, unless byDefault is set.
func (l *Loader) Announcement(source *document.Node, byDefault bool) *graph.Line {
	line, short := l.Line(source)
	if !l.Bool(source, "speak_during_execution", short || byDefault && line != nil && line.Text != nil) {
		return nil
	}
	return cmp.Or(line, &graph.Line{})
}
