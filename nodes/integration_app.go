package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// ToolIntegration is one of Retell's hosted connectors. The host must handle it, and gets
// its other fields, which depend on the app.
const ToolIntegration ToolKind = "integration_app"

func init() {
	defineTool(ToolIntegration, catalog.ToolType{Fields: catalog.Fields{parameters}, MoreFields: true})
}
