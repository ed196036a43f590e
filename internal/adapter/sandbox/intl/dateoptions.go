package intl

import (
	"maps"
	"slices"
	"strings"
)

var (
	digitWidths = []string{"numeric", "2-digit"}
	wordWidths  = []string{"long", "short", "narrow"}
	styles      = []string{"full", "long", "medium", "short"}

	dateFields = []string{"weekday", "year", "month", "day"}
	timeFields = []string{"hour", "minute", "second"}
)

var dateVocabulary = vocabulary{
	choices: map[string][]string{
		"timeZone": nil, "timeZoneName": {"short", "long", "shortOffset", "longOffset"},
		"weekday": wordWidths, "year": digitWidths, "month": slices.Concat(digitWidths, wordWidths), "day": digitWidths,
		"hour": digitWidths, "minute": digitWidths, "second": digitWidths,
		"hour12": nil, "hourCycle": {"h11", "h12", "h23", "h24"},
		"dateStyle": styles, "timeStyle": styles,
		"calendar": {"gregory"}, "numberingSystem": {"latn"},
		"localeMatcher": {"best fit", "lookup"}, "formatMatcher": {"best fit"},
	},
	unsupported: []string{"era", "dayPeriod", "fractionalSecondDigits"},
}

// checkZoneSpelling is stricter than a browser, which ignores "timezone" and gives the hour of another zone.
func checkZoneSpelling(options Options) error {
	for _, name := range zoneMisspellings {
		if options.has(name) && !options.has("timeZone") && !strings.EqualFold(options[name], "UTC") {
			return rangeError("the option %s would be ignored; write timeZone", name)
		}
	}
	return nil
}

var zoneMisspellings = []string{"timezone", "time_zone", "TimeZone", "Timezone"}

// withDefaults adds the fields that a method of Date shows when the options name none.
func withDefaults(method string, given Options) (Options, error) {
	options := Options{}
	maps.Copy(options, given)
	hasDate, hasTime := options.has(dateFields...), options.has(timeFields...)
	if options.has("dateStyle", "timeStyle") {
		switch {
		case hasDate || hasTime || options.has("timeZoneName"):
			return nil, typeError("dateStyle and timeStyle cannot be used with weekday, year, month, day, hour, minute, second or timeZoneName")
		case method == "toLocaleDateString" && options.has("timeStyle"):
			return nil, typeError("toLocaleDateString takes no timeStyle; use toLocaleString")
		case method == "toLocaleTimeString" && options.has("dateStyle"):
			return nil, typeError("toLocaleTimeString takes no dateStyle; use toLocaleString")
		}
		return options, nil
	}
	var defaults []string
	switch {
	case method == "toLocaleTimeString" && !hasTime:
		defaults = timeFields
	case method == "toLocaleString" && !hasDate && !hasTime:
		defaults = slices.Concat(dateFields[1:], timeFields)
	case method == "toLocaleDateString" && !hasDate, !hasDate && !hasTime:
		defaults = dateFields[1:]
	}
	for _, name := range defaults {
		options[name] = "numeric"
	}
	return options, nil
}

// hourCycle is empty if no hour is shown.
func hourCycle(options Options, usual string) string {
	switch {
	case !options.has("hour", "timeStyle"):
		return ""
	case options["hour12"] == "true":
		return "h12"
	case options["hour12"] == "false":
		return "h23"
	case options.has("hourCycle"):
		return options["hourCycle"]
	}
	return usual
}
