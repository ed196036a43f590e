package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// ToolKnowledgeBase is the search that a flow or a talking node offers the model for its
// knowledge_base_ids. The host must handle it.
const ToolKnowledgeBase ToolKind = "knowledge_base"

func init() { defineTool(ToolKnowledgeBase, catalog.ToolType{Implied: true}) }
