package spoken

import (
	"strings"

	"github.com/bojanz/currency"
)

// IsCurrency reports whether code, in either case, is the ISO 4217 code of a currency in use.
func IsCurrency(code string) bool {
	return len(code) == 3 && currency.IsValid(strings.ToUpper(code))
}

// CurrencyOf gives the currency of the country in a language tag. It guesses none for
// a tag without a country, such as de or es-419.
func CurrencyOf(language string) (code string, ok bool) {
	_, _, region := tagOf(language).Raw()
	return currency.ForCountryCode(region.String())
}
