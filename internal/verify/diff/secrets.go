package diff

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
)

// longestGlue is the most that may stand beside a variable in a credential and not be secret, as ":" does.
const longestGlue = 3

var (
	placeholder = regexp.MustCompile(`\{\{[^{}]*\}\}`)
	scheme      = regexp.MustCompile(`(?i)^\s*(bearer|basic|token)(\s+|$)`)
	// A URL's parts are its start, its credentials, its host, its path and its query.
	anyURL    = regexp.MustCompile("(\\w+://|\\}\\}/)(?:([^\\s/?#\"'`]*)@)?([^\\s/?#\"'`]*)([^\\s?#\"'`]*)([^\\s\"'`]*)")
	parameter = regexp.MustCompile(`([?&#;])([^=&#]+)=([^&#]+)`)
	// These find the credentials that are typed into a script or a prompt.
	afterScheme = regexp.MustCompile(`(?i)\b(?:bearer|basic) +([\w.~+/=-]{7,}[\w=])`)
	assigned    = regexp.MustCompile("(?i)(?:api.?key|token|secret|password)[\"']? *[:=] *[\"'`]([\\w.~+/=-]{8,})[\"'`]")
	// A long random run is the key of a webhook or of a hosted server more often than not.
	longRun     = regexp.MustCompile(`[\w+-]{20,}`)
	hexadecimal = regexp.MustCompile(`^[0-9a-fA-F-]+$`)
	digitFlip   = regexp.MustCompile(`[A-Za-z]\d`)
	caseFlip    = regexp.MustCompile(`[a-z][A-Z]`)
)

// secrets masks the credentials of both flows, wherever they stand in either.
// It masks more than a transcript does, since a report goes into a pull request.
type secrets struct {
	values map[string]bool
	// declared says, for each flow, which variables are secret.
	declared []*variables.Declared
	vars     variables.Vars
}

func secretsOf(graphs ...*graph.Graph) *secrets {
	s := &secrets{values: map[string]bool{}}
	for _, g := range graphs {
		s.declared = append(s.declared, &g.Declared)
	}
	for _, g := range graphs {
		defaults := &variables.Vars{}
		defaults.Bind(&g.Declared, flowservers.NoSystem{})
		for _, credential := range slices.Concat(g.Declared.Credentials, defaults.Parts()) {
			s.add(credential)
		}
		for _, content := range sourcesOf(g) {
			s.gather(content, "", "")
		}
		for _, node := range g.Nodes {
			for _, edge := range node.Exits() {
				s.gatherCompared(edge.Test)
			}
			for _, assignment := range node.Assignments {
				s.gatherAssigned(assignment)
			}
		}
	}
	s.vars.Bind(&variables.Declared{Credentials: slices.Collect(maps.Keys(s.values))}, nil)
	return s
}

func sourcesOf(g *graph.Graph) []*document.Node {
	sources := slices.Concat(slices.Compact([]*document.Node{g.Source, g.Agent}), g.Siblings)
	for name, content := range g.Files {
		if name != filepath.Base(g.File) {
			sources = append(sources, (&document.Reader{File: name}).Parse(content))
		}
	}
	return sources
}

// isSecret reports whether either flow keeps a variable secret.
func (s *secrets) isSecret(name string) bool {
	return slices.ContainsFunc(s.declared, func(declared *variables.Declared) bool { return declared.Secret(name) })
}

// holdsSecret reports whether the key of a map under owner says that its value is one.
func (s *secrets) holdsSecret(owner, key string) bool {
	switch owner {
	case "response_variables", "compute", "collect":
		return false // they hold paths, expressions and options
	case "", "conversationFlow", "retellLlmData", "agent", "nodes", "edges", "tools", "general_tools", "variables":
		// These keys are callflow's own, and only happen to be the name of a variable such as code.
		return key != "not_secret" && variables.SecretByName(key)
	default:
		return s.isSecret(key)
	}
}

// add makes secret what is typed in a value, but for its scheme and its variables.
func (s *secrets) add(value string) {
	for _, typed := range placeholder.Split(scheme.ReplaceAllString(value, ""), -1) {
		typed = strings.TrimSpace(typed)
		isGlue := strings.Contains(value, "{{") && len(typed) <= longestGlue
		if typed != "" && typed != "true" && typed != "false" && !isGlue {
			s.values[typed] = true
		}
	}
}

// gather finds the secrets in the value under key, in the map that is under owner.
func (s *secrets) gather(value *document.Node, owner, key string) {
	if value == nil {
		return
	}
	for _, item := range value.Items {
		s.gather(item, owner, key)
	}
	for _, field := range value.Fields {
		s.gather(field.Value, key, field.Key)
	}
	if value.Kind != document.String && value.Kind != document.Number {
		return
	}
	sent := strings.HasSuffix(owner, "headers") || owner == "query_params"
	isFixed := slices.Contains([]string{"const", "default", "example", "values"}, key)
	switch {
	case sent && (variables.Authenticates(key) || scheme.MatchString(value.Text)),
		s.holdsSecret(owner, key),
		isFixed && s.isSecret(owner):
		s.add(value.Text)
	case sent:
		s.addRandom(value.Text)
		s.gatherSent(key, value.Text)
	case key == "code":
		s.gatherInScript(value.Text)
	case key == "only_if":
		test, _ := condition.NewWhen(value.Text) // one that does not compile is reported by the search
		s.gatherCompared(test)
	}
	s.gatherInText(value.Text)
}

func (s *secrets) gatherInText(text string) {
	if strings.Contains(text, "://") || strings.Contains(text, "}}/") {
		for _, url := range anyURL.FindAllStringSubmatch(text, -1) {
			s.addRandom(url[4] + url[5])
			s.gatherInURL(url)
		}
	}
	// Most texts fail these tests, which are far cheaper than the patterns.
	lower := strings.ToLower(text)
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
	}
	if mentions("bearer ", "basic ") {
		for _, found := range afterScheme.FindAllStringSubmatch(text, -1) {
			if looksRandom(found[1]) || strings.HasPrefix(strings.ToLower(found[0]), "bearer") && strings.ContainsAny(found[1], "0123456789_-") {
				s.add(found[1])
			}
		}
	}
	if mentions("key", "token", "secret", "password") {
		for _, found := range assigned.FindAllStringSubmatch(text, -1) {
			s.add(found[1])
		}
	}
}

func (s *secrets) addRandom(text string) {
	for _, run := range longRun.FindAllString(placeholder.ReplaceAllString(text, " "), -1) {
		if looksRandom(run) {
			s.add(run)
		}
	}
}

// looksRandom tells a key from words, which seldom change case or run into digits.
func looksRandom(run string) bool {
	flips := 4*len(digitFlip.FindAllString(run, -1)) + len(caseFlip.FindAllString(run, -1))
	return hexadecimal.MatchString(run) || 3*flips >= len(run)
}

// gatherCompared finds the constants that a secret variable is tested against.
func (s *secrets) gatherCompared(test *condition.Condition) {
	if test != nil {
		s.gatherComparedIn(test.Term())
	}
}

func (s *secrets) gatherComparedIn(whole *condition.Term) {
	whole.Walk(func(term *condition.Term) {
		operator := term.Op
		if operator == condition.Equation {
			operator = term.Text
		}
		if operator != "==" && operator != "!=" {
			return
		}
		for side, operand := range term.Args {
			other := term.Args[1-side]
			if operand.Op == condition.Variable && s.isSecret(operand.Text) && (other.Op == condition.Text || other.Op == condition.Number) {
				s.add(other.Text)
			}
		}
	})
}

func (s *secrets) hide(text string) string {
	hidden, _ := s.mask(text)
	return hidden
}

// mask returns text without its secrets, and the secrets that it had.
func (s *secrets) mask(text string) (hidden string, found []string) {
	if bare := strings.TrimSpace(scheme.ReplaceAllString(text, "")); s.values[bare] { // however short it is
		return strings.TrimSuffix(strings.TrimRight(text, " \t"), bare) + variables.Mask, []string{bare}
	}
	replace := func(value string) string {
		if placeholder.ReplaceAllString(value, "") == "" {
			return value
		}
		found = append(found, value)
		return variables.Mask
	}
	hidden = anyURL.ReplaceAllStringFunc(text, func(url string) string { return maskURL(url, replace) })
	if redacted := s.vars.Redact(hidden); redacted != hidden {
		for value := range s.values {
			if strings.Count(hidden, value) > strings.Count(redacted, value) {
				found = append(found, value)
			}
		}
		hidden = redacted
	}
	return hidden, found
}

func maskURL(url string, replace func(string) string) string {
	parts := anyURL.FindStringSubmatch(url)
	login := parts[2]
	if user, password, both := strings.Cut(login, ":"); both && password != "" {
		login = user + ":" + replace(password) + "@"
	} else if login != "" {
		login = replace(login) + "@"
	}
	query := parameter.ReplaceAllStringFunc(parts[5], func(pair string) string {
		if named := parameter.FindStringSubmatch(pair); variables.Authenticates(named[2]) {
			return named[1] + named[2] + "=" + replace(named[3])
		}
		return pair
	})
	return parts[1] + login + parts[3] + parts[4] + query
}

// hideBoth masks an old and a new value, either of which may be nil, and says whether a secret in them changed.
func (s *secrets) hideBoth(before, after *document.Node) (hiddenBefore, hiddenAfter *document.Node, changed bool) {
	hiddenBefore, oldSecrets := s.maskValue(before)
	hiddenAfter, newSecrets := s.maskValue(after)
	if before == nil || after == nil {
		return hiddenBefore, hiddenAfter, false
	}
	looksTheSame := string(hiddenBefore.JSON()) == string(hiddenAfter.JSON()) && len(oldSecrets) > 0
	return hiddenBefore, hiddenAfter, looksTheSame || !slices.Equal(oldSecrets, newSecrets)
}

func (s *secrets) maskValue(value *document.Node) (hidden *document.Node, found []string) {
	if value == nil {
		return nil, nil
	}
	hidden = value.Transform(func(scalar *document.Node) *document.Node {
		masked, inScalar := s.mask(scalar.Text)
		found = append(found, inScalar...)
		if masked == scalar.Text {
			return scalar
		}
		return document.Text(masked)
	})
	slices.Sort(found)
	return hidden, found
}
