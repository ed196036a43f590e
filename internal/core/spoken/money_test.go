package spoken

import "testing"

func TestMoney(t *testing.T) {
	for _, c := range []struct{ value, currency, language, want string }{
		{"1234.5", "", "en-US", "$1,234.50"},
		{"1234.5", "", "de-DE", "1.234,50 €"},
		{"1234.5", "", "fr-FR", "1\u00a0234,50 €"},
		{"1234567", "", "en-IN", "₹12,34,567"},
		{"1234.5", "", "ja-JP", "￥1,235"},
		{"1234.5", "", "mr-IN", "₹1,234.50"},
		{"12.5", "", "es-MX", "$12.50"},
		{"12.5", "USD", "es-MX", "USD 12.50"},
		{"12.5", "USD", "es-419", "USD 12.50"},
		{"12.5", "USD", "es-US", "$12.50"},
		{"12.5", "USD", "en-CA", "US$12.50"},
		{"12.5", "USD", "en", "$12.50"},
		{"1234.5", "", "et-EE", "1234.50 EUR"},
		{"-20", "USD", "not a tag", "-20 USD"},
		{" 20.00\n", "", "", "$20"},
		{"+020", "eur", "multi", "€20"},
		{"19.999", "", "", "$20"},
		{"1.005", "", "", "$1.01"},
		{"-1.005", "", "", "-$1.01"},
		{"-0.001", "", "", "$0"},
		{".5", "", "", "$0.50"},
		{"1.5e+06", "", "", "$1,500,000"},
		{"1e-99", "", "", "$0"},
		{"999999999999999.99", "", "", "$999,999,999,999,999.99"},
		{"1.234", "KWD", "de-DE", "1,234 KWD"},
		{"0.125", "", "de-DE", "0,13 €"},
		{"1.234", "", "de-DE", "error: thousands or decimals"},
		{"1,234", "", "", "error: comma"},
		{"12,50", "", "de-DE", "error: comma"},
		{"", "", "", "error: not a plain number"},
		{"$5", "", "", "error: not a plain number"},
		{"NaN", "", "", "error: not a plain number"},
		{"1e15", "", "", "error: too large"},
		{"-1e99", "", "", "error: too large"},
		{"1e999999", "", "", "error: too large"},
		{"5", "", "es-419", "error: currency must be named"},
		{"5", "dollars", "", "error: ISO 4217"},
	} {
		got, err := Money(c.value, c.currency, Locale{Language: c.language})
		checkSaid(t, c, got, err, c.want)
	}
}

func TestIsCurrency(t *testing.T) {
	for code, want := range map[string]bool{"USD": true, "chf": true, "": false, "$": false, "ABC": false, "DEM": false} {
		if IsCurrency(code) != want {
			t.Errorf("%q: want %v", code, want)
		}
	}
}

func TestCurrencyOf(t *testing.T) {
	for language, want := range map[string]string{
		"": "USD", "multi": "USD", "de-CH": "CHF", "zh-Hant-TW": "TWD", "bg-BG": "EUR", "de": "", "es-419": "", "?": "",
	} {
		if got, ok := CurrencyOf(language); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", language, got, ok, want)
		}
	}
}
