package studio

import (
	"net/http"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/serve/api"
)

// A typeTable is the catalog as the page gets it, to build its forms from.
type typeTable struct {
	Nodes       []*catalog.NodeType `json:"nodes"`
	DefaultNode string              `json:"defaultNode"`
	CommonSlots []catalog.Slot      `json:"commonSlots"`
}

// serveTypes needs no key: like the page itself, the table is the same everywhere.
func serveTypes(w http.ResponseWriter, _ *http.Request) {
	_ = api.Write(w, typeTable{catalog.Nodes(), catalog.DefaultNode, catalog.CommonSlots}) // plain data always encodes
}
