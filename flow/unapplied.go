package flow

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// The fields of a Retell agent that callflow does not read.
var (
	// agentLabels change nothing that a caller meets. The voice is plainly the platform's.
	agentLabels = strings.Fields(`agent_id agent_name channel version base_version version_title version_description is_published
		is_transfer_agent assigned_tags last_modification_timestamp response_engine conversationFlow retellLlmData llmURL voice_id
		signed_url_expiration_ms voicemail_detection_timeout_ms`)
	// platformFields are the work of whatever holds the line and the audio.
	platformFields = strings.Fields(`voice_model fallback_voice_ids voice_temperature voice_emotion volume enable_dynamic_voice_speed
		enable_dynamic_responsiveness enable_backchannel backchannel_frequency backchannel_words ambient_sound ambient_sound_volume
		pronunciation_dictionary normalize_for_speech boosted_keywords vocab_specialization denoising_mode denoising_enhancement_level
		begin_message_delay_ms ring_duration_ms ivr_option`)
	// storageFields are about how Retell stores a call.
	storageFields = strings.Fields(`opt_in_signed_url pii_config`)
)

// An unapplied is a field that changes the conversation on Retell, and what is missing here.
type unapplied struct{ key, missing string }

var (
	unappliedOnAgent = []unapplied{
		{"guardrail_config", "nothing checks what is said against these topics"},
		{"call_screening_option", "the model is not told how to answer a call screener; say so in the global prompt"},
		{"enable_dnc_detection", "a request not to be called again is not recognised; add a global node for it"},
		{"contact_memory_config", "nothing is remembered from one call to the next"},
		{"enable_expressive_mode", "the model is not taught voice tags; describe them in the global prompt"},
	}
	expressiveFields  = []string{"expressive_mode_prompt", "expressive_emotion_tags"}
	unappliedOnEngine = []unapplied{
		{"tool_call_strict_mode", "arguments are checked after the model writes them, not by its provider"},
		{"backup_model", "use --fallback-model"},
		{"s2s_model", "a text model is asked instead"},
	}
)

// warnUnapplied reports each field that changes a call on Retell and not here.
func (c *compiler) warnUnapplied() {
	agent, engine := c.Graph.Agent, c.Graph.Source
	c.warnEach(agent, unappliedOnAgent)
	c.warnEach(engine, unappliedOnEngine)
	if agent == engine {
		return // any other field of an agent is unknown in a flow
	}
	c.warnGroup(agent, platformFields, "the voice platform is not told of")
	c.warnGroup(agent, storageFields, "callflow keeps no audio and picks no personal data out of a call, so it does not apply")
	known := slices.Concat(graph.AgentFields, agentLabels, platformFields, storageFields, expressiveFields, []string{"secrets", "not_secret"})
	for _, field := range unappliedOnAgent {
		known = append(known, field.key)
	}
	c.WarnUnknown(agent, known)
}

func (c *compiler) warnEach(source *document.Node, fields []unapplied) {
	for _, field := range fields {
		if value := source.Get(field.key); isTurnedOn(value) {
			c.Warnf(value.Pos, "not-applied", "%s is not applied: %s", field.key, field.missing)
		}
	}
}

// warnGroup gives one warning for several fields, since most exports have many of them.
func (c *compiler) warnGroup(agent *document.Node, keys []string, what string) {
	given := agent.Only(keys...).Filter(func(field document.Field) bool {
		return isTurnedOn(field.Value) && !slices.Contains(retellDefaults[field.Key], field.Value.String())
	}).Fields
	var names []string
	for _, field := range given {
		names = append(names, field.Key)
	}
	if len(given) > 0 {
		c.Warnf(given[0].Pos, "platform-setting", "%s %s", what, strings.Join(names, ", "))
	}
}

// retellDefaults are values that Retell's editor writes although nobody chose them.
var retellDefaults = map[string][]string{
	"volume": {"1"}, "voice_temperature": {"1"},
	"pii_config": {`{"mode":"post_call","categories":[]}`, `{"categories":[],"mode":"post_call"}`},
}

func isTurnedOn(value *document.Node) bool {
	return value != nil && value.Kind != document.Null && !slices.Contains([]string{"", "false", "0", "[]", "{}"}, value.String())
}
