// Package examples holds flows to start from, each with its scenarios and goldens.
package examples

import (
	"embed"
	"io/fs"

	"github.com/callflow/callflow/internal/author/starter"
)

//go:embed order-status/*.yaml
var files embed.FS

//go:embed booking order-status payment
var starters embed.FS

func init() { starter.Offer(starters) }

// OrderStatus returns the flow that callflow demo walks, and its scenarios.
func OrderStatus() fs.FS {
	folder, _ := fs.Sub(files, "order-status") // fails only for an invalid name
	return folder
}
