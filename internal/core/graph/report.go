package graph

import (
	"time"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/template"
)

// ReportFields are the fields of an agent about what comes before and after a conversation.
var ReportFields = []string{
	"webhook_url", "webhook_events", "webhook_timeout_ms",
	"post_call_analysis_data", "post_call_analysis_model", "analysis_summary_prompt", "analysis_successful_prompt", "analysis_user_sentiment_prompt",
	"data_storage_setting", "data_storage_retention_days", "opt_out_sensitive_data_storage",
	"pre_session_tools", "post_session_tools",
}

// The events of a webhook.
const (
	CallStarted  = "call_started"
	CallEnded    = "call_ended"
	CallAnalyzed = "call_analyzed"
)

// The values of data_storage_setting.
const (
	StoreEverything = "everything"
	StoreWithoutPII = "everything_except_pii"
	StoreBasics     = "basic_attributes_only"
)

// The values that every analysis has.
const (
	CallSummary    = "call_summary"
	CallSuccessful = "call_successful"
	UserSentiment  = "user_sentiment"
)

// A Report says what is done round an agent's calls.
type Report struct {
	// WebhookURL is nil if there is none.
	WebhookURL     *template.Template
	WebhookEvents  []string
	WebhookTimeout time.Duration
	Analysis       Analysis
	Storage        string
	// Retention is zero where the agent sets none.
	Retention time.Duration
	// Before and After hold the session tools in waves. A wave waits for the ones before it.
	Before, After [][]SessionTool
}

// An Analysis is what a model reads out of a call that is over.
type Analysis struct {
	// Asked says that the agent has settings for it.
	Asked           bool
	Model           string
	Presets, Custom []Variable
}

// A SessionTool runs before or after the conversation, if its Gate is nil or holds.
type SessionTool struct {
	*Tool
	Gate *condition.Condition
}

// SessionTools returns those that run before and after the conversation.
func (g *Graph) SessionTools() []*Tool {
	return append(ToolsIn(g.Report.Before), ToolsIn(g.Report.After)...)
}

// ToolsIn returns the tools of all waves.
func ToolsIn(waves [][]SessionTool) (tools []*Tool) {
	for _, wave := range waves {
		for _, each := range wave {
			tools = append(tools, each.Tool)
		}
	}
	return tools
}

// ToolOf returns the tool of a call. A session tool's call has no node.
func (g *Graph) ToolOf(node, name string) *Tool {
	if owner := g.ByID[node]; owner != nil {
		return owner.Tool(name)
	}
	return (&Node{Tools: g.SessionTools()}).Tool(name)
}
