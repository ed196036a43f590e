// Package examples holds flows to start from, each with its scenarios and goldens.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed order-status/*.yaml
var files embed.FS

// OrderStatus returns the flow that callflow demo walks, and its scenarios.
func OrderStatus() fs.FS {
	folder, _ := fs.Sub(files, "order-status") // fails only for an invalid name
	return folder
}
