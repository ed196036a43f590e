package flow

import "slices"

// The fields that each part of a file may have. Others are kept, with a warning.
var (
	speechFields = []string{
		"interruption_sensitivity", "responsiveness", "voice_speed", "allow_dtmf_interruption",
		"reminder_trigger_ms", "reminder_max_count", "stt_mode", "custom_stt_config", "enable_typing_sound",
	}
	engineFields = slices.Concat(speechFields, []string{
		"$schema", "name", "description", "start_speaker", "begin_after_user_silence_ms", "begin_message", "model_temperature",
		"model_error_message", "tool_call_strict_mode", "mcps", "default_dynamic_variables", "knowledge_base_ids", "kb_config",
		"rules", "inputs", "ignore", "version", "is_published", "is_transfer_llm", "last_modification_timestamp",
		"timezone", "end_call_after_silence_ms", "max_call_duration_ms", "allow_user_dtmf", "user_dtmf_options",
	})
	flowFields = slices.Concat(engineFields, []string{
		"nodes", "start_node_id", "global_prompt", "model_choice", "tools", "components", "flex_mode",
		"is_transfer_cf", "conversation_flow_id", "notes", "begin_tag_display_position",
	})
	promptAgentFields = slices.Concat(engineFields, []string{
		"general_prompt", "general_tools", "states", "starting_state", "model", "s2s_model", "model_high_priority", "llm_id",
	})
	stateFields  = []string{"name", "state_prompt", "tools", "edges"}
	serverFields = []string{"id", "name", "url", "headers", "query_params", "timeout_ms"}
	edgeFields   = []string{"id", "transition_condition", "destination_node_id", "prompt", "when", "to", "condition", "label"}
	globalFields = []string{"condition", "go_back_conditions", "cool_down", "positive_finetune_examples", "negative_finetune_examples"}

	nodeFields = slices.Concat(speechFields, []string{
		"id", "type", "name", "display_position", "global_node_setting", "model_choice", "user_modified_timestamp",
		"instruction", "say", "prompt", "speak_during_execution",
		"edges", "else_edge", "else", "always_edge", "always", "skip_response_edge", "next", "on_error",
		"finetune_transition_examples", "ignore",
	})
	talkingFields  = []string{"start_speaker", "tools", "tool_ids", "finetune_conversation_examples", "knowledge_base_ids", "kb_config"}
	callFields     = []string{"wait_for_result", "response_variables", "arguments", "parameters", "execution_status_variable"}
	transferFields = []string{"transfer_destination", "transfer_option", "custom_sip_headers", "ignore_e164_validation"}
	swapFields     = []string{
		"agent_id", "agent_version", "post_call_analysis_setting", "webhook_setting", "keep_current_voice", "keep_current_language",
	}

	toolFields = []string{
		"type", "name", "tool_id", "description", "speak_during_execution", "speak_after_execution", "execution_message_description",
		"execution_message_type", "enable_typing_sound", "execution_status_variable", "response_variables", "timeout_ms",
	}
)
