package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeExtract has the model read the conversation and set variables. A value that
// the model leaves out, or that has the wrong type, leaves its variable as it was. An
// empty one is stored. Where a condition compares an unset variable with "", the model
// is told to give "" if it finds nothing.
//
// Each variable has a name, a description, and a type: string (the default, with
// optional examples), number, integer, boolean, or enum with choices. Those are a list,
// or a template that gives one, such as "{{slots[*].time}}". Its conditional_prompt says when to give it,
// and required makes the model give it.
//
//	start_node_id: ask
//	nodes:
//	  - {id: ask, say: How many guests?, always: capture}
//	  - id: capture
//	    type: extract_dynamic_variables
//	    variables: [{name: guests, type: integer, description: The number of guests}]
//	    next: confirm
//	  - {id: confirm, say: "A table for {{guests}}."}
const NodeExtract NodeKind = "extract_dynamic_variables"

// ToolExtract sets variables when the model decides to, as the node of nearly the same
// name does on entry.
const ToolExtract ToolKind = "extract_dynamic_variable"

func init() {
	fields := catalog.Fields{{Key: "variables", Kind: catalog.Variables, Label: "Variables to extract", Help: "The values to extract."}}
	defineNode(NodeExtract, catalog.NodeType{
		Aliases:         []string{"extract", "extract_variables", string(ToolExtract)},
		Role:            catalog.Acts,
		Line:            catalog.LineAnnouncement,
		LineNotInRetell: "Retell's extraction is silent; say this line in a node before it",
		Tool:            string(ToolExtract),
		Fields:          fields,
		Slots:           []catalog.Slot{catalog.Else, catalog.Next.In(catalog.Absent)},
		Look:            catalog.Look{Label: "Extract", Icon: "braces", Hue: "teal", Caption: "extract"},
	})
	defineTool(ToolExtract, catalog.ToolType{Fields: fields, InSession: true})
}
