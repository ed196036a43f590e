package template

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/spoken"
)

// The names of the filters.
const (
	Date    = "date"
	Default = "default"
	Digits  = "digits"
	List    = "list"
	Money   = "money"
	Spell   = "spell"
	Time    = "time"
)

// FilterNames has them all.
var FilterNames = []string{Date, Default, Digits, List, Money, Spell, Time}

// A Locale is the language and the zone in which filters say things.
type Locale = spoken.Locale

// A Filter changes how a value is said: money: EUR.
type Filter struct{ Name, Argument string }

// parseFilter takes Liquid's name: argument, and Jinja's name(argument).
func parseFilter(text string) Filter {
	text = strings.TrimSpace(text)
	end := strings.IndexAny(text, ":(")
	if end < 0 {
		return Filter{Name: text}
	}
	argument := text[end+1:]
	if text[end] == '(' {
		argument = strings.TrimSuffix(argument, ")")
	}
	return Filter{strings.TrimSpace(text[:end]), unquoted(strings.TrimSpace(argument))}
}

func unquoted(text string) string {
	for _, quote := range []string{`"`, "'"} {
		if len(text) > 1 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return text[1 : len(text)-1]
		}
	}
	return text
}

// HasDefault reports whether the reference has a value although its variable is unset.
func (r Reference) HasDefault() bool {
	return slices.ContainsFunc(r.Filters, func(filter Filter) bool { return filter.Name == Default })
}

// Filter passes a value through the reference's filters.
func (r Reference) Filter(value string, set bool, in Locale) (string, bool) {
	for _, filter := range r.Filters {
		switch {
		case filter.Name == Default && (value == "" || value == "[]"):
			value, set = filter.Argument, true
		case set && filter.Name == List:
			value = spoken.List(document.ItemsIn(value), filter.Argument == "or", in)
		case set:
			value = filter.sayEach(value, in)
		}
	}
	return value, set
}

// sayEach filters a list item by item.
func (f Filter) sayEach(value string, in Locale) string {
	list := document.ListIn(value)
	if list == nil {
		return f.say(value, in)
	}
	return list.Transform(func(item *document.Node) *document.Node {
		if said := f.say(item.Text, in); said != item.Text {
			return document.Text(said)
		}
		return item
	}).String()
}

// say leaves a value as it stands if the filter cannot read it, or is unknown.
func (f Filter) say(value string, in Locale) string {
	said := value
	var err error
	switch f.Name {
	case Digits:
		said = spoken.Digits(value)
	case Spell:
		said = spoken.Spell(value)
	case Money:
		said, err = spoken.Money(value, strings.ToUpper(f.Argument), in)
	case Date:
		said, err = spoken.Date(value, in)
	case Time:
		said, err = spoken.Time(value, in)
	}
	if err != nil {
		return value
	}
	return said
}
