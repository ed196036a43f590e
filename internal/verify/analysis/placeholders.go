package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/core/spoken"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/core/variables"
)

// checkFilters reports those that will not say what their author expects.
func (c *checker) checkFilters() {
	for _, read := range c.reads {
		if read.Name == read.Placeholder || c.declared(read.Placeholder) {
			continue
		}
		for _, filter := range template.ParseReference(read.Placeholder).Filters {
			if !slices.Contains(template.FilterNames, filter.Name) {
				hint := "; the filters are " + strings.Join(template.FilterNames, ", ")
				if near := spell.Hint(filter.Name, template.FilterNames); near != "" {
					hint = near
				}
				c.warn(read.Node, placeOf(read), codeUnknownFilter, "unknown filter %q, so {{%s}} gives the value as it stands%s", filter.Name, read.Placeholder, hint)
			} else if fault := c.faultOf(filter); fault != "" {
				c.warn(read.Node, placeOf(read), codeBadFilter, "in {{%s}}, %s", read.Placeholder, fault)
			}
		}
	}
}

func (c *checker) faultOf(filter template.Filter) string {
	language := c.graph.Declared.Language
	_, hasCurrency := spoken.CurrencyOf(language)
	switch name, argument := filter.Name, filter.Argument; {
	case name == template.Default:
		return ""
	case name == template.Money && argument != "" && !spoken.IsCurrency(argument):
		return fmt.Sprintf("%q is not the code of a currency, such as EUR", argument)
	case name == template.Money && argument == "" && !hasCurrency:
		return fmt.Sprintf("the language %s names no country; give the currency, as in money: EUR", language)
	case name == template.List && argument != "" && argument != "and" && argument != "or":
		return fmt.Sprintf(`list takes "and" or "or", in any language, and not %q`, argument)
	case name != template.Money && name != template.List && argument != "":
		return fmt.Sprintf("%s takes no argument, so %q is ignored", name, argument)
	case name != template.Digits && name != template.Spell && !spoken.Knows(name, language):
		return fmt.Sprintf("%s has no words for the language %s, and gives only figures and commas", name, language)
	default:
		return ""
	}
}

// checkSecrets reports a secret where the caller or the model would get only its mask, and the secret names that nothing has.
func (c *checker) checkSecrets() {
	secrets := c.secrets()
	c.inheritSecrets(secrets)
	for _, read := range c.reads {
		if read.Use != usage.Spoken && read.Use != usage.Prompted || !secrets.Secret(read.Placeholder) {
			continue
		}
		name := template.ParseReference(read.Placeholder).Name
		remedy := fmt.Sprintf("if it is none, list it under not_secret, as in not_secret: [%s]", name)
		if slices.Contains(c.graph.Declared.SecretNames, name) || slices.Contains(c.graph.Declared.SecretNames, read.Name) {
			remedy = "take it out, or have a tool return a part that may be said"
		}
		c.warn(read.Node, placeOf(read), codeMaskedSecret, "%q %s as %s, since it counts as a secret; %s", name, consequences[read.Use], variables.Mask, remedy)
	}
	c.checkSecretNames()
}

// inheritSecrets marks what set copies from a secret, as a call does.
func (c *checker) inheritSecrets(secrets *variables.Vars) {
	nodes := slices.SortedFunc(slices.Values(c.graph.Nodes), func(a, b *graph.Node) int { return a.Rank - b.Rank })
	for _, node := range nodes {
		for _, assignment := range node.Assignments {
			isTest := assignment.Expression != nil && assignment.Expression.IsTest()
			if !isTest && slices.ContainsFunc(usage.PlaceholdersOf(assignment), secrets.Secret) {
				secrets.Inherit(assignment.Name)
			}
		}
	}
}

// checkSecretNames looks for a slip of the pen, which would leave the real secret in the clear.
func (c *checker) checkSecretNames() {
	used := maps.Clone(usage.KnownIn(c.graph, c.reads))
	for _, read := range c.reads {
		used[read.Name] = true
	}
	names := slices.Sorted(maps.Keys(used))
	for _, key := range []string{"secrets", "not_secret"} {
		for _, entry := range slices.Concat(oneOrMore(c.graph.Source.Get(key)), oneOrMore(c.graph.Agent.Get(key))) {
			name := template.ParseReference(entry.Text).Root
			if hint := spell.Hint(name, names); !used[name] && !used[entry.Text] && !c.declared(name) && hint != "" {
				c.warn(nil, entry.Pos, codeMisspelt, "%s names %q, which the flow neither reads nor sets%s", key, entry.Text, hint)
			}
		}
	}
}
