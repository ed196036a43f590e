package nodes

import (
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
)

// NodeTransfer transfers the call, which ends it here. The flow goes on only if the
// transfer fails.
//
//	start_node_id: to_desk
//	nodes:
//	  - {id: to_desk, type: transfer_call, say: I'll put you through., transfer_destination: "+14155550123", on_error: sorry}
//	  - {id: sorry, say: Nobody is free. May I take a message?}
const NodeTransfer NodeKind = "transfer_call"

// ToolTransfer transfers the call when the model decides to.
const ToolTransfer ToolKind = "transfer_call"

func init() {
	fields := catalog.Fields{
		{
			Key: "transfer_destination", Kind: catalog.Destination, Label: "Number",
			Help: "A phone number, {prompt: …} for the model to pick one, or Retell's form.",
			Parts: catalog.Fields{
				{Key: "type", Kind: catalog.Choice, Choices: []string{"predefined", "inferred"}, Help: "Whether the flow or the model gives the number."},
				{Key: "number", Kind: catalog.Text, Help: "In E.164 form."},
				{Key: "extension", Kind: catalog.Text, Help: "Keys to dial after it."},
				{Key: "prompt", Kind: catalog.Text, Help: "How the model picks the number."},
			},
		},
		{Key: "transfer_option", Kind: catalog.Object, RetellNeeds: []byte(`{"type":"cold_transfer"}`), Help: "How to transfer, passed to the host."},
		{Key: "custom_sip_headers", Kind: catalog.TextMap, Help: "SIP headers, passed to the host."},
		{Key: "ignore_e164_validation", Kind: catalog.Switch, Help: "Let a number through that is not in E.164 form."},
	}
	defineNode(NodeTransfer, catalog.NodeType{
		Aliases: []string{"transfer", "call_transfer"},
		Role:    catalog.Acts,
		Line:    catalog.LineAnnouncement,
		Tool:    string(ToolTransfer),
		Fields:  fields,
		Slots:   []catalog.Slot{handOverFailed},
		Look:    catalog.Look{Label: "Transfer", Icon: "phone-forwarded", Hue: "orange"},
	})

	older := catalog.Fields{{Key: "number", Kind: catalog.Text, Help: "An older form of transfer_destination."}}
	defineTool(ToolTransfer, catalog.ToolType{Fields: slices.Concat(fields, older), OnLine: true, Announces: true, Ends: EndedByTransfer})
}
