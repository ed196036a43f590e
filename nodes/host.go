package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// ToolHost is a Go function of the host.
const ToolHost ToolKind = "host"

func init() {
	defineTool(ToolHost, catalog.ToolType{Fields: catalog.Fields{parameters}, NotInRetell: "serve it as a custom function"})
}
