package flow

import (
	"cmp"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/template"
)

const (
	maxAnalysisFields = 200
	maxSessionTools   = 100
	maxRetentionDays  = 730
)

var sentEvents = []string{graph.CallStarted, graph.CallEnded, graph.CallAnalyzed}

// presets are the values of every analysis, each with the agent's older field for its prompt.
var presets = []struct {
	graph.Variable
	promptKey string
}{
	{graph.Variable{Name: graph.CallSummary, Type: "string", Description: template.New(
		"What the caller wanted, what was done and how it ended, in one to three sentences.")}, "analysis_summary_prompt"},
	{graph.Variable{Name: graph.UserSentiment, Type: "enum", Choices: []string{"Positive", "Neutral", "Negative", "Unknown"}, Description: template.New(
		"How the caller felt, going by their words.")}, "analysis_user_sentiment_prompt"},
	{graph.Variable{Name: graph.CallSuccessful, Type: "boolean", Description: template.New(
		"Whether the agent finished its task, and the call came to a proper end.")}, "analysis_successful_prompt"},
}

// report reads what is done round a call. A fault there stops no conversation, so it is only a warning.
func (c *compiler) report() {
	aside := &compiler{Loader: loader.New(c.Graph)}
	aside.Scope = &loader.Scope{Servers: c.Graph.Servers}
	agent, report := c.Graph.Agent, &c.Graph.Report
	aside.webhook(agent, report)
	aside.storage(agent, report)
	report.Analysis = aside.analysis(agent)
	report.Before = aside.sessionTools(agent, "pre_session_tools")
	report.After = aside.sessionTools(agent, "post_session_tools")
	aside.ReportStrays()
	for _, problem := range aside.Problems() {
		c.Warnf(document.Pos{Line: problem.Line, Column: problem.Column}, problem.Code, "%s", problem.Message)
	}
}

func (c *compiler) webhook(agent *document.Node, report *graph.Report) {
	report.WebhookURL = c.Template(agent, "webhook_url")
	report.WebhookTimeout = c.Duration(agent, "webhook_timeout_ms", 10*time.Second, time.Millisecond, time.Minute)
	report.WebhookEvents = sentEvents
	if agent.Get("webhook_events") == nil {
		return
	}
	report.WebhookEvents = c.Texts(agent, "webhook_events")
	for _, event := range c.List(agent, "webhook_events") {
		if !slices.Contains(sentEvents, event.Text) {
			c.Warnf(event.Pos, "not-applied", "the webhook event %q is not sent%s", event.Text, c.Hint(event.Text, sentEvents))
		}
	}
}

func (c *compiler) storage(agent *document.Node, report *graph.Report) {
	const key = "data_storage_setting"
	report.Retention = time.Duration(c.Int(agent, "data_storage_retention_days", 0, 1, maxRetentionDays)) * 24 * time.Hour
	report.Storage = c.OneOf(agent, key, graph.StoreEverything, graph.StoreWithoutPII, graph.StoreBasics)
	switch {
	case report.Storage == graph.StoreWithoutPII:
		c.Warnf(agent.Get(key).Pos, "not-applied", "personal data is not picked out of a call, so under %s only its basic attributes are kept", report.Storage)
	case report.Storage != "":
	case agent.Get(key).String() != "" || c.Bool(agent, "opt_out_sensitive_data_storage", false):
		report.Storage = graph.StoreBasics // a misspelt wish for privacy must not keep everything
	default:
		report.Storage = graph.StoreEverything
	}
}

func (c *compiler) analysis(agent *document.Node) graph.Analysis {
	const key = "post_call_analysis_data"
	analysis := graph.Analysis{Asked: agent.Get(key) != nil, Model: c.Text(agent, "post_call_analysis_model")}
	for _, preset := range presets {
		prompt := c.Template(agent, preset.promptKey)
		preset.Description = cmp.Or(prompt, preset.Description)
		preset.Required = true
		analysis.Presets = append(analysis.Presets, preset.Variable)
		analysis.Asked = analysis.Asked || prompt != nil
	}
	for _, source := range loader.Bounded(c.Loader, c.Maps(agent, key), maxAnalysisFields, agent, key) {
		if source.Get("type").String() == "system-presets" {
			c.changePreset(source, analysis.Presets)
		} else if field := behaviour.LoadVariable(c.Loader, source); field.Name != "" {
			analysis.Custom = append(analysis.Custom, field)
		}
	}
	return analysis
}

func (c *compiler) changePreset(source *document.Node, presets []graph.Variable) {
	name := c.OneOf(source, "name", graph.CallSummary, graph.CallSuccessful, graph.UserSentiment)
	for i, preset := range presets {
		if preset.Name != name {
			continue
		}
		description := cmp.Or(c.Text(source, "description"), preset.Description.Source())
		if only := c.Text(source, "conditional_prompt"); only != "" {
			description += "\nGive it only if: " + only
		}
		presets[i].Description = template.New(description)
		presets[i].Required = c.Bool(source, "required", source.Get("conditional_prompt") == nil)
	}
}

// sessionTools sorts tools into waves by their depends_on.
func (c *compiler) sessionTools(agent *document.Node, key string) (waves [][]graph.SessionTool) {
	waiting := loader.Bounded(c.Loader, c.Maps(agent, key), maxSessionTools, agent, key)
	done := map[string]bool{}
	blocked := func(source *document.Node) bool {
		return slices.ContainsFunc(c.Texts(source, "depends_on"), func(name string) bool { return !done[name] })
	}
	for {
		ready := slices.DeleteFunc(slices.Clone(waiting), blocked)
		if len(ready) == 0 {
			break
		}
		waiting = slices.DeleteFunc(waiting, func(source *document.Node) bool { return !blocked(source) })
		var wave []graph.SessionTool
		for _, source := range ready {
			tool := c.sessionTool(source, key)
			done[tool.Name] = true
			wave = append(wave, tool)
		}
		waves = append(waves, wave)
	}
	for _, source := range waiting {
		c.Warnf(source.Get("depends_on").Pos, "unknown-tool", "%s never runs: it depends on itself, or on a tool that is not under %s", c.Text(source, "name"), key)
	}
	return waves
}

func (c *compiler) sessionTool(source *document.Node, owner string) graph.SessionTool {
	faults := c.Errors()
	each := graph.SessionTool{Tool: behaviour.LoadTool(c.Loader, source.Without("depends_on", "condition"), owner)}
	if gate := c.Map(source, "condition"); gate != nil {
		each.Gate = c.equations(gate)
	}
	if c.Errors() > faults {
		each.Missing = "the tool's definition has errors, which `callflow check` lists"
	}
	return each
}
