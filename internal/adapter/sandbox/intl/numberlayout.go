package intl

import (
	"regexp"
	"slices"
	"strings"
)

// A numberLayout is how a locale writes plain numbers, percentages or one currency.
type numberLayout struct {
	Positive, Negative struct{ Before, After []Part }
	Decimal, Group     string
	NaN, Infinity      string
	// HigherGroupSize is that of all groups but the last, which has three digits.
	HigherGroupSize int
	// GroupsFrom is the least number of digits that is grouped.
	GroupsFrom     int
	FractionDigits int
}

type decimalLayouts struct {
	// Tags has each language, and those of its regions that differ from it.
	Tags map[string]int
	// Layouts has nil where the digits are not 0 to 9.
	Layouts []*numberLayout
}

func findLayout(tag string, options Options) (*numberLayout, error) {
	style := options["style"]
	if style != "currency" && style != "percent" {
		return decimalLayout(tag)
	}
	if style == "currency" && !options.has("currency") {
		return nil, typeError(`style: "currency" needs the option currency, such as "USD"`)
	}
	locale, err := localeOf(tag, "currencies and percentages")
	if err != nil {
		return nil, err
	}
	layouts, err := load[map[string]*numberLayout](locale + ".numbers")
	if err != nil {
		return nil, err
	}
	if style == "currency" {
		style = strings.ToUpper(options["currency"])
	}
	if layout := (*layouts)[style]; layout != nil {
		return layout, nil
	}
	return nil, rangeError("the currency %q is not supported; use an ISO 4217 code such as USD", options["currency"])
}

func decimalLayout(tag string) (*numberLayout, error) {
	known, err := load[decimalLayouts]("decimals")
	if err != nil {
		return nil, err
	}
	canonical := canonicalTag(tag)
	index, ok := known.Tags[canonical]
	if !ok && regexp.MustCompile(`^[a-z]{2}-[A-Z]{2}$|^[a-z]{2}-(001|150|419)$`).MatchString(canonical) {
		index, ok = known.Tags[canonical[:2]]
	}
	if !ok || known.Layouts[index] == nil {
		return nil, rangeError("the locale %q is not supported for numbers; use a language, or a language and a region, that writes the digits 0 to 9, such as en-US", tag)
	}
	return known.Layouts[index], nil
}

func (l *numberLayout) grouped(digits string) []Part {
	var parts []Part
	for size := 3; len(digits) > size; size = l.HigherGroupSize {
		cut := len(digits) - size
		parts = append(parts, Part{"integer", digits[cut:]}, Part{"group", l.Group})
		digits = digits[:cut]
	}
	parts = append(parts, Part{"integer", digits})
	slices.Reverse(parts)
	return parts
}
