package flow

import (
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/loader"
)

const maxSecretNames = 1000

// secrets reads the names for which the guess by name is wrong.
func (c *compiler) secrets() {
	declared := &c.Graph.Declared
	for _, name := range c.names("secrets") {
		c.MarkSecret(loader.VariableName(name.Text))
	}
	for _, name := range c.names("not_secret") {
		declared.NotSecret = append(declared.NotSecret, loader.VariableName(name.Text))
	}
}

// warnStillSecret is for when all that marks a secret has been read.
func (c *compiler) warnStillSecret() {
	for _, name := range c.Graph.Declared.NotSecret {
		if c.Graph.Declared.Secret(name) {
			c.Warnf(c.secretsHolder("not_secret").Get("not_secret").Pos, "ignored", "%s stays secret: it is under secrets, is collected as one, or authenticates a request", name)
		}
	}
}

// secretsHolder returns the flow, or the export round it if the key stands there.
func (c *compiler) secretsHolder(key string) *document.Node {
	if c.Graph.Source.HasAny(key) {
		return c.Graph.Source
	}
	return c.Graph.Agent
}

// names reads one name or a list of them.
func (c *compiler) names(key string) (names []*document.Node) {
	in := c.secretsHolder(key)
	listed := []*document.Node{in.Get(key)}
	if value := in.Get(key); value == nil || value.Kind == document.List {
		listed = loader.Bounded(c.Loader, c.List(in, key), maxSecretNames, in, key)
	}
	for _, name := range listed {
		if c.Expect(name, document.String, "a name under "+key) {
			names = append(names, name)
		}
	}
	return names
}
