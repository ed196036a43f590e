package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeComponent runs a subflow, and tries its edges when that reaches an end node.
//
// A component has its own nodes, start_node_id, tools and mcps, and shares the call's
// variables. Components do not nest. Scenarios and all output call the inner node of
// this example identify/ask. A component that the file lacks is read from ID.json beside
// the flow; if that is missing too, entering it gives an Error: result.
//
//	start_node_id: identify
//	nodes:
//	  - {id: identify, type: component, component_id: ask-name, next: bye}
//	  - {id: bye, type: end, say: Thank you. Goodbye.}
//	components:
//	  - name: ask-name
//	    start_node_id: ask
//	    nodes:
//	      - {id: ask, say: "Who is calling, please?", always: done}
//	      - {id: done, type: end}
const NodeComponent NodeKind = "component"

func init() {
	defineNode(NodeComponent, catalog.NodeType{
		Role: catalog.Acts,
		Fields: catalog.Fields{
			{
				Key: "component_id", Kind: catalog.ComponentRef, Label: "Component", Required: "a component node needs component_id",
				Help: "The id or name of the component.",
			},
			{Key: "component_type", Kind: catalog.ComponentPlace, Help: keptForRetell},
		},
		Slots: []catalog.Slot{catalog.Else.In(catalog.Mandatory), catalog.Next.In(catalog.Absent)},
		Look:  catalog.Look{Label: "Component", Icon: "boxes", Hue: "lime"},
	})
}
