package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeBranch tries its edges at once, in silence.
//
//	start_node_id: route
//	nodes:
//	  - {id: route, type: branch, edges: [{when: tier == "gold", to: gold}], else: other}
//	  - {id: gold, say: Welcome back.}
//	  - {id: other, say: Hello.}
const NodeBranch NodeKind = "branch"

func init() {
	defineNode(NodeBranch, catalog.NodeType{
		Aliases: []string{"logic_split"},
		Role:    catalog.Decides,
		Slots:   []catalog.Slot{catalog.Else.In(catalog.Mandatory)},
		Look:    catalog.Look{Label: "Branch", Icon: "split", Hue: "amber"},
	})
}
