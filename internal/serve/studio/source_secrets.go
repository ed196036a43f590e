package studio

import (
	"regexp"
	"strings"

	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/document"
	search "github.com/callflow/callflow/internal/core/mask"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/internal/verify/diff"
)

// A span is the bytes of a text from start up to end.
type span struct{ start, end int }

var (
	comment = regexp.MustCompile(`(?m)(?:^|\s)#.*`)
	// nameThenValue ends where a value starts: after a key, in an assignment or in a comparison.
	nameThenValue = regexp.MustCompile(`([\w-]+)(?:\}\})?\\?["']?[ \t]*(?:[:=]|[=!]=)[ \t]*`)
	valueAtStart  = regexp.MustCompile(`^=?[ \t]*(?:\\"([^"\\\r\n]*)|"((?:[^"\\\r\n]|\\.)*)|'([^'\r\n]*)|([|>][-+]?\s+\S+|\{\{[^\r\n]*|[^\s{\[](?:\{\{[^{}]*\}\}|[^\r\n,}\]&])*))`)
	listOfSecrets = regexp.MustCompile(`\bsecrets"?:\s*(\[[^\]]*|(?:\s*- .*)+)`)
	passwordInURL = regexp.MustCompile(`://[^\s/:@]*:([^\s/@]+)@`)
	word          = regexp.MustCompile(`\w+`)
)

// secretSpans finds the secrets in the text of an agent's own file.
func (s *studio) secretSpans(now *snapshot, text string) []span {
	f := &spanFinder{text: text}
	m := s.maskOf(now)
	var root *document.Node
	if m != nil {
		root = m.stored
	}
	declared := declaredIn(now, root)
	if m != nil && f.addParsed(now, m) {
		for _, at := range comment.FindAllStringIndex(text, -1) {
			f.addLikely(span{at[0], at[1]}, declared)
		}
	} else {
		s.maskOf(lastGood(now)) // so that the vault has its secrets
		declared.SecretNames = append(declared.SecretNames, secretNamesIn(text)...)
		f.addLikely(span{0, len(text)}, declared)
		f.addEverywhere(s.vaults.of(now.agent.ID).spellings())
	}
	if m != nil {
		for _, value := range m.secrets.Values() {
			f.addEverywhere([]string{value})
		}
	}
	for _, at := range mark.FindAllStringIndex(text, -1) { // so that it comes back as it was
		f.spans = append(f.spans, span{at[0], at[1]})
	}
	return f.spans
}

type spanFinder struct {
	text  string
	spans []span
}

// addParsed adds what the mask hides in each scalar. It reports whether the text could be laid out.
func (f *spanFinder) addParsed(now *snapshot, m *mask) bool {
	file, err := rewrite.Open(now.main, now.files[now.main])
	if err != nil {
		return false
	}
	places, err := file.Spans()
	if err != nil {
		return false
	}
	eachPair(m.shown, m.stored, func(shown, stored *document.Node) {
		place := span{places[stored.Pos][0], places[stored.Pos][1]}
		for _, marked := range mark.FindAllString(shown.Text, -1) {
			hidden, _ := m.vault.behind(marked) // the mask has just made it
			// With escapes or folded over lines, it cannot be told from the rest of its value.
			if f.addWithin(place, hidden.spelling) < strings.Count(stored.Text, hidden.spelling) {
				f.spans = append(f.spans, place)
			}
		}
	})
	return true
}

// eachPair visits the scalars at the same place in two trees of one shape.
func eachPair(a, b *document.Node, visit func(a, b *document.Node)) {
	for i := range a.Items {
		eachPair(a.Items[i], b.Items[i], visit)
	}
	for i := range a.Fields {
		eachPair(a.Fields[i].Value, b.Fields[i].Value, visit)
	}
	if a.Kind < document.List {
		visit(a, b)
	}
}

func (f *spanFinder) addWithin(place span, value string) (found int) {
	for from := place.start; value != ""; found++ {
		offset := strings.Index(f.text[from:place.end], value)
		if offset < 0 {
			break
		}
		f.spans = append(f.spans, span{from + offset, from + offset + len(value)})
		from += offset + len(value)
	}
	return found
}

func (f *spanFinder) addEverywhere(values []string) {
	for _, value := range values {
		if len(value) >= search.Shortest {
			f.addWithin(span{0, len(f.text)}, value)
		}
	}
}

// addLikely goes by looks alone, for text that is no tree: a comment, or a file that does not parse.
func (f *spanFinder) addLikely(place span, declared *variables.Declared) {
	text := f.text[place.start:place.end]
	var values []string
	words := document.Object()
	eachNamedValue(text, func(name string, value span) {
		typed := strings.TrimSpace(text[value.start:value.end])
		if (variables.Authenticates(name) || declared.Secret(name)) && isTypedOut(typed) {
			f.addWithin(span{place.start + value.start, place.start + value.end}, typed)
			values = append(values, typed)
		}
		if !strings.ContainsAny(typed, " \n") {
			words.Fields = append(words.Fields, document.Field{Key: name, Value: document.Text(typed)})
		}
	})
	for _, password := range passwordInURL.FindAllStringSubmatchIndex(text, -1) {
		f.spans = append(f.spans, span{place.start + password[2], place.start + password[3]})
	}
	// Any of it may be a script, and any word a header's value.
	suspects := document.Texts("code", text).With("headers", words)
	f.addEverywhere(append(values, diff.Credentials(declared, suspects)...))
}

var onlyVariables = regexp.MustCompile(`(?i)^(?:bearer|basic|token)?\s*(?:\{\{[^{}]*\}\}.?)*$`)

func isTypedOut(value string) bool {
	return value != "true" && value != "false" && !onlyVariables.MatchString(value)
}

func eachNamedValue(text string, visit func(name string, value span)) {
	for _, name := range nameThenValue.FindAllStringSubmatchIndex(text, -1) {
		const longestValue = 8 << 10
		value := valueAtStart.FindStringSubmatchIndex(text[name[1]:min(len(text), name[1]+longestValue)])
		for group := 2; group < len(value); group += 2 {
			if value[group] >= 0 {
				visit(text[name[2]:name[3]], span{name[1] + value[group], name[1] + value[group+1]})
			}
		}
	}
}

// secretNamesIn finds the variables that text lists as secrets, or sends as credentials.
func secretNamesIn(text string) (names []string) {
	for _, list := range listOfSecrets.FindAllStringSubmatch(text, -1) {
		names = append(names, word.FindAllString(list[1], -1)...)
	}
	eachNamedValue(text, func(name string, value span) {
		if variables.Authenticates(name) {
			names = append(names, template.New(text[value.start:value.end]).Names()...)
		}
	})
	return names
}
