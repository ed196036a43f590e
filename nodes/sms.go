package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeSMS sends its say or prompt as a text message, and says nothing.
//
//	start_node_id: link
//	nodes:
//	  - {id: link, type: sms, say: "Your booking: https://example.com/b/{{booking}}", next: sent, on_error: sorry}
//	  - {id: sent, say: I have sent you the link.}
//	  - {id: sorry, say: I could not send the link.}
const NodeSMS NodeKind = "sms"

// ToolSMS sends a text message.
const ToolSMS ToolKind = "send_sms"

func init() {
	defineNode(NodeSMS, catalog.NodeType{
		Aliases: []string{string(ToolSMS)},
		Role:    catalog.Acts,
		Line:    catalog.LineMessage,
		Tool:    string(ToolSMS),
		Slots: []catalog.Slot{
			{
				Kind: catalog.EdgeSuccess, Long: "success_edge", Prompt: "Sent successfully",
				Label: "On success", When: "sent", Retell: catalog.Mandatory,
			},
			{
				Kind: catalog.EdgeError, Short: "on_error", Long: "failed_edge", Prompt: "Failed to send",
				Label: "On error", When: "not sent", Retell: catalog.Mandatory,
			},
		},
		Look: catalog.Look{Label: "SMS", Icon: "mail", Hue: "orange"},
	})
	defineTool(ToolSMS, catalog.ToolType{OnLine: true, Announces: true, Fields: catalog.Fields{{
		Key: "sms_content", Kind: catalog.Message, Required: "a send_sms tool needs sms_content",
		Help: "The message: {text: …}, or {prompt: …} for the model to write it.",
		Parts: catalog.Fields{
			{Key: "type", Kind: catalog.Choice, Choices: []string{"predefined", "inferred", "template"}, Help: "Who writes it."},
			{Key: "text", Kind: catalog.Text, Help: "The text of a predefined one."},
			{Key: "prompt", Kind: catalog.Text, Help: "How the model writes an inferred one."},
			{Key: "template", Kind: catalog.Any, Help: passedToHost},
		},
	}}})
}
