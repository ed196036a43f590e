package variables

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/mask"
	"github.com/callflow/callflow/internal/core/template"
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
	authWord   = regexp.MustCompile(`(^|[^a-z])(auth|authorization|authentication|cookie|key|sig|signature|credentials?|jwt)([^a-z]|$)|(^|[^a-z])pat$`) // X-PAT is a token, but pat_id is a patient's id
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

// Secret reports whether the flow, or else its name, makes a variable secret.
func (d *Declared) Secret(name string) bool {
	return slices.Contains(d.SecretNames, name) || SecretByName(name) && !slices.Contains(d.NotSecret, name)
}

// Secret reports whether the value of a variable, or of a placeholder, must stay out of all output.
func (v *Vars) Secret(name string) bool {
	if template.IsPlain(name) {
		return v.secretName(name)
	}
	reference := template.ParseReference(name)
	return v.secretName(reference.Name) || v.secretName(reference.Root) || slices.Contains(v.Marked, name)
}

func (v *Vars) secretName(name string) bool {
	return slices.Contains(v.Marked, name) || v.declared.Secret(name)
}

// FiltersSecret reports whether a placeholder's filters are given text with a secret in it, which they may respell.
func (v *Vars) FiltersSecret(placeholder string) bool {
	if !strings.Contains(placeholder, "|") {
		return false
	}
	value, _ := template.ParseReference(placeholder).Pick(v.named)
	return v.Redact(value) != value
}

// Inherit makes a variable secret because its value is made from one, unless the flow says that it is not.
func (v *Vars) Inherit(name string) {
	if !v.Secret(name) && !slices.Contains(v.declared.NotSecret, name) {
		v.Marked = append(slices.Clip(v.Marked), name)
	}
}

// Shown returns the value of a variable, or of a placeholder, as output may show it.
func (v *Vars) Shown(name string) (string, bool) {
	value, set := v.Lookup(name)
	switch {
	case set && v.Secret(name):
		return Mask, true
	case set && v.FiltersSecret(name):
		value, _ = template.ParseReference(name).Pick(v.named)
	}
	return v.Redact(value), set
}

// Parts returns the secrets that are part of a variable's JSON, such as session.token.
func (v *Vars) Parts() (values []string) {
	for _, name := range v.declared.SecretNames {
		if template.IsPlain(name) {
			continue
		}
		if value, set := template.ParseReference(name).Pick(v.named); set {
			values = append(values, value)
		}
	}
	return values
}

func (d *Declared) hasSecretPart(name string) bool {
	return slices.ContainsFunc(d.SecretNames, func(secret string) bool {
		return !template.IsPlain(secret) && template.ParseReference(secret).Root == name
	})
}

// retire keeps masking a secret's old value once the variable has changed.
func (v *Vars) retire(name, old string) {
	var olds []string
	switch {
	case v.Secret(name):
		olds = append(v.Parts(), old)
	case v.declared.hasSecretPart(name):
		olds = v.Parts()
	default:
		return
	}
	v.masker = nil
	for _, value := range olds {
		if value != "" && !slices.Contains(v.Retired, value) {
			kept := v.Retired[max(0, len(v.Retired)+1-maxRetired):]
			v.Retired = append(slices.Clip(kept), value)
		}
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
	values := slices.Concat(v.declared.Credentials, v.Retired, v.Parts())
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
