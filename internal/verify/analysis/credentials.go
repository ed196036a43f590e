package analysis

import (
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
)

var (
	scheme = regexp.MustCompile(`(?i)^\s*(bearer|basic|token)(\s+|$)`)
	// placeholder matches what people write where a credential is to go.
	placeholder = regexp.MustCompile(`(?i)^(|true|false|none|null|<.*>|__.*__|\[.*\]|\$\{.*\}|\$[A-Z_]+|[x*.…_-]+)$|your[_ -]|redacted|placeholder|replace[_ -]|change[_ -]?me|xxxx`)
)

func isCredential(text string) bool {
	return !placeholder.MatchString(strings.TrimSpace(scheme.ReplaceAllString(text, "")))
}

func (c *checker) secrets() *variables.Vars {
	vars := &variables.Vars{}
	vars.Bind(&c.graph.Declared, nil)
	return vars
}

func (c *checker) redact(text string) string { return c.secrets().Redact(text) }

// checkCredentials reports the secrets that the file itself holds, without quoting them.
func (c *checker) checkCredentials() {
	if defaults := c.graph.Source.Get("default_dynamic_variables"); defaults != nil {
		for _, field := range defaults.Fields {
			if c.secrets().Secret(field.Key) && isCredential(field.Value.String()) {
				c.warn(nil, field.Value.Pos, CodeCredential, "the default of %q puts a credential in the file; remove it, and have the host supply the variable", field.Key)
			}
		}
	}
	literals := slices.DeleteFunc(slices.Clone(c.graph.Declared.Credentials), func(text string) bool { return !isCredential(text) })
	if len(literals) == 0 {
		return
	}
	for _, node := range c.graph.Nodes {
		for _, tool := range node.AllTools() {
			if node.File != c.graph.File {
				c.findCredentials(node, tool.Source, literals)
			}
		}
	}
	c.findCredentials(nil, c.graph.Source, literals)
}

func (c *checker) findCredentials(node *graph.Node, in *document.Node, literals []string) {
	if in == nil {
		return
	}
	for _, item := range in.Items {
		c.findCredentials(node, item, literals)
	}
	for _, field := range in.Fields {
		holds := slices.ContainsFunc(literals, func(literal string) bool {
			inURL := field.Key == "url" && (strings.Contains(field.Value.Text, "="+literal) || strings.Contains(field.Value.Text, ":"+literal+"@"))
			return inURL || field.Value.Text == literal && variables.Authenticates(field.Key)
		})
		if holds {
			c.warn(node, field.Value.Pos, CodeCredential, "%s holds a literal credential; write a variable such as {{api_token}} there, and have the host supply it", field.Key)
		}
		if field.Key != "default_dynamic_variables" {
			c.findCredentials(node, field.Value, literals)
		}
	}
}
