package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeAgentSwap hands the call to another agent, with its variables and the conversation so far.
//
//	start_node_id: to_billing
//	nodes:
//	  - {id: to_billing, type: agent_swap, agent_id: billing, on_error: sorry}
//	  - {id: sorry, say: Billing is closed right now.}
const NodeAgentSwap NodeKind = "agent_swap"

// ToolAgentSwap hands the call to another agent when the model decides to.
const ToolAgentSwap ToolKind = "agent_swap"

func init() {
	fields := catalog.Fields{
		{Key: "agent_id", Kind: catalog.Text, Label: "Agent that takes over", Help: "The id of the agent that takes over."},
		{Key: "agent_version", Kind: catalog.Any, Help: passedToHost},
		{Key: "post_call_analysis_setting", Kind: catalog.Any, RetellNeeds: []byte(`"both_agents"`), Help: "Whose analysis the call gets: both_agents or only_destination_agent."},
		{Key: "webhook_setting", Kind: catalog.Any, Help: "Whose webhook hears of the end: only_source_agent, which is the default, only_destination_agent or both_agents."},
		{Key: "keep_current_voice", Kind: catalog.Any, Help: passedToHost},
		{Key: "keep_current_language", Kind: catalog.Any, Help: passedToHost},
	}
	defineNode(NodeAgentSwap, catalog.NodeType{
		Aliases: []string{"agent_transfer"},
		Role:    catalog.Acts,
		Line:    catalog.LineAnnouncement,
		Tool:    string(ToolAgentSwap),
		Fields:  fields,
		Slots:   []catalog.Slot{handOverFailed},
		Look:    catalog.Look{Label: "Agent swap", Icon: "swap", Hue: "orange"},
	})
	defineTool(ToolAgentSwap, catalog.ToolType{Fields: fields, OnLine: true, Ends: EndedByAgentSwap})
}
