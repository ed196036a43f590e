package behaviour

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/nodes"
)

const maxKnowledgeBases = 100

// LoadKnowledge returns the knowledge bases of a flow or node, with those that it
// inherits, as a search that the model may call. It is nil if there are none.
func LoadKnowledge(l *loader.Loader, source *document.Node) *graph.Tool {
	const key = "knowledge_base_ids"
	own := loader.Bounded(l, l.List(source, key), maxKnowledgeBases, source, key)
	if len(own) == 0 {
		return l.Knowledge
	}
	settings, ids := document.Object(), document.ListOf(own...)
	if l.Knowledge != nil {
		settings = l.Knowledge.Settings.Root
		ids.Items = slices.Concat(settings.Get(key).Items, own)
	}
	if config := l.Map(source, "kb_config"); config != nil {
		settings = settings.With("kb_config", config)
	}
	names := strings.Join(l.Texts(source, key), ", ")
	l.Warnf(source.Get(key).Pos, "needs-handler", "knowledge bases (%s) are hosted by Retell; without a handler from the host, searching them gives an Error: result", names)
	return &graph.Tool{
		Type: graph.ToolType(nodes.ToolKnowledgeBase), Name: "search_knowledge_base", Key: "knowledge_base", Source: source, SpeakAfter: true,
		Description: template.New("Search the knowledge base for facts that the instructions do not give."),
		Parameters:  askedArguments("query", "What to look for."),
		Settings:    graph.NewJSON(settings.With(key, ids)),
	}
}
