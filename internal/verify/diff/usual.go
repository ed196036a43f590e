package diff

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
)

// The fields that only label a thing, place it in an editor, or say when it was saved.
var (
	flowLabels = strings.Fields(`$schema name description notes layout begin_tag_display_position conversation_flow_id llm_id
		agent_id agent_name version base_version version_title version_description is_published assigned_tags
		last_modification_timestamp response_engine`)
	componentLabels = strings.Fields(`name id conversation_flow_component_id notes layout begin_tag_display_position
		user_modified_timestamp created_timestamp linked_conversation_flow_ids org_id`)
	nodeLabels = strings.Fields(`display_position user_modified_timestamp component_type tool_type`)
	edgeLabels = strings.Fields(`id label condition`)
	toolLabels = strings.Fields(`tool_id parameter_type`)
)

var (
	proseKeys = strings.Fields(`description prompt conditional_prompt condition text content message execution_message_description
		model_error_message model_slow_message voicemail_message`)
	// unorderedKeys hold lists whose order has no effect. In any other list it is taken to have one.
	unorderedKeys = strings.Fields(`knowledge_base_ids choices examples rules only_after inputs values ignore boosted_keywords
		backchannel_words pronunciation_dictionary webhook_events post_call_analysis_data categories`)
)

// The defaults that the catalog does not hold. Those of fields that callflow
// leaves to the host are Retell's.
var (
	usualSpeech = literal(`{"interruption_sensitivity": 1, "responsiveness": 1, "voice_speed": 1, "reminder_trigger_ms": 10000,
		"reminder_max_count": 1, "allow_dtmf_interruption": false, "enable_typing_sound": false}`)
	usualAgent = merged(usualSpeech, literal(`{"timezone": "America/Los_Angeles", "end_call_after_silence_ms": 600000,
		"max_call_duration_ms": 3600000, "allow_user_dtmf": true, "enable_voicemail_detection": false,
		"handbook_config": {"default_personality": false, "conversational_personality": false, "high_empathy": false,
			"natural_filler_words": false, "echo_verification": false, "nato_phonetic_alphabet": false, "speech_normalization": false,
			"smart_matching": false, "ai_disclosure": false, "scope_boundaries": false}}`))
	usualPlatform = literal(`{"volume": 1, "voice_temperature": 1, "ambient_sound_volume": 1, "backchannel_frequency": 0.8,
		"enable_dnc_detection": false, "enable_dynamic_responsiveness": false, "enable_dynamic_voice_speed": false,
		"enable_expressive_mode": false, "ring_duration_ms": 30000, "signed_url_expiration_ms": 86400000, "webhook_timeout_ms": 10000,
		"data_storage_setting": "everything", "pii_config": {"mode": "post_call"}}`)
	usualScope = literal(`{"flex_mode": false}`)
	usualFlow  = merged(usualScope, literal(`{"begin_after_user_silence_ms": 0, "model_slow_after_ms": 2000,
		"is_transfer_cf": false, "is_transfer_llm": false, "model_high_priority": false}`))
	// usualUntilHeard replaces what a node with wait_until_heard would inherit.
	usualUntilHeard = literal(`{"reminder_trigger_ms": 500}`)

	usualModel    = literal(`{"type": "cascading", "high_priority": false}`)
	usualGlobal   = literal(`{"cool_down": 0}`)
	usualTool     = literal(`{"execution_message_type": "prompt", "enable_typing_sound": false}`)
	usualServer   = literal(`{"timeout_ms": 30000}`)
	usualVariable = literal(`{"type": "string", "required": false}`)
	// usualOfHost serves any type of node or tool that has the field.
	usualOfHost = literal(`{"delay_ms": 1000, "keep_current_voice": false, "keep_current_language": false, "webhook_setting": "only_source_agent"}`)
)

func literal(source string) *document.Node {
	value, err := document.ParseJSON([]byte(source))
	if err != nil {
		panic(err)
	}
	return value
}

// merged returns one map of several, in which the later ones win.
func merged(maps ...*document.Node) *document.Node {
	all := document.Object()
	for _, next := range maps {
		all.Fields = slices.Concat(all.Fields, next.Fields)
	}
	return all
}

// usualOf returns the default of a field in the catalog, or nil.
func usualOf(field catalog.Field) *document.Node {
	spelt := field.RetellNeeds
	switch {
	case field.Default != nil:
		spelt, _ = json.Marshal(field.Default) // a string, an int or a bool
	case field.Kind == catalog.Switch:
		spelt = []byte("false")
	case spelt == nil:
		return usualOfHost.Get(field.Key)
	}
	return literal(string(spelt))
}
