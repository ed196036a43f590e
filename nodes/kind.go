package nodes

import (
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
)

// NodeKind is a node's type, spelt as in a flow file.
type NodeKind string

// ToolKind is a tool's type, spelt as in a flow file.
type ToolKind string

// OnLine reports whether a tool of this kind acts on the phone line, which only
// the host can reach.
func (k ToolKind) OnLine() bool {
	of, _ := catalog.Tool(string(k))
	return of.OnLine
}

// The doc comment of each kind is its entry in docs/nodes.md, and its example is loaded by a test.

func defineNode(kind NodeKind, definition catalog.NodeType) {
	definition.Name = string(kind)
	definition.Fields = slices.Concat(definition.Fields, catalog.CommonFields)
	catalog.AddNode(definition)
}

func defineTool(kind ToolKind, definition catalog.ToolType) {
	definition.Name = string(kind)
	catalog.AddTool(definition)
}
