package search

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/nodes"
)

// This file makes the samples of variables that hold JSON, or that filters read.

// longestSampleList bounds the lists that are made for a test of len.
const longestSampleList = 50

var filterSamples = map[string]string{template.Digits: "0427", template.Money: "42.5", template.Date: "2026-01-06", template.Time: "14:30"}

// studyRead gives a variable a sample in which a placeholder finds something to say.
func (vs *variableSet) studyRead(read usage.Read) {
	if read.Name == read.Placeholder {
		return
	}
	reference := template.ParseReference(read.Placeholder)
	text, suited := sampleFor(reference.Name), false
	for _, filter := range slices.Backward(reference.Filters) {
		if sample := filterSamples[filter.Name]; sample != "" {
			text, suited = sample, true
		}
	}
	c := &vs.named(read.Name).clues
	isList := slices.ContainsFunc(reference.Filters, func(filter template.Filter) bool { return filter.Name == template.List })
	switch hasPath := read.Name != reference.Name; {
	case hasPath && (suited || reference.Path.Find(c.json) == nil):
		c.json = withValue(c.json, reference.Path, text)
	case hasPath:
	case isList && (suited || c.json == nil):
		c.json = document.ListOf(scalar(text))
	case suited:
		c.suggest(text)
	}
}

// studyListOutput is for a variable that a path always gives a list.
func (c *clues) studyListOutput(name string) {
	if c.json == nil {
		c.json = document.ListOf(document.Text(sampleFor(name)))
	}
	c.guesses = append(c.guesses, "[]")
}

// studyChoices has a list's sample hold the values that matter to the variable which is chosen from it.
func (vs *variableSet) studyChoices(wanted graph.Variable) {
	placeholders := wanted.ChoicesFrom.Names()
	if len(placeholders) != 1 {
		return
	}
	reference := template.ParseReference(placeholders[0])
	chosen, list := vs.named(wanted.Name), vs.behind(placeholders)[0]
	for _, text := range list.clues.pinned {
		if fixed, found := reference.Pick(sampleScope{list.name: {text: text, set: true}}.Lookup); found {
			chosen.clues.typed("enum", document.ItemsIn(fixed), nil)
		}
	}
	sampled, _ := reference.Pick(sampleScope{list.name: {text: list.clues.json.String(), set: true}}.Lookup)
	items := document.ItemsIn(sampled)
	if chosen.clues.json != nil && chosen.clues.sample == "" {
		chosen.clues.sample = chosen.clues.json.String()
	}
	if chosen.clues.sample == "" && len(items) > 0 {
		chosen.clues.sample = items[0]
	}
	chosen.clues.suggest(sampleFor(chosen.name))
	items = slices.Concat([]string{chosen.clues.sample}, chosen.clues.pinned, each(chosen.clues.numbers, spelt))
	all := document.ListOf()
	for i, item := range items {
		if item != "" && !slices.Contains(items[:i], item) {
			all.Items = append(all.Items, scalar(item))
		}
	}
	if list.name == reference.Name {
		list.clues.json = all
	} else {
		list.clues.json = withItems(list.clues.json, reference.Path, all.Items)
	}
}

// guessInJSON adds values that may turn a test on a list, or on a path, either way.
func (vs *variableSet) guessInJSON(test *condition.Term) {
	var constants []string
	test.Walk(func(part *condition.Term) {
		if (part.Op == condition.Text || part.Op == condition.Number || part.Op == condition.Truth) && !strings.Contains(part.Text, "{{") {
			constants = append(constants, part.Text)
		}
		if number := decimal(part.Text); number != nil {
			constants = append(constants, each(around(number), spelt)...)
		}
		if part.Op == condition.In {
			vs.guessMembers(part.Args[0], vs.behind([]string{part.Args[1].Text})[0])
		}
	})
	for _, placeholder := range usage.NamesIn(test) {
		reference, v := template.ParseReference(placeholder), vs.behind([]string{placeholder})[0]
		if v.name == reference.Name {
			continue
		}
		for _, text := range append(constants, "true") {
			v.clues.guesses = append(v.clues.guesses, withValue(v.clues.json, reference.Path, text).String())
		}
	}
}

func (vs *variableSet) guessMembers(item *condition.Term, list *variable) {
	text := item.Text
	if item.Op == condition.Variable {
		text = sampleFor(item.Text)
		for _, fixed := range list.clues.pinned {
			sought := &vs.behind([]string{item.Text})[0].clues
			sought.guesses = append(sought.guesses, document.ItemsIn(fixed)...)
		}
	}
	list.clues.guesses = append(list.clues.guesses, document.ListOf(scalar(text)).String(), "[]")
}

// ofLength returns a value of which len gives a number: a list, if the variable is known to hold one.
func (c *clues) ofLength(length int) string {
	if c.json == nil || c.json.Kind != document.List || len(c.json.Items) == 0 || length > longestSampleList {
		return strings.Repeat("1234567890", length/10+1)[:length]
	}
	return document.ListOf(slices.Repeat(c.json.Items[:1], length)...).String()
}

// pinDefault is needed early for a counter's start, and for a list that is looked into.
func (vs *variableSet) pinDefault(v *variable) {
	if fallback, has := vs.defaults[v.name]; has && (v.computedBy != nil || document.ListIn(fallback) != nil) {
		v.clues.pin(fallback)
	}
}

// studyPart gives the part of a variable that an argument sends a sample which the tool takes.
func (vs *variableSet) studyPart(placeholder string, tool *graph.Tool, argument string) {
	reference, v := template.ParseReference(placeholder), vs.behind([]string{placeholder})[0]
	var part clues
	if tool.Kind() == nodes.ToolTransfer && argument == "number" {
		part.suggest(samplePhone)
	} else if tool.Parameters != nil {
		part.schema(tool.Parameters.Root.Get("properties").Get(argument))
	}
	if part.sample != "" && v.name != reference.Name {
		v.clues.json = withValue(v.clues.json, reference.Path, part.sample)
	}
}
