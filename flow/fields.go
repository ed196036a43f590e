package flow

import (
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
)

// The fields that each part of a file may have. Others are kept, with a warning.
var (
	engineFields = slices.Concat(graph.AgentFields, []string{
		"$schema", "name", "description", "start_speaker", "begin_after_user_silence_ms", "begin_message", "model_temperature",
		"model_error_message", "tool_call_strict_mode", "mcps", "default_dynamic_variables", "knowledge_base_ids", "kb_config",
		"rules", "inputs", "ignore", "agent", "model_config", "version", "is_published", "is_transfer_llm", "last_modification_timestamp",
	})
	flowFields = slices.Concat(engineFields, []string{
		"nodes", "start_node_id", "global_prompt", "model_choice", "tools", "components", "flex_mode",
		"is_transfer_cf", "conversation_flow_id", "notes", "begin_tag_display_position", "layout",
	})
	componentFields = []string{
		"name", "id", "conversation_flow_component_id", "nodes", "start_node_id", "tools", "mcps", "flex_mode", "notes", "layout",
		"begin_tag_display_position", "user_modified_timestamp", "created_timestamp", "linked_conversation_flow_ids", "org_id",
	}
	promptAgentFields = slices.Concat(engineFields, []string{
		"general_prompt", "general_tools", "states", "starting_state", "model", "s2s_model", "model_high_priority", "llm_id",
	})
	stateFields     = []string{"name", "state_prompt", "tools", "edges"}
	stateEdgeFields = []string{"destination_state_name", "description", "parameters", "speak_during_transition"}
	variableFields  = []string{"name", "type", "description", "choices", "examples", "required", "conditional_prompt"}
	serverFields    = []string{"id", "name", "url", "headers", "query_params", "timeout_ms"}
	edgeFields      = []string{"id", "transition_condition", "destination_node_id", "prompt", "when", "equation", "to", "condition", "label"}
	globalFields    = []string{"condition", "go_back_conditions", "cool_down", "positive_finetune_examples", "negative_finetune_examples"}

	nodeFields = slices.Concat(graph.SpeechFields, []string{
		"id", "type", "name", "display_position", "global_node_setting", "model_choice", "user_modified_timestamp",
		"instruction", "say", "prompt", "speak_during_execution",
		"edges", "else_edge", "else", "always_edge", "always", "skip_response_edge", "next", "on_error",
		"finetune_transition_examples", "ignore",
	})
	talkingFields  = []string{"start_speaker", "tools", "tool_ids", "finetune_conversation_examples", "knowledge_base_ids", "kb_config"}
	callFields     = []string{"wait_for_result", "response_variables", "execution_status_variable"}
	argumentFields = []string{"arguments", "parameters"}
	transferFields = []string{"transfer_destination", "transfer_option", "custom_sip_headers", "ignore_e164_validation"}
	swapFields     = []string{
		"agent_id", "agent_version", "post_call_analysis_setting", "webhook_setting", "keep_current_voice", "keep_current_language",
	}

	toolFields = []string{
		"type", "name", "tool_id", "description", "speak_during_execution", "speak_after_execution", "execution_message_description",
		"execution_message_type", "enable_typing_sound", "execution_status_variable", "response_variables", "timeout_ms",
	}
)
