package spoken

import (
	"strings"
	"testing"
)

// retellLanguages are the values of an agent's language in Retell's SDK.
var retellLanguages = strings.Fields(`
	en-US en-IN en-GB en-AU en-NZ de-DE es-ES es-419 hi-IN fr-FR fr-CA ja-JP pt-PT pt-BR zh-CN ru-RU
	it-IT ko-KR nl-NL nl-BE pl-PL tr-TR vi-VN ro-RO bg-BG ca-ES th-TH da-DK fi-FI el-GR hu-HU id-ID
	no-NO sk-SK sv-SE lt-LT lv-LV cs-CZ ms-MY af-ZA ar-SA az-AZ bs-BA cy-GB fa-IR fil-PH gl-ES he-IL
	hr-HR hy-AM is-IS kk-KZ kn-IN mk-MK mr-IN ne-NP sl-SI sr-RS sw-KE ta-IN ur-IN yue-CN uk-UA`)

func TestKnows(t *testing.T) {
	for _, filter := range []string{"money", "date", "time", "list"} {
		for _, language := range append([]string{"", "multi", "de", "EN_us", "en-Latn-GB", "de-DE-u-co-phonebk", "iw", "nb"}, retellLanguages...) {
			if !Knows(filter, language) {
				t.Errorf("%s does not know %q", filter, language)
			}
		}
		for _, language := range []string{"et-EE", "hi-Latn", "und", "und-US", "x-own", "German", "de DE"} {
			if Knows(filter, language) {
				t.Errorf("%s knows %q", filter, language)
			}
		}
	}
	if Knows("shout", "en-US") {
		t.Error("a filter that does not exist is known")
	}
}

// checkSaid takes a want that starts with "error: " for a part of the error's text.
func checkSaid(t *testing.T, asked any, got string, err error, want string) {
	t.Helper()
	cause, wantsError := strings.CutPrefix(want, "error: ")
	if wantsError && err != nil && got == "" && strings.Contains(err.Error(), cause) {
		return
	}
	if err != nil || got != want {
		t.Errorf("%q: got %q, %v; want %q", asked, got, err, want)
	}
}
