package studio

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/recordfile"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

// A mask shows each secret of a flow's files as ***(N). The number lets an edit
// move or keep a secret that the page never had.
type mask struct {
	secrets *recordfile.Secrets
	// files have the placeholders of a record, with which the flow still compiles.
	files map[string]json.RawMessage
	marks *strings.Replacer
	// stored is the main file, and shown the same as the page gets it.
	stored, shown *document.Node
}

var mark = regexp.MustCompile(`\*\*\*\(\d+\)`)

// newMask returns nil for a file that cannot be parsed.
func newMask(now *snapshot, given map[string]string) *mask {
	m := &mask{secrets: recordfile.NewSecrets(), stored: (&document.Reader{File: now.main}).Parse(now.files[now.main])}
	if m.stored == nil {
		return nil
	}
	declared := &variables.Declared{}
	if known := cmp.Or(now.flow, now.agent.Flow); known != nil {
		declared = &graph.Of(known).Declared
	}
	vars := &variables.Vars{}
	vars.Bind(declared, nil)
	var sent []string
	for _, value := range credentialsIn(m.stored, false) {
		names := template.New(value).Names()
		sent = append(sent, names...)
		if len(names) == 0 {
			m.secrets.Add(value)
		}
	}
	isSecret := func(name string) bool { return vars.Secret(name) || slices.Contains(sent, name) }
	for _, credential := range declared.Credentials {
		m.secrets.Add(credential)
	}
	for _, values := range []map[string]string{declared.Defaults, given} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if isSecret(name) {
				m.secrets.Add(values[name])
			}
		}
	}
	m.files = m.secrets.HideFiles(&graph.Graph{Files: now.files}, isSecret)

	var pairs []string
	for i, placeholder := range m.secrets.Fresh() {
		pairs = append(pairs, placeholder, fmt.Sprintf("%s(%d)", variables.Mask, i+1))
	}
	m.marks = strings.NewReplacer(pairs...)
	hidden, _ := document.ParseJSON(m.files[now.main]) // it was written from a tree
	m.shown = hidden.Transform(func(scalar *document.Node) *document.Node {
		if marked := m.marks.Replace(scalar.Text); marked != scalar.Text {
			return document.Text(marked)
		}
		return scalar
	})
	return m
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

// restore puts the secrets back into a value from the page.
func (m *mask) restore(value *document.Node) (*document.Node, error) {
	whole, parts := map[string]*document.Node{}, map[string]string{}
	eachPair(m.shown, m.stored, func(shown, stored *document.Node) {
		marks := mark.FindAllString(shown.Text, -1)
		if len(marks) == 0 {
			return
		}
		whole[shown.Text] = stored
		around := mark.Split(shown.Text, -1)
		for i := range around {
			around[i] = regexp.QuoteMeta(around[i])
		}
		pattern, err := regexp.Compile(`(?s)^` + strings.Join(around, `(.+?)`) + `$`)
		if err != nil || stored.Text == shown.Text {
			return
		}
		if found := pattern.FindStringSubmatch(stored.Text); found != nil {
			for i, each := range marks {
				parts[each] = cmp.Or(parts[each], found[i+1])
			}
		}
	})
	var err error
	restored := value.Transform(func(scalar *document.Node) *document.Node {
		if stored := whole[scalar.Text]; stored != nil || !mark.MatchString(scalar.Text) {
			return cmp.Or(stored, scalar)
		}
		return document.Text(mark.ReplaceAllStringFunc(scalar.Text, func(each string) string {
			if parts[each] == "" {
				err = refused("%s stands for no secret of this file; type the value again", each)
			}
			return parts[each]
		}))
	})
	return restored, err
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
