package behaviour

import (
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

func init() {
	toolBehaviours[nodes.ToolIntegration] = toolBehaviour{load: loadHosted, parameters: mergeSteps}
}

// loadHosted reads a tool that Retell runs on its own servers.
func loadHosted(l *loader.Loader, tool *graph.Tool) {
	loadTimeout(l, tool)
	l.Warnf(tool.Source.Pos, "needs-handler", "tool %q (%s) is hosted by Retell; without a handler from the host, calling it gives an Error: result", tool.Name, tool.Kind())
	settings := tool.Source.Without(ToolKeys...).Without("parameters")
	tool.Settings = graph.NewJSON(settings)
	for _, field := range settings.Fields {
		if variables.Authenticates(field.Key) && field.Value.Kind == document.String {
			l.Credential(template.New(field.Value.Text))
		}
	}
}

// mergeSteps makes one schema of the several that a connector lists, one for
// each step of its form.
func mergeSteps(l *loader.Loader, source *document.Node) *document.Node {
	steps := source.Get("parameters")
	if steps == nil || len(steps.Items) == 0 {
		return source
	}
	properties, required := document.Object(), document.ListOf()
	named, needed := map[string]bool{}, map[string]bool{}
	for _, step := range l.Maps(source, "parameters") {
		for _, field := range l.Fields(step, "properties") {
			if !named[field.Key] {
				named[field.Key] = true
				properties.Fields = append(properties.Fields, field)
			}
		}
		for _, name := range l.List(step, "required") {
			if !needed[name.Text] {
				needed[name.Text] = true
				required.Items = append(required.Items, name)
			}
		}
	}
	merged := &document.Node{Kind: document.Map, Pos: steps.Pos}
	return source.With("parameters", merged.With("properties", properties).With("required", required))
}
