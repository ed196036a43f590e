package flow

import (
	"slices"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/graph"
)

// The fields that each part of a file may have, beside those of its type in package
// nodes. Others are kept, with a warning.
var (
	engineFields = slices.Concat(graph.AgentFields, []string{
		"$schema", "name", "description", "start_speaker", "begin_after_user_silence_ms", "begin_message", "model_temperature",
		"model_error_message", "model_slow_message", "model_slow_after_ms", "tool_call_strict_mode", "mcps", "default_dynamic_variables", "knowledge_base_ids", "kb_config",
		"secrets", "not_secret", "rules", "inputs", "ignore", "agent", "model_config", "backup_model", "version", "is_published", "is_transfer_llm", "last_modification_timestamp",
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
	edgeFields      = []string{"id", "transition_condition", "destination_node_id", "prompt", "when", "equation", "to", "condition", "label"}
	globalFields    = []string{"condition", "go_back_conditions", "cool_down", "positive_finetune_examples", "negative_finetune_examples"}

	nodeFields = slices.Concat(graph.SpeechFields, commonSlotKeys(), []string{
		"id", "type", "name", "display_position", "global_node_setting", "model_choice", "model_config", "user_modified_timestamp",
		"instruction", "say", "prompt", "speak_during_execution",
		"edges", "finetune_transition_examples", "ignore",
	})
)

func commonSlotKeys() (keys []string) {
	for _, slot := range catalog.CommonSlots {
		keys = append(keys, slot.Keys()...)
	}
	return keys
}
