// Package loader reads the parts of a flow that several types of node and tool
// have in common: lines, addresses, schemas and response variables.
package loader

import (
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
)

// A Loader holds the state of one flow's compilation, and collects every problem.
type Loader struct {
	document.Reader
	Graph *graph.Graph
	// Scope is where the names that are being read are looked up.
	Scope *Scope
	// Knowledge is the search of the flow's own knowledge bases, which nodes inherit.
	Knowledge *graph.Tool

	offered     map[string]bool // the names of the current node's tools
	credentials map[string]bool
	secretNames map[string]bool
	strays      map[string]*stray
}

// New returns a loader that fills in g.
func New(g *graph.Graph) *Loader {
	return &Loader{
		Reader: document.Reader{File: g.File}, Graph: g,
		offered: map[string]bool{}, credentials: map[string]bool{}, secretNames: map[string]bool{}, strays: map[string]*stray{},
	}
}

// A Scope is the main flow or one use of a component: the nodes, tools and
// servers that its names refer to.
type Scope struct {
	Outer *Scope
	// Parent is the component node that the scope is inside.
	Parent  *graph.Node
	Nodes   map[string]*graph.Node
	NodeIDs []string
	Tools   map[string]*graph.Tool // by tool_id and by name
	ToolIDs []string
	Servers []*graph.Server
	// Flex lets the model jump to any of the nodes.
	Flex bool
}

// Qualify returns the id that a node of this scope has in the whole flow.
func (s *Scope) Qualify(id string) string {
	if s.Parent == nil {
		return id
	}
	return s.Parent.ID + "/" + id
}

// BeginNode makes problems name this node.
func (l *Loader) BeginNode(node *graph.Node) {
	l.Node = node.ID
	clear(l.offered)
}

// Template returns nil for text that is absent or empty.
func (l *Loader) Template(in *document.Node, key string) *template.Template {
	if text := l.Text(in, key); text != "" {
		return template.New(text)
	}
	return nil
}

// Duration reads a number of milliseconds.
func (l *Loader) Duration(in *document.Node, key string, fallback, low, high time.Duration) time.Duration {
	if low == time.Millisecond && in.Get(key).String() == "0" {
		l.Warnf(in.Get(key).Pos, "out-of-range", "%s is 0, which leaves no time at all; using %d", key, fallback.Milliseconds())
		return fallback
	}
	milliseconds := l.Int(in, key, int(fallback.Milliseconds()), int(low.Milliseconds()), int(high.Milliseconds()))
	return time.Duration(milliseconds) * time.Millisecond
}

// Number reads a field with its default and its bounds.
func (l *Loader) Number(in *document.Node, field catalog.Field) int {
	fallback, _ := field.Default.(int)
	return l.Int(in, field.Key, fallback, field.Min, field.Max)
}

// Milliseconds is [Loader.Number] for a length of time.
func (l *Loader) Milliseconds(in *document.Node, field catalog.Field) time.Duration {
	return time.Duration(l.Number(in, field)) * time.Millisecond
}

// Switch reads a field with its default.
func (l *Loader) Switch(in *document.Node, field catalog.Field) bool {
	return l.Bool(in, field.Key, field.Default == true)
}

// Bounded returns list, which is under key, or nothing if it is longer than the limit.
func Bounded[T any](l *Loader, list []T, limit int, in *document.Node, key string) []T {
	if len(list) > limit {
		l.Errorf(in.Get(key).Pos, "too-large", "%s has %d entries; the limit is %d", key, len(list), limit)
		return nil
	}
	return list
}

// Require reports the required fields that are absent. One that is blank is what Retell
// exports for a step that was added and left unfinished: Require warns, and says what it lacks.
func (l *Loader) Require(in *document.Node, fields catalog.Fields) (unfinished string) {
	for _, field := range fields {
		switch value := in.Get(field.Key); {
		case field.Required == "":
		case value == nil || value.String() == "[]":
			l.Errorf(in.Pos, "missing-field", "%s", field.Required)
		case strings.TrimSpace(value.String()) == "":
			l.Warnf(value.Pos, "missing-field", "%s is empty, so this gives an Error: result", field.Key)
			unfinished = field.Key + " is empty"
		}
	}
	return unfinished
}
