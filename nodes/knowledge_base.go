package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// ToolKnowledgeBase is the search of the knowledge_base_ids of a flow or a talking node. It runs
// before each reply, or, for a Go host that does not set Retrieve, when the model calls it.
const ToolKnowledgeBase ToolKind = "knowledge_base"

func init() { defineTool(ToolKnowledgeBase, catalog.ToolType{Implied: true}) }
