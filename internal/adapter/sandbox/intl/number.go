package intl

import (
	"math/big"
	"slices"
	"strings"
)

const (
	maxFractionDigits = 100
	maxIntegerDigits  = 21
)

var numberVocabulary = vocabulary{
	choices: map[string][]string{
		"style": {"decimal", "currency", "percent"}, "currency": nil, "currencyDisplay": {"symbol"}, "currencySign": {"standard"},
		"minimumIntegerDigits": nil, "minimumFractionDigits": nil, "maximumFractionDigits": nil,
		"useGrouping": {"true", "false", "auto", "always", "min2"},
		"notation":    {"standard"}, "signDisplay": {"auto"}, "numberingSystem": {"latn"}, "localeMatcher": {"best fit", "lookup"},
		"roundingMode": {"halfExpand"}, "roundingIncrement": {"1"}, "roundingPriority": {"auto"}, "trailingZeroDisplay": {"auto"},
	},
	unsupported: []string{"minimumSignificantDigits", "maximumSignificantDigits"},
}

// A numberFormat is an Intl.NumberFormat.
type numberFormat struct {
	layout                                     *numberLayout
	options                                    Options
	integerDigits, leastFraction, mostFraction int
}

func newNumberFormat(tag string, options Options) (*numberFormat, error) {
	if err := numberVocabulary.check(options); err != nil {
		return nil, err
	}
	layout, err := findLayout(tag, options)
	if err != nil {
		return nil, err
	}
	integerDigits, err := options.integer("minimumIntegerDigits", 1, maxIntegerDigits, 1)
	if err != nil {
		return nil, err
	}
	least, most, err := fractionDigits(options, layout.FractionDigits)
	if err != nil {
		return nil, err
	}
	return &numberFormat{layout: layout, options: options, integerDigits: integerDigits, leastFraction: least, mostFraction: most}, nil
}

// fractionDigits lets a bound that is not given yield to the one that is.
func fractionDigits(options Options, usual int) (least, most int, err error) {
	most, err = options.integer("maximumFractionDigits", 0, maxFractionDigits, usual)
	if err != nil {
		return 0, 0, err
	}
	if options["style"] == "currency" {
		least = min(usual, most)
	}
	least, err = options.integer("minimumFractionDigits", 0, maxFractionDigits, least)
	if err != nil {
		return 0, 0, err
	}
	if least > most && options.has("maximumFractionDigits") {
		return 0, 0, rangeError("maximumFractionDigits is less than minimumFractionDigits")
	}
	return least, max(least, most), nil
}

// parts takes a number as JavaScript spells it. ICU rounds that spelling, not the binary value: 1.005 gives 1.01.
func (f *numberFormat) parts(value string) ([]Part, error) {
	magnitude, negative := strings.CutPrefix(value, "-")
	digits, err := f.digits(magnitude)
	if err != nil {
		return nil, err
	}
	around := f.layout.Positive
	if negative {
		around = f.layout.Negative
	}
	return slices.Concat(around.Before, digits, around.After), nil
}

func (f *numberFormat) digits(magnitude string) ([]Part, error) {
	if magnitude == "NaN" || magnitude == "Infinity" {
		return f.notFinite(magnitude)
	}
	number, ok := new(big.Rat).SetString(magnitude)
	if !ok {
		return nil, rangeError("%q is not a number", magnitude)
	}
	if f.options["style"] == "percent" {
		number.Mul(number, big.NewRat(100, 1))
	}
	integer, fraction, _ := strings.Cut(number.FloatString(f.mostFraction), ".")
	integer = strings.Repeat("0", max(0, f.integerDigits-len(integer))) + integer
	fraction = fraction[:f.leastFraction] + strings.TrimRight(fraction[f.leastFraction:], "0")
	parts := []Part{{"integer", integer}}
	if f.isGrouped(len(integer)) {
		parts = f.layout.grouped(integer)
	}
	if fraction != "" {
		parts = append(parts, Part{"decimal", f.layout.Decimal}, Part{"fraction", fraction})
	}
	return parts, nil
}

// notFinite refuses currencies, whose spacing changes next to a word.
func (f *numberFormat) notFinite(magnitude string) ([]Part, error) {
	switch {
	case f.options["style"] == "currency":
		return nil, rangeError("%s is not supported as an amount of money; give a finite number", magnitude)
	case magnitude == "NaN":
		return []Part{{"nan", f.layout.NaN}}, nil
	}
	return []Part{{"infinity", f.layout.Infinity}}, nil
}

func (f *numberFormat) isGrouped(digits int) bool {
	switch f.options["useGrouping"] {
	case "false":
		return false
	case "true", "always":
		return true
	case "min2":
		return digits >= 5
	}
	return digits >= f.layout.GroupsFrom
}
