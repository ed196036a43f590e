package spoken

import (
	"errors"
	"regexp"
	"strings"

	"github.com/bojanz/currency"
)

// maxWholeDigits keeps an amount well within the precision that the library rounds in.
const maxWholeDigits = 15

var (
	errNotNumber = errors.New("the value is not a plain number, such as 1234.5")
	errComma     = errors.New("the value has a comma, which may mark thousands or decimals; use a plain number, such as 1234.5")
	errTooLarge  = errors.New("the value is too long or too large for an amount")

	plainNumber = regexp.MustCompile(`^[+-]?(?:\d+|\d*\.\d+)(?:[eE][+-]?0*(\d+))?$`)
	commaNumber = regexp.MustCompile(`^[+-]?[\d.]+,[\d.,]+$`)
)

// readAmount reads a number exactly, and rounds it half away from zero to the currency's decimals.
func readAmount(value, code string) (currency.Amount, error) {
	if len(value) > maxLength {
		return currency.Amount{}, errTooLarge
	}
	if commaNumber.MatchString(value) {
		return currency.Amount{}, errComma
	}
	match := plainNumber.FindStringSubmatch(value)
	if match == nil {
		return currency.Amount{}, errNotNumber
	}
	if exponent := match[1]; len(exponent) > 2 {
		return currency.Amount{}, errTooLarge
	}
	amount, err := currency.NewAmount(value, code)
	if err != nil {
		return currency.Amount{}, errNotNumber
	}
	amount = amount.Round()
	// What overflows its precision, the library rounds to NaN.
	if whole, _ := splitAtPoint(amount); whole == "NaN" || len(whole) > maxWholeDigits {
		return currency.Amount{}, errTooLarge
	}
	return amount, nil
}

func isWhole(amount currency.Amount) bool {
	_, fraction := splitAtPoint(amount)
	return fraction == ""
}

// splitAtPoint gives the digits on each side of the point, without the zeros that say nothing.
func splitAtPoint(amount currency.Amount) (whole, fraction string) {
	whole, fraction, _ = strings.Cut(amount.Number(), ".")
	return strings.TrimLeft(whole, "-0"), strings.TrimRight(fraction, "0")
}
