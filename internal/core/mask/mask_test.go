package mask_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/internal/core/mask"
	"github.com/callflow/callflow/internal/testkit"
	_ "github.com/callflow/callflow/internal/testkit/seedtest"
)

func TestASecretIsFoundAsRealEncodersWriteIt(t *testing.T) {
	secrets := []string{"a/b+c=d é&'😀"}
	for encoder, spelt := range map[string]string{
		"Python's quote":       "a/b%2Bc%3Dd%20%C3%A9%26%27%F0%9F%98%80",
		"Python's quote_plus":  "a%2Fb%2Bc%3Dd+%C3%A9%26%27%F0%9F%98%80",
		"lower case, as .NET":  "a%2fb%2bc%3dd+%c3%a9%26%27%f0%9f%98%80",
		"encodeURIComponent":   "a%2Fb%2Bc%3Dd%20%C3%A9%26'%F0%9F%98%80",
		"a URL inside a URL":   "a%252Fb%252Bc%253Dd%2520%25C3%25A9%2526%2527%25F0%259F%2598%2580",
		"an HTML page":         "a&#x2F;b+c&#61;d &eacute;&amp;&#39;😀",
		"System.Text.Json":     `a/b\u002Bc=d \u00E9\u0026\u0027\uD83D\uDE00`,
		"PHP's JSON of a path": `a\/b%2Bc%3Dd%20%C3%A9%26%27%F0%9F%98%80`,
	} {
		if got := mask.All("100% &amp; "+spelt+"?"+spelt, secrets); got != "100% &amp; ***?***" {
			t.Errorf("%s: %s", encoder, got)
		}
	}
}

func TestAnyMixOfEscapesIsFoundAndTheRestIsKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[g-t/=:@ +é]{6,20}`).Draw(t, "secret")
		spelt := ""
		for _, b := range []byte(secret) {
			spelling := rapid.SampledFrom([]string{string([]byte{b}), fmt.Sprintf("%%%02x", b), fmt.Sprintf("%%25%02X", b)})
			spelt += spelling.Draw(t, "spelling")
		}
		around := rapid.StringMatching(`(%41|\\n|&lt;|[XY%]){0,6}Z`).Draw(t, "around")
		if got := mask.All(around+spelt+"Z"+around, []string{secret}); got != around+"***Z"+around {
			t.Fatal(got)
		}
	})
}

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	testkit.Equal(t, mask.Cut("é: open sesame now", []string{"open sesame"}, 8), "é: *** n")
}
