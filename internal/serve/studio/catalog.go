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
	// Secrecy are fields of the flow itself.
	Secrecy catalog.Fields `json:"secrecy"`
}

var secrecyFields = catalog.Fields{
	{Key: "secrets", Kind: catalog.TextList, Label: "Secret variables", Help: "They reach tools, and no model, transcript, record or log."},
	{Key: "not_secret", Kind: catalog.TextList, Label: "Not secret", Help: "Variables that only sound secret, such as token_number."},
}

// serveTypes needs no key: like the page itself, the table is the same everywhere.
func serveTypes(w http.ResponseWriter, _ *http.Request) {
	_ = api.Write(w, typeTable{catalog.Nodes(), catalog.DefaultNode, catalog.CommonSlots, secrecyFields}) // plain data always encodes
}
