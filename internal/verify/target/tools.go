package target

import (
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/nodes"
)

func (f *finder) tool(tool *graph.Tool) {
	if tool.Missing != "" || tool.Source == nil {
		return // the loader has said that it fails anywhere
	}
	fails := func(targets []Target, why string) {
		f.add(tool.Source.Pos, targets, "%s gives an Error: result, since %s", tool.Name, why)
	}
	kind := tool.Kind()
	if kind.OnLine() && kind != nodes.ToolAgentSwap {
		fails([]Target{Threads}, "a thread has no phone line")
	}
	switch kind {
	case nodes.ToolTransfer:
		if option := tool.Source.Get("transfer_option").Get("type").String(); strings.Contains(option, "warm") {
			fails(voice, "the protocol has no warm transfer; use a cold_transfer")
		} else {
			f.transfer(tool)
		}
	case nodes.ToolPressDigit:
		f.settings(tool.Source, []setting{{path: "delay_ms", on: voice, outcome: notSent}})
	case nodes.ToolSMS:
		fails(voice, "the protocol cannot send an SMS; use a custom function")
	case nodes.ToolAgentSwap:
		f.swap(tool)
	case nodes.ToolBridgeTransfer, nodes.ToolCancelTransfer:
		fails(voice, "the protocol has no warm transfer")
	case nodes.ToolClient:
		fails(voice, "only a thread has a client that runs tools")
	case nodes.ToolHost:
		fails(All, "only a Go host can run it")
	case nodes.ToolIntegration, nodes.ToolCheckAvailability, nodes.ToolBookAppointment:
		fails(All, "only Retell has this connector; use a custom function or an MCP tool")
	case nodes.ToolKnowledgeBase:
		f.settings(tool.Source, []setting{{path: "kb_config.filter_score", on: All, outcome: "is not applied, since it is a score of Retell's own embeddings", usual: "0.6"}})
	default:
	}
	if f.node == nil || f.node.Action != tool || f.node.Source != tool.Source {
		f.settings(tool.Source, speechSettings)
	}
}

func (f *finder) transfer(tool *graph.Tool) {
	f.settings(tool.Source, []setting{
		{path: "transfer_destination.extension", on: voice, outcome: "is not dialled"},
		{path: "custom_sip_headers", on: voice, outcome: notSent},
		{path: "transfer_option.cold_transfer_mode", on: voice, outcome: notSent},
		{path: "transfer_option.transfer_ring_duration_ms", on: voice, outcome: notSent},
		{path: "transfer_option.show_transferee_as_caller", on: []Target{OpenAI}, outcome: notSent},
	})
}

func (f *finder) swap(tool *graph.Tool) {
	id := tool.Source.Get("agent_id")
	if next, _ := scenario.FindAgent(f.graph, id.String()); next == nil && !strings.Contains(id.String(), "{{") {
		f.add(id.Pos, All, "%s gives an Error: result unless the agent %q is served too, and it is not beside this flow", tool.Name, id.String())
	}
	f.settings(tool.Source, []setting{{path: "agent_version", on: All, outcome: "is not applied: the agent takes over as its file is then", usual: "latest"}})
}
