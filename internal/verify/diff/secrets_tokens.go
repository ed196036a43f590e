package diff

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/variables"
)

// shortestToken is the least that a value has where only its place suggests that it is a credential.
const shortestToken = 8

var (
	// prefixed is a token that says what it is, as most vendors' do.
	prefixed     = regexp.MustCompile(`(?i)\b(?:[sr]k|gh[pousr]|github_pat|glpat|xox[a-z]|whsec|pat|tok|token|key|secret)[-_][\w-]{12,}`)
	scriptString = regexp.MustCompile("(?:([\\w-]+)[\"']? *[:=,] *)?[\"'`]([\\w.~+/=-]{8,})[\"'`]")
)

// Credentials returns, in order, what a report would mask in these trees. They need not be a flow that compiles.
func Credentials(declared *variables.Declared, roots ...*document.Node) []string {
	s := &secrets{values: map[string]bool{}, declared: []*variables.Declared{declared}}
	for _, root := range roots {
		s.gather(root, "", "")
	}
	return slices.Sorted(maps.Keys(s.values))
}

// gatherSent judges a header or a query parameter whose name does not give it away.
func (s *secrets) gatherSent(name, value string) {
	// Azure's functions take their key as code.
	if strings.EqualFold(name, "code") && len(value) >= shortestToken {
		s.add(value)
	}
	s.addPrefixed(value)
}

// gatherInURL takes the parts of a match of anyURL.
func (s *secrets) gatherInURL(url []string) {
	maskURL(url[0], func(credential string) string {
		if len(credential) >= shortestToken {
			s.add(credential)
		}
		return credential
	})
	s.addPrefixed(url[4])
	for _, pair := range parameter.FindAllStringSubmatch(url[5], -1) {
		s.gatherSent(pair[2], pair[3])
	}
}

func (s *secrets) gatherInScript(code string) {
	for _, literal := range scriptString.FindAllStringSubmatch(code, -1) {
		name, value := literal[1], literal[2]
		if variables.Authenticates(name) && strings.ContainsAny(value, "0123456789") {
			s.add(value)
		}
		s.addRandom(value)
		s.addPrefixed(value)
	}
}

// addPrefixed passes over names such as token_refresh_url, which have only small letters.
func (s *secrets) addPrefixed(text string) {
	for _, token := range prefixed.FindAllString(placeholder.ReplaceAllString(text, " "), -1) {
		if strings.ContainsAny(token, "0123456789") || caseFlip.MatchString(token) {
			s.add(token)
		}
	}
}
