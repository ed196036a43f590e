package studio

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/recordfile"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/internal/verify/diff"
)

// A mask shows each secret of a flow's files by its mark in a vault.
type mask struct {
	vault   *vault
	secrets *recordfile.Secrets
	// files have the placeholders of a record, with which the flow still compiles.
	files map[string]json.RawMessage
	// marks turns those placeholders into marks.
	marks *strings.Replacer
	// stored is the main file, and shown the same as the page gets it.
	stored, shown *document.Node
}

// maskOf returns a mask whose marks an edit may use, or nil for a file that cannot be parsed.
func (s *studio) maskOf(now *snapshot) *mask { return s.vaults.of(now.agent.ID).mask(now, s.Variables) }

// newMask is for a version that is only looked at. It too returns nil for a file that cannot be parsed.
func newMask(now *snapshot, given map[string]string) *mask { return new(vault).mask(now, given) }

func (v *vault) mask(now *snapshot, given map[string]string) *mask {
	m := &mask{vault: v, secrets: recordfile.NewSecrets(), stored: (&document.Reader{File: now.main}).Parse(now.files[now.main])}
	if m.stored == nil {
		return nil
	}
	declared := declaredIn(now, m.stored)
	m.gather(now, declared, given)
	vars := &variables.Vars{}
	vars.Bind(declared, nil)
	m.files = m.secrets.HideFiles(&graph.Graph{Files: now.files}, vars.Secret)

	hidden, _ := document.ParseJSON(m.files[now.main]) // it was written from a tree
	values := m.secrets.Values()
	m.shown = m.marked(hidden, m.stored, slices.Collect(maps.Keys(values)))

	// Only what the file itself holds gets a number: an edit must not be able to spell out a value of --var.
	held := v.spellings()
	var pairs []string
	for placeholder, value := range values {
		if slices.Contains(held, value) {
			pairs = append(pairs, placeholder, v.markText(value))
		} else {
			pairs = append(pairs, placeholder, variables.Mask)
		}
	}
	m.marks = strings.NewReplacer(pairs...)
	return m
}

// hide masks a message. A nil mask has nothing to hide.
func (m *mask) hide(text string) string {
	if m == nil {
		return text
	}
	return m.secrets.Mask(text)
}

// declaredIn says which variables are secret, also in a flow that does not compile. The root may be nil.
func declaredIn(now *snapshot, root *document.Node) *variables.Declared {
	declared := variables.Declared{}
	if known := cmp.Or(now.flow, now.agent.Flow); known != nil {
		declared = graph.Of(known).Declared
	}
	declared.SecretNames = slices.Clone(declared.SecretNames)
	if root == nil {
		return &declared
	}
	for _, value := range credentialsIn(root, false) {
		declared.SecretNames = append(declared.SecretNames, template.New(value).Names()...)
	}
	if listed := engineIn(root).Get("secrets"); listed != nil {
		for _, name := range listed.Items {
			declared.SecretNames = append(declared.SecretNames, name.Text)
		}
	}
	return &declared
}

func (m *mask) gather(now *snapshot, declared *variables.Declared, given map[string]string) {
	for _, value := range credentialsIn(m.stored, false) {
		if len(template.New(value).Names()) == 0 {
			m.secrets.Add(value)
		}
	}
	roots := []*document.Node{m.stored}
	for name, data := range now.files {
		if name != now.main {
			roots = append(roots, (&document.Reader{File: name}).Parse(data))
		}
	}
	for _, credential := range slices.Concat(declared.Credentials, diff.Credentials(declared, roots...)) {
		m.secrets.Add(credential)
	}
	for _, values := range []map[string]string{declared.Defaults, given} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if declared.Secret(name) {
				m.secrets.Add(values[name])
			}
		}
	}
}

// credentialsIn finds the values of authenticating headers and query
// parameters, which nothing else tells of a flow that does not compile.
func credentialsIn(node *document.Node, sent bool) (values []string) {
	for _, item := range node.Items {
		values = append(values, credentialsIn(item, false)...)
	}
	for _, field := range node.Fields {
		if sent && variables.Authenticates(field.Key) {
			values = append(values, field.Value.Text)
		}
		values = append(values, credentialsIn(field.Value, field.Key == "headers" || field.Key == "query_params")...)
	}
	return values
}

// marked returns the stored tree with a mark wherever the hidden one, of the same shape, has a placeholder.
func (m *mask) marked(hidden, stored *document.Node, placeholders []string) *document.Node {
	if stored.Kind < document.List {
		return m.markedScalar(hidden, stored, placeholders)
	}
	shown := &document.Node{Kind: stored.Kind, Pos: stored.Pos}
	for i, item := range stored.Items {
		shown.Items = append(shown.Items, m.marked(hidden.Items[i], item, placeholders))
	}
	for i, field := range stored.Fields {
		field.Value = m.marked(hidden.Fields[i].Value, field.Value, placeholders)
		shown.Fields = append(shown.Fields, field)
	}
	return shown
}

func (m *mask) markedScalar(hidden, stored *document.Node, placeholders []string) *document.Node {
	// Text that looks like a mark gets one, so that it comes back as it was.
	escape := func(text string) string { return mark.ReplaceAllStringFunc(text, m.vault.markText) }
	if hidden.Text == stored.Text {
		if strings.Contains(stored.Text, variables.Mask) {
			return document.Text(escape(stored.Text))
		}
		return stored
	}
	spans := spansBehind(hidden.Text, stored.Text, placeholders)
	if spans == nil || stored.Kind == document.Number {
		return document.Text(m.vault.markFor(secret{stored.Text, stored.Kind == document.Number}))
	}
	var shown strings.Builder
	done := 0
	for span := range slices.Chunk(spans, 2) {
		shown.WriteString(escape(stored.Text[done:span[0]]) + m.vault.markText(stored.Text[span[0]:span[1]]))
		done = span[1]
	}
	return document.Text(shown.String() + escape(stored.Text[done:]))
}

// spansBehind returns the start and end of what each placeholder took the place of. It
// returns nil if more than that has changed, as in JSON that was written anew.
func spansBehind(hidden, stored string, placeholders []string) []int {
	pattern := regexp.QuoteMeta(hidden)
	for _, placeholder := range placeholders {
		pattern = strings.ReplaceAll(pattern, regexp.QuoteMeta(placeholder), `(.+?)`)
	}
	compiled, err := regexp.Compile(`(?s)^` + pattern + `$`)
	if err != nil {
		return nil
	}
	if found := compiled.FindStringSubmatchIndex(stored); found != nil {
		return found[2:]
	}
	return nil
}
