// Package knowledge searches knowledge bases that are folders of Markdown or text.
package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
)

// A Library keeps an index for each set of folders that is searched. Its zero
// value ranks by words. It is safe for concurrent use.
type Library struct {
	// Embedder, if set, ranks by meaning.
	Embedder *Embedder
	Log      *slog.Logger

	mu      sync.Mutex
	shelves map[string]*shelf
}

// Folder returns where the knowledge base of a flow's file is, or "".
func Folder(flowFile, id string) string {
	paths := graph.Beside(flowFile, id)
	if i := slices.IndexFunc(paths, disk.IsFolder); i >= 0 {
		return paths[i]
	}
	return ""
}

// Search carries out a call of the kind knowledge_base for the flow in a file. A
// knowledge base that has no folder fails it only if none has.
func (l *Library) Search(ctx context.Context, flowFile string, call *nodes.ToolCall) nodes.ToolResult {
	settings, _ := document.ParseJSON(call.Settings) // the session wrote both
	arguments, _ := document.ParseJSON(call.Arguments)
	folders := foldersOf(flowFile, settings)
	if len(folders) == 0 {
		return nodes.ToolResult{Failure: fmt.Sprintf("there is no folder beside the flow for %s", settings.Get("knowledge_base_ids"))}
	}
	found, err := l.find(ctx, folders, arguments.Get("query").String(), behaviour.TopK(settings))
	if err != nil {
		return nodes.ToolResult{Failure: err.Error()}
	}
	texts := make([]string, len(found))
	for i, p := range found {
		texts[i] = p.String()
	}
	return nodes.ToolResult{Text: strings.Join(texts, "\n\n")}
}

func foldersOf(flowFile string, settings *document.Node) (folders []string) {
	for _, id := range cmp.Or(settings.Get("knowledge_base_ids"), document.ListOf()).Items {
		if folder := Folder(flowFile, id.Text); folder != "" {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// Finds reports whether any knowledge base of a flow has its folder.
func Finds(g *graph.Graph) bool { return len(folderSets(g)) > 0 }

func folderSets(g *graph.Graph) (sets [][]string) {
	seen := map[string]bool{}
	for _, node := range g.Nodes {
		for _, source := range node.Knowledge {
			if seen[source.Key] {
				continue
			}
			seen[source.Key] = true
			if folders := foldersOf(g.File, source.Settings.Root); folders != nil {
				sets = append(sets, folders)
			}
		}
	}
	return sets
}

// Warm indexes a flow's knowledge bases, so that no caller waits for that.
func (l *Library) Warm(g *graph.Graph) {
	for _, folders := range folderSets(g) {
		if _, err := l.shelf(folders).current(l); err != nil && l.Log != nil {
			l.Log.Warn("a knowledge base cannot be searched", "error", err)
		}
	}
}

// meaningWait is how long a caller waits for the embeddings before words decide.
const meaningWait = 2 * time.Second

func (l *Library) find(ctx context.Context, folders []string, query string, count int) ([]passage, error) {
	index, err := l.shelf(folders).current(l)
	if err != nil {
		return nil, err
	}
	if l.Embedder != nil {
		brief, cancel := context.WithTimeout(ctx, meaningWait)
		defer cancel()
		found, err := index.byMeaning(brief, l.Embedder, query, count)
		if err == nil {
			return found, nil
		}
		if l.Log != nil {
			l.Log.Warn("a knowledge base is searched by words, as there are no embeddings", "error", err)
		}
	}
	return index.byWords(query, count)
}

func (l *Library) shelf(folders []string) *shelf {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := strings.Join(folders, "\x00")
	if l.shelves == nil {
		l.shelves = map[string]*shelf{}
	}
	if l.shelves[key] == nil {
		l.shelves[key] = &shelf{folders: folders}
	}
	return l.shelves[key]
}

// Close drops the indexes. The library can be used again.
func (l *Library) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.shelves {
		s.close()
	}
	l.shelves = nil
}

// Toolbox returns box, with this library for the knowledge bases of the flow in a file.
func (l *Library) Toolbox(box nodes.Toolbox, flowFile string) nodes.Toolbox {
	return toolbox{box, l, flowFile}
}

// Tools is [Library.Toolbox] for tools that are open already.
func (l *Library) Tools(others nodes.Tools, flowFile string) nodes.Tools {
	return tools{others, l, flowFile}
}

type toolbox struct {
	box      nodes.Toolbox
	library  *Library
	flowFile string
}

func (b toolbox) Open(warm []nodes.Endpoint) nodes.Tools {
	return b.library.Tools(b.box.Open(warm), b.flowFile)
}

type tools struct {
	nodes.Tools
	library  *Library
	flowFile string
}

func (t tools) Accepts(call *nodes.ToolCall) bool { return nodes.Accepts(t.Tools, call) }

func (t tools) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	if call.Kind == nodes.ToolKnowledgeBase {
		return t.library.Search(ctx, t.flowFile, call)
	}
	return t.Tools.Call(ctx, call)
}
