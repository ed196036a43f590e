package intl

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

// A dateFormat is an Intl.DateTimeFormat.
type dateFormat struct {
	tag, locale string
	options     Options
	zone        *time.Location
	fields      []field
}

func newDateFormat(method, tag string, given Options) (*dateFormat, error) {
	locale, err := localeOf(tag, "dates")
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(dateVocabulary.check(given), checkZoneSpelling(given)); err != nil {
		return nil, err
	}
	zone := time.UTC
	if given.has("timeZone") {
		zone, err = findZone(given["timeZone"])
		if err != nil {
			return nil, err
		}
	}
	options, err := withDefaults(method, given)
	if err != nil {
		return nil, err
	}
	patterns, err := load[datePatterns](locale + ".dates")
	if err != nil {
		return nil, err
	}
	options["hourCycle"] = hourCycle(options, patterns.HourCycle)
	return &dateFormat{tag: canonicalTag(tag), locale: locale, options: options, zone: zone, fields: patterns.find(options)}, nil
}

// parts takes Unix milliseconds.
func (f *dateFormat) parts(value string) ([]Part, error) {
	milliseconds, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		return nil, rangeError("Invalid time value")
	}
	at := time.UnixMilli(milliseconds).In(f.zone)
	if at.Year() < 1 || at.Year() > 9999 {
		return nil, rangeError("the year %d is not supported; use one from 1 to 9999, or toISOString", at.Year())
	}
	parts := make([]Part, len(f.fields))
	for i, field := range f.fields {
		text, err := f.show(field, at)
		if err != nil {
			return nil, err
		}
		parts[i] = Part{Type: field.kind, Value: text}
	}
	return parts, nil
}

func (f *dateFormat) show(field field, at time.Time) (string, error) {
	switch {
	case field.kind == "literal":
		return field.text, nil
	case field.kind == "timeZoneName":
		return zoneName(f.locale, field.width, at)
	case field.kind == "weekday":
		return field.names[at.Weekday()], nil
	case field.kind == "dayPeriod":
		return field.names[at.Hour()/12], nil
	case field.names != nil:
		return field.names[at.Month()-1], nil
	case field.width == "2-digit":
		return fmt.Sprintf("%02d", f.number(field.kind, at)%100), nil
	}
	return strconv.Itoa(f.number(field.kind, at)), nil
}

func (f *dateFormat) number(kind string, at time.Time) int {
	switch kind {
	case "year":
		return at.Year()
	case "month":
		return int(at.Month())
	case "day":
		return at.Day()
	case "minute":
		return at.Minute()
	case "second":
		return at.Second()
	}
	switch f.options["hourCycle"] {
	case "h11":
		return at.Hour() % 12
	case "h12":
		return cmp.Or(at.Hour()%12, 12)
	case "h24":
		return cmp.Or(at.Hour(), 24)
	}
	return at.Hour()
}

func (f *dateFormat) resolved() resolvedOptions {
	resolved := resolvedOptions{{"locale", f.tag}, {"calendar", "gregory"}, {"numberingSystem", "latn"}, {"timeZone", zoneID(f.zone)}}
	if cycle := f.options["hourCycle"]; cycle != "" {
		resolved = append(resolved, option{"hourCycle", cycle}, option{"hour12", cycle == "h11" || cycle == "h12"})
	}
	widths := f.options
	if !f.options.has("dateStyle", "timeStyle") {
		widths = f.widths()
	}
	for _, name := range []string{"weekday", "year", "month", "day", "hour", "minute", "second", "timeZoneName", "dateStyle", "timeStyle"} {
		if widths.has(name) {
			resolved = append(resolved, option{name, widths[name]})
		}
	}
	return resolved
}

// widths are those of the pattern, which may differ from those that were asked for.
func (f *dateFormat) widths() Options {
	widths := Options{}
	for _, field := range f.fields {
		widths[field.kind] = field.width
	}
	return widths
}
