package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// ToolClient is a function that the client of a thread runs.
const ToolClient ToolKind = "client"

func init() {
	defineTool(ToolClient, catalog.ToolType{Fields: catalog.Fields{parameters}, NotInRetell: "serve it as a custom function"})
}
