// Package mask finds secrets in text however a server has escaped them on their way back.
package mask

import (
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Sign stands for a secret in all output.
const Sign = "***"

// Shortest is the length below which a secret would match all over innocent text.
const Shortest = 4

// rounds is how many layers of escaping are undone, as for a URL inside a URL inside JSON.
const rounds = 3

// escape matches one escaped byte or character of a URL, of JSON or of HTML. A surrogate pair is one.
var escape = regexp.MustCompile(`%[0-9a-fA-F]{2}|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\["\\/nrt]|&#?\w{1,8};`)

// LongestFirst sorts secrets so that one inside another leaves no tail behind, and drops repeats.
func LongestFirst(secrets []string) []string {
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(secrets)
}

// All puts [Sign] for each secret, as it stands and escaped. They come longest first.
func All(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= Shortest {
			text = strings.ReplaceAll(text, secret, Sign)
		}
	}
	return Escaped(text, secrets, func(string) string { return Sign })
}

// Cut returns the first characters of text. It masks first, so that no part of a secret is left.
func Cut(text string, secrets []string, characters int) string {
	text = All(text, secrets)
	for offset := range text {
		if characters == 0 {
			return strings.Clone(text[:offset])
		}
		characters--
	}
	return text
}

// Escaped replaces each secret of which any characters are escaped. Encoders
// differ in which they escape and in the case of hex digits, so the text is decoded instead.
func Escaped(text string, secrets []string, with func(secret string) string) string {
	if len(secrets) == 0 || !strings.ContainsAny(text, `%\&+`) {
		return text
	}
	plain := decode(text)
	for _, secret := range secrets {
		wanted := decode(secret).text
		if len(wanted) >= Shortest && strings.Contains(plain.text, wanted) {
			text = plain.replace(text, wanted, with(secret))
			plain = decode(text)
		}
	}
	return text
}

// A decoded is text with its escapes undone.
type decoded struct {
	text string
	// layers has, for each round, where each byte came from, and the end last.
	layers [][]int32
}

func decode(text string) decoded {
	d := decoded{text: text}
	for range rounds {
		if !strings.ContainsAny(d.text, `%\&`) || !d.undoLayer() {
			break
		}
	}
	d.text = strings.ReplaceAll(d.text, "+", " ") // a query has either for a space
	return d
}

func (d *decoded) undoLayer() (changed bool) {
	var plain strings.Builder
	var origins []int32
	from := 0
	copyUpTo := func(end int) {
		plain.WriteString(d.text[from:end])
		for ; from < end; from++ {
			origins = append(origins, int32(from))
		}
	}
	for _, span := range escape.FindAllStringIndex(d.text, -1) {
		escaped := d.text[span[0]:span[1]]
		meant := unescape(escaped)
		if meant == escaped {
			continue
		}
		copyUpTo(span[0])
		plain.WriteString(meant)
		for range len(meant) {
			origins = append(origins, int32(from))
		}
		from = span[1]
	}
	if from == 0 {
		return false
	}
	copyUpTo(len(d.text))
	d.layers = append(d.layers, append(origins, int32(from)))
	d.text = plain.String()
	return true
}

// unescape cannot fail on what the pattern admits.
func unescape(escaped string) (meant string) {
	switch escaped[0] {
	case '%':
		meant, _ = url.PathUnescape(escaped)
	case '&':
		meant = html.UnescapeString(escaped)
	default:
		_ = json.Unmarshal([]byte(`"`+escaped+`"`), &meant)
	}
	return meant
}

// origin returns the offset in the original text of a decoded byte.
func (d decoded) origin(offset int) int {
	for i := len(d.layers) - 1; i >= 0; i-- {
		offset = int(d.layers[i][offset])
	}
	return offset
}

func (d decoded) replace(original, wanted, replacement string) string {
	var replaced strings.Builder
	searched := 0
	for {
		index := strings.Index(d.text[searched:], wanted)
		if index < 0 {
			return replaced.String() + original[d.origin(searched):]
		}
		replaced.WriteString(original[d.origin(searched):d.origin(searched+index)] + replacement)
		searched += index + len(wanted)
	}
}
