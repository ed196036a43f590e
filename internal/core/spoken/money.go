package spoken

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"
)

var (
	errNoCurrency      = errors.New("the language has no country, so the currency must be named")
	errUnknownCurrency = errors.New("the currency is not an ISO 4217 code, such as USD")
	errPoint           = errors.New("in this language the value's point may mark thousands or decimals")

	likeThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}\.\d{3}$`)
)

// Money says a plain number as an amount: "1234.5" is "$1,234.50", and "20" is "$20".
// The currency is an ISO 4217 code, or "" for that of the language's country.
func Money(value, currency string, in Locale) (string, error) {
	code, err := chooseCurrency(currency, in.Language)
	if err != nil {
		return "", err
	}
	value = strings.TrimSpace(value)
	amount, err := readAmount(value, code)
	if err != nil {
		return "", err
	}
	tag := tagOf(in.Language)
	if !knowsMoney(tag) {
		return neutralAmount(amount), nil
	}
	if likeThousands.MatchString(value) && pointMayMarkThousands(code, tag) {
		return "", errPoint
	}
	return plainCharacters(formatterFor(amount, tag).Format(amount)), nil
}

// knowsMoney goes by the languages of dates. The library knows them all, but it answers
// for any other in English, and does not tell when it has.
func knowsMoney(tag language.Tag) bool {
	_, known := nearest(dateStyles, tag)
	return known
}

func chooseCurrency(named, language string) (string, error) {
	if IsCurrency(named) {
		return strings.ToUpper(named), nil
	}
	if named != "" {
		return "", errUnknownCurrency
	}
	code, ok := CurrencyOf(language)
	if !ok {
		return "", errNoCurrency
	}
	return code, nil
}

// pointMayMarkThousands keeps a German's "1.234" from being said as 1,23 €.
func pointMayMarkThousands(code string, tag language.Tag) bool {
	million, err := currency.NewAmount("1000000", code)
	if decimals, _ := currency.GetDigits(code); err != nil || decimals >= 3 {
		return false
	}
	return strings.Contains(formatterFor(million, tag).Format(million), "1.000")
}

func neutralAmount(amount currency.Amount) string {
	formatter := formatterFor(amount, language.English)
	formatter.NoGrouping = true
	formatter.CurrencyDisplay = currency.DisplayNone
	return formatter.Format(amount) + " " + amount.CurrencyCode()
}

func formatterFor(amount currency.Amount, tag language.Tag) *currency.Formatter {
	formatter := currency.NewFormatter(currencyLocale(tag))
	formatter.MaxDigits = currency.DefaultDigits
	if isWhole(amount) {
		formatter.MinDigits = 0
	}
	if signMisleads(amount.CurrencyCode(), formatter.Locale()) {
		formatter.CurrencyDisplay = currency.DisplayCode
	}
	return formatter
}

// signMisleads catches a foreign currency with the local one's sign. The library gives
// US dollars a bare $ all over Latin America, where that is read as pesos.
func signMisleads(code string, locale currency.Locale) bool {
	sign, _ := currency.GetSymbol(code, locale)
	local, ok := currency.ForCountryCode(locale.Territory)
	if !ok {
		return sign == "$" && locale.Territory == "419"
	}
	localSign, _ := currency.GetSymbol(local, locale)
	return code != local && sign == localSign
}

// currencyLocale names the script just where CLDR does: zh-TW is zh-Hant-TW, and en-Latn-GB is en-GB.
func currencyLocale(tag language.Tag) currency.Locale {
	base, _, region := tag.Raw()
	locale := currency.Locale{Language: base.String()}
	script, _ := tag.Script()
	if usual, _ := language.Make(locale.Language).Script(); script != usual {
		locale.Script = script.String()
	}
	if region != (language.Region{}) {
		locale.Territory = region.String()
	}
	return locale
}

// toASCII has the digits and signs of Arabic, Persian, Devanagari and typography, which
// not every speech engine reads.
var toASCII = func() map[rune]rune {
	ascii := map[rune]rune{'٫': '.', '٬': ',', '−': '-'}
	for _, zero := range "٠۰०" {
		for digit := range rune(10) {
			ascii[zero+digit] = '0' + digit
		}
	}
	return ascii
}()

// plainCharacters drops direction marks, and makes spaces plain but for those that hold a number together.
func plainCharacters(formatted string) string {
	runes := []rune(formatted)
	isDigitAt := func(i int) bool { return i >= 0 && i < len(runes) && unicode.IsDigit(runes[i]) }
	var plain strings.Builder
	for i, r := range runes {
		switch {
		case unicode.Is(unicode.Bidi_Control, r):
		case toASCII[r] != 0:
			plain.WriteRune(toASCII[r])
		case !unicode.IsSpace(r):
			plain.WriteRune(r)
		case isDigitAt(i-1) && isDigitAt(i+1):
			plain.WriteRune('\u00a0')
		default:
			plain.WriteRune(' ')
		}
	}
	return plain.String()
}
