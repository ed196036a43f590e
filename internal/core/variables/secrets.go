package variables

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/mask"
)

// Mask stands for a secret in all output.
const Mask = mask.Sign

const (
	maxRetired = 32
	// A shorter secret would match all over innocent text, so it is masked only
	// where it is a whole JSON string.
	shortestSearched = mask.Shortest
)

var (
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	secretWord = regexp.MustCompile(`(token|secret|passw(or)?d|api[^a-z]?key)([^a-z]|$)`)
	authWord   = regexp.MustCompile(`(^|[^a-z])(auth|authorization|authentication|cookie|key|sig|signature|credentials?|jwt)([^a-z]|$)`)
)

func splitWords(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2"))
}

// SecretByName reports whether a name says that its value is a token, a password or a key.
func SecretByName(name string) bool {
	// Nearly every name fails this test, which is far cheaper than the patterns.
	lower := strings.ToLower(name)
	if !strings.Contains(lower, "token") && !strings.Contains(lower, "secret") &&
		!strings.Contains(lower, "passw") && !strings.Contains(lower, "key") {
		return false
	}
	return secretWord.MatchString(splitWords(name))
}

// Authenticates reports whether a header, query parameter or setting of this
// name carries a credential.
func Authenticates(name string) bool {
	words := splitWords(name)
	return secretWord.MatchString(words) || authWord.MatchString(words) && !strings.Contains(words, "idempotency")
}

// Secret reports whether a variable's value must stay out of all output.
func (v *Vars) Secret(name string) bool {
	return slices.Contains(v.Marked, name) || slices.Contains(v.declared.SecretNames, name) || SecretByName(name)
}

// Shown returns a variable's value as output may show it.
func (v *Vars) Shown(name string) (string, bool) {
	value, set := v.Lookup(name)
	if set && v.Secret(name) {
		return Mask, true
	}
	return v.Redact(value), set
}

// retire keeps masking a secret's old value once the variable has changed.
func (v *Vars) retire(name, old string) {
	if !v.Secret(name) {
		return
	}
	v.masker = nil
	if old != "" && !slices.Contains(v.Retired, old) {
		kept := v.Retired[max(0, len(v.Retired)+1-maxRetired):]
		v.Retired = append(slices.Clip(kept), old)
	}
}

// Redact masks every secret in text, also where it is escaped for a URL, JSON or HTML.
func (v *Vars) Redact(text string) string {
	if v.masker == nil {
		v.masker = v.newMasker()
	}
	for _, secret := range v.masker.secrets {
		text = strings.ReplaceAll(text, secret, Mask)
	}
	for _, secret := range v.masker.quoted {
		text = strings.ReplaceAll(text, secret, `"`+Mask+`"`)
	}
	return mask.Escaped(text, v.masker.values, func(string) string { return Mask })
}

// Secrets returns the values that Redact searches for, longest first. Do not change them.
func (v *Vars) Secrets() []string {
	if v.masker == nil {
		v.masker = v.newMasker()
	}
	return v.masker.values
}

// A masker has each value's usual spellings in secrets, where a stream is matched against them too.
type masker struct{ values, secrets, quoted []string }

var noSecrets = &masker{}

func (v *Vars) newMasker() *masker {
	values := slices.Concat(v.declared.Credentials, v.Retired)
	for _, layer := range [...]map[string]string{v.declared.Defaults, v.Host, v.Overrides} {
		for name, value := range layer {
			if v.Secret(name) {
				values = append(values, value)
			}
		}
	}
	for name, value := range v.Collected {
		if v.Secret(name) {
			values = append(values, value.Text)
		}
	}
	if len(values) == 0 {
		return noSecrets
	}
	m := &masker{}
	for _, value := range values {
		m.add(strings.TrimSpace(value))
	}
	m.values = mask.LongestFirst(m.values)
	m.secrets = mask.LongestFirst(m.secrets)
	return m
}

func (m *masker) add(value string) {
	quoted, _ := json.Marshal(value)
	switch {
	case value == "" || value == "true" || value == "false":
	case len(value) < shortestSearched:
		m.quoted = append(m.quoted, string(quoted))
	default:
		m.values = append(m.values, value)
		m.secrets = append(m.secrets, value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1:len(quoted)-1]))
		if scheme, credential, found := strings.Cut(value, " "); found && (strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "Basic")) {
			m.add(credential)
		}
	}
}
