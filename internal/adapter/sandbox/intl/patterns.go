package intl

import (
	"slices"
	"strconv"
	"strings"
)

// datePatterns has a pattern, such as "{month:long:3} {day:numeric}", for every combination of options in one locale.
type datePatterns struct {
	HourCycle string
	Styles    map[string]string
	Dates     map[string]struct {
		// Alone is for a date with no time. Otherwise Before is followed by a pattern of TimeTables[Times].
		Alone, Before string
		Times         int
	}
	// TimeKeys says which options each pattern of a time table is for.
	TimeKeys   []string
	TimeTables [][]string
	// Names are lists of months, weekdays and halves of the day.
	Names [][]string
}

// A field is one piece of a pattern: a literal's text, a number, or one of some names.
type field struct {
	kind, width, text string
	names             []string
}

// find wants options that are checked, with hourCycle set if and only if there is an hour.
func (p *datePatterns) find(options Options) []field {
	if options.has("dateStyle", "timeStyle") {
		return p.parse(p.Styles[options.key("dateStyle", "timeStyle", "hourCycle")])
	}
	date := p.Dates[options.key("weekday", "year", "month", "day")]
	index := slices.Index(p.TimeKeys, options.key("hour", "minute", "second", "hourCycle", "timeZoneName"))
	if index < 0 {
		return p.parse(date.Alone)
	}
	return p.parse(date.Before + p.TimeTables[date.Times][index])
}

func (p *datePatterns) parse(pattern string) []field {
	var fields []field
	for pattern != "" {
		literal, rest, found := strings.Cut(pattern, "{")
		if literal != "" {
			fields = append(fields, field{kind: "literal", text: literal})
		}
		token, rest, _ := strings.Cut(rest, "}")
		if found {
			fields = append(fields, p.parseField(token))
		}
		pattern = rest
	}
	return fields
}

func (p *datePatterns) parseField(token string) field {
	kind, rest, _ := strings.Cut(token, ":")
	width, list, _ := strings.Cut(rest, ":")
	parsed := field{kind: kind, width: width}
	if index, err := strconv.Atoi(list); err == nil {
		parsed.names = p.Names[index]
	}
	return parsed
}
