package behaviour

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/nodes"
)

// KnowledgeSearch is the name of the search of a node's knowledge bases, in transcripts and mocks.
const KnowledgeSearch = "search_knowledge_base"

const (
	knowledgeKey      = "knowledge_base_ids"
	maxKnowledgeBases = 100
	defaultTopK       = 3
	maxTopK           = 10
)

// LoadKnowledge returns the knowledge bases of a flow or node, with those that it
// inherits, as one search. It is nil if there are none.
func LoadKnowledge(l *loader.Loader, source *document.Node) *graph.Tool {
	own := loader.Bounded(l, l.List(source, knowledgeKey), maxKnowledgeBases, source, knowledgeKey)
	config := l.Map(source, "kb_config")
	if len(own) == 0 && (config == nil || l.Knowledge == nil) {
		return l.Knowledge
	}
	settings, ids := document.Object(), document.ListOf(own...)
	if l.Knowledge != nil {
		settings = l.Knowledge.Settings.Root
		ids.Items = slices.Concat(settings.Get(knowledgeKey).Items, own)
	}
	if config != nil {
		settings = settings.With("kb_config", config)
	}
	l.Texts(source, knowledgeKey) // reports an id that is no text
	return &graph.Tool{
		Type: graph.ToolType(nodes.ToolKnowledgeBase), Name: KnowledgeSearch, Key: "knowledge_base", Source: source, SpeakAfter: true,
		Description: template.New("Search the knowledge base for facts that the instructions do not give."),
		Parameters:  askedArguments("query", "What to look for."),
		Settings:    graph.NewJSON(settings.With(knowledgeKey, ids)),
	}
}

// OfferKnowledge gives a node its search, which may be nil. An id such as docs/search
// names a tool of one of the flow's MCP servers, and any other a folder.
func OfferKnowledge(l *loader.Loader, node *graph.Node, search *graph.Tool) {
	if search == nil {
		return
	}
	l.Offer(node, search)
	folders := document.ListOf()
	for _, id := range KnowledgeIDs(search) {
		server, remote, _ := strings.Cut(id.Text, "/")
		found := l.LookUpServer(server)
		if found == nil || remote == "" {
			folders.Items = append(folders.Items, id)
			continue
		}
		node.Knowledge = append(node.Knowledge, &graph.Tool{
			Type: graph.ToolType(nodes.ToolMCP), Name: id.Text, Key: id.Text, Source: id,
			Server: found, Remote: remote, Timeout: found.Timeout, Settings: graph.NewJSON(search.Settings.Root.Only("kb_config")),
		})
	}
	if len(folders.Items) > 0 {
		local := *search
		local.Settings = graph.NewJSON(search.Settings.Root.With(knowledgeKey, folders))
		local.Key = local.Settings.Root.String()
		node.Knowledge = append(node.Knowledge, &local)
	}
}

// KnowledgeIDs returns the ids that a search covers.
func KnowledgeIDs(search *graph.Tool) []*document.Node {
	return cmp.Or(search.Settings.Root.Get(knowledgeKey), document.ListOf()).Items
}

// TopK returns how many passages the settings of a search ask for.
func TopK(settings *document.Node) int {
	return new(document.Reader).Int(settings.Get("kb_config"), "top_k", defaultTopK, 1, maxTopK)
}
