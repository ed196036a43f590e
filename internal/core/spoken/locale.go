// Package spoken writes values as people say them, for speech engines and for chat.
// It does no I/O and reads no clock. Its errors never quote a value, which may be private.
package spoken

import (
	"time"

	"golang.org/x/text/language"
)

// Locale is the language and the zone that an agent speaks in.
type Locale struct {
	// Language is a BCP 47 tag. "" and Retell's "multi" mean en-US.
	Language string
	// Zone is where instants are told. Nil means UTC.
	Zone *time.Location
}

// maxLength bounds a tag, an amount or a date, so that no parser sees a huge input.
const maxLength = 80

// Knows reports whether the filter "money", "date", "time" or "list" has words for
// a language. Where it has none, its output belongs to no language.
func Knows(filter, language string) bool {
	tag := tagOf(language)
	known := false
	switch filter {
	case "money":
		known = knowsMoney(tag)
	case "date":
		_, known = nearest(dateStyles, tag)
	case "time":
		_, known = nearest(clockStyles, tag)
	case "list":
		_, known = nearest(listStyles, tag)
	}
	return known
}

// tagOf gives a tag's language, script and region alone, or language.Und if it is no tag.
func tagOf(name string) language.Tag {
	if name == "" || name == "multi" {
		return language.AmericanEnglish
	}
	if len(name) > maxLength {
		return language.Und
	}
	parsed, err := language.Parse(name)
	if err != nil {
		return language.Und
	}
	base, script, region := parsed.Raw()
	if base.String() == "nb" {
		base = language.MustParseBase("no")
	}
	tag, err := language.Compose(base, script, region)
	if err != nil {
		return language.Und
	}
	return tag
}

// nearest follows CLDR's inheritance: es-MX finds es-419, and hi-Latn does not find hi.
func nearest[Style any](styles map[string]Style, tag language.Tag) (Style, bool) {
	for ; !tag.IsRoot(); tag = tag.Parent() {
		if style, ok := styles[tag.String()]; ok {
			return style, true
		}
	}
	var none Style
	return none, false
}

func (l Locale) zone() *time.Location {
	if l.Zone == nil {
		return time.UTC
	}
	return l.Zone
}
