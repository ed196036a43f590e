package recordfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/mask"
	"github.com/callflow/callflow/internal/core/variables"
)

// As in a transcript, a shorter secret is looked for only as a whole JSON string.
const shortestSearched = mask.Shortest

var numeric = regexp.MustCompile(`^(\+?)-?\d+(\.\d+)?$`)

// Secrets gives each secret of one call a placeholder. Placeholders are counted
// and not derived, so they give away no more than that two values are equal, and
// that a value is a number.
type Secrets struct {
	placeholders map[string]string // by value
	fresh        []string
	known        map[string]bool
	spellings    map[string]string // to the placeholder
	hider        *strings.Replacer // built on first use, as are masker and values
	masker       *strings.Replacer
	values       []string
}

// NewSecrets returns a set that is empty.
func NewSecrets() *Secrets {
	return &Secrets{placeholders: map[string]string{}, known: map[string]bool{}, spellings: map[string]string{}}
}

// placeholder needs no escaping in JSON, a URL or a condition. That of a number
// is a number too, so that the JSON round it stays valid.
func (s *Secrets) placeholder(value string) string {
	if placeholder, given := s.placeholders[value]; given {
		return placeholder
	}
	placeholder := fmt.Sprintf("redacted_%04d", len(s.placeholders)+1)
	if parts := numeric.FindStringSubmatch(value); parts != nil {
		placeholder = fmt.Sprintf("%s99900000%04d", parts[1], len(s.placeholders)+1)
	}
	s.placeholders[value] = placeholder
	s.fresh = append(s.fresh, placeholder)
	return placeholder
}

var placeholderForm = regexp.MustCompile(`^(redacted_|\+?99900000)\d{4,}$`)

// IsPlaceholder reports whether a value already stands for a secret.
func IsPlaceholder(value string) bool { return placeholderForm.MatchString(value) }

// Fresh returns the placeholders that were made since it was last called.
func (s *Secrets) Fresh() []string {
	fresh := s.fresh
	s.fresh = nil
	return fresh
}

// Values returns the secret that each placeholder stands for.
func (s *Secrets) Values() map[string]string {
	values := map[string]string{}
	for value, placeholder := range s.placeholders {
		values[placeholder] = value
	}
	return values
}

func tellsNothing(value string) bool { return value == "" || value == "true" || value == "false" }

// Add makes a value secret from now on.
func (s *Secrets) Add(value string) {
	value = strings.TrimSpace(value)
	if tellsNothing(value) || s.known[value] {
		return
	}
	s.known[value] = true
	s.hider = nil
	s.masker = nil
	placeholder := s.placeholder(value)
	strict, _ := json.Marshal(value) // a string always encodes
	if len(value) < shortestSearched {
		s.spellings[string(strict)] = `"` + placeholder + `"`
		return
	}
	lax := document.Text(value).JSON()
	escaped := string(lax[1 : len(lax)-1])
	for _, spelling := range []string{
		value, url.QueryEscape(value), url.PathEscape(value), string(strict[1 : len(strict)-1]), escaped, strings.ReplaceAll(escaped, "/", `\/`),
	} {
		s.spellings[spelling] = placeholder
	}
	if scheme, credential, found := strings.Cut(value, " "); found && (strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "Basic")) {
		s.Add(credential)
	}
}

func (s *Secrets) prepare() {
	if s.hider != nil {
		return
	}
	spellings := mask.LongestFirst(slices.Collect(maps.Keys(s.spellings)))
	s.values = mask.LongestFirst(slices.Collect(maps.Keys(s.known)))
	var hide, show []string
	for _, spelling := range spellings {
		placeholder := s.spellings[spelling]
		masked := strings.Replace(placeholder, strings.Trim(placeholder, `"`), variables.Mask, 1)
		hide, show = append(hide, spelling, placeholder), append(show, spelling, masked)
	}
	s.hider = strings.NewReplacer(hide...)
	s.masker = strings.NewReplacer(show...)
}

// Value returns a secret variable's value as a record holds it.
func (s *Secrets) Value(value string) string {
	if trimmed := strings.TrimSpace(value); !tellsNothing(trimmed) {
		return strings.Replace(value, trimmed, s.placeholder(trimmed), 1)
	}
	return value
}

// Hide puts placeholders in text. JSON stays JSON, and keeps its spacing if it can.
func (s *Secrets) Hide(text string) string {
	if len(s.known) == 0 || text == "" {
		return text
	}
	s.prepare()
	hidden := mask.Escaped(s.hider.Replace(text), s.values, s.placeholder)
	if hidden == text && !strings.Contains(text, `\`) && !s.anyComposite() {
		return text
	}
	original, err := document.ParseJSON([]byte(strings.TrimPrefix(text, "\uFEFF")))
	if err != nil {
		return hidden
	}
	// The text may spell a secret with other escapes or spacing than were looked for.
	decoded := string(s.hideTree(original).JSON())
	if again, err := document.ParseJSON([]byte(strings.TrimPrefix(hidden, "\uFEFF"))); err == nil && string(again.JSON()) == decoded {
		return hidden
	}
	return decoded
}

// anyComposite reports whether a secret is a whole JSON object or list.
func (s *Secrets) anyComposite() bool {
	for value := range s.known {
		if value[0] == '{' || value[0] == '[' {
			return true
		}
	}
	return false
}

func (s *Secrets) hideTree(node *document.Node) *document.Node {
	switch {
	case node.Kind == document.Number:
		return document.Scalar(s.hider.Replace(node.Text))
	case node.Kind == document.String && s.known[node.Text]:
		return document.Text(s.placeholder(node.Text))
	case node.Kind == document.String:
		return document.Text(s.Hide(node.Text)) // which may be JSON in its turn
	case node.Kind < document.List:
		return node
	case s.anyComposite() && s.known[node.String()]:
		return document.Text(s.placeholder(node.String()))
	}
	hidden := &document.Node{Kind: node.Kind}
	for _, item := range node.Items {
		hidden.Items = append(hidden.Items, s.hideTree(item))
	}
	for _, field := range node.Fields {
		hidden.Fields = append(hidden.Fields, document.Field{Key: s.hider.Replace(field.Key), Value: s.hideTree(field.Value)})
	}
	return hidden
}

// Mask puts the mask in an event's text, wherever the session has left a secret.
func (s *Secrets) Mask(text string) string {
	if len(s.known) == 0 {
		return text
	}
	s.prepare()
	return mask.Escaped(s.masker.Replace(text), s.values, func(string) string { return variables.Mask })
}
