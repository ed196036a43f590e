package flow

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// modelChoice returns the model that a flow or node names. As on Retell, model_config beats the older model_choice.
func (c *compiler) modelChoice(source *document.Node, inherited string) string {
	key := "model_config"
	if !isTurnedOn(source.Get(key)) {
		key = "model_choice"
	}
	if named := source.Get(key); named != nil && named.Kind == document.String {
		return named.Text
	}
	choice := c.Map(source, key)
	if kind := choice.Get("type"); kind.String() == "s2s" {
		c.Warnf(kind.Pos, "not-applied", "a speech-to-speech model is not applied: a text model is asked instead")
	}
	c.warnEach(choice, []unapplied{{"backup", "use --fallback-model"}})
	return cmp.Or(c.Text(choice, "model"), c.Text(choice.Get("primary"), "model"), inherited)
}

// temperature returns the one that a flow or node gives, or nil.
func (c *compiler) temperature(source *document.Node) *float64 {
	return cmp.Or(c.Float(source.Get("model_config"), "temperature"), c.Float(source, "model_temperature"))
}

// defaultTemperature is Retell's for its files, also once they are converted, and else the server's.
func (c *compiler) defaultTemperature() *float64 {
	g := c.Graph
	isJSON := strings.EqualFold(filepath.Ext(g.File), ".json")
	if isJSON || g.Agent != g.Source || g.Source.HasAny("model_choice", "model_config", "model", "conversation_flow_id", "llm_id") {
		return new(0.0)
	}
	return nil
}
