package analysis

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/verify/search"
)

// A RulesFile holds rules, inputs and findings to ignore outside the flow's own
// file, which suits an export that is overwritten.
type RulesFile struct {
	name string
	root *document.Node
}

// LoadRules reads a file of rules. A fault in it comes as flow.Problems.
func LoadRules(path string) (*RulesFile, error) {
	data, err := document.ReadFile(disk.Open, path)
	if err != nil {
		return nil, err
	}
	r := &document.Reader{File: path}
	root := r.Parse(data)
	if root != nil && root.Kind == document.List {
		root = document.Object().With("rules", root)
	}
	if r.Expect(root, document.Map, "a file of rules") {
		r.Unknown(root, []string{"rules", "inputs", "ignore"}, r.Errorf)
	}
	if r.Failed() {
		return nil, export(r.Problems())
	}
	return &RulesFile{path, root}, nil
}

// settings are what the author has told the checker.
type settings struct {
	rules  []*rule
	inputs []search.Input
	// declares says that there is a list of inputs, so that all others are mistakes.
	declares bool
	ignored  map[ignored]bool
	problems []document.Problem
}

// ignored is a code to leave out at a node, or with nil everywhere.
type ignored struct {
	code string
	node *graph.Node
}

func (s *settings) ignores(code string, node *graph.Node) bool {
	return s.ignored[ignored{code, nil}] || node != nil && (s.ignored[ignored{code, node}] || s.ignored[ignored{code, node.Parent}])
}

func (s *settings) declared(name string) bool {
	return slices.ContainsFunc(s.inputs, func(input search.Input) bool { return input.Name == name })
}

type settingsReader struct {
	document.Reader
	*settings
	graph *graph.Graph
}

func readSettings(g *graph.Graph, options Options) *settings {
	r := &settingsReader{settings: &settings{ignored: map[ignored]bool{}}, graph: g}
	for _, code := range options.Ignore {
		r.ignored[ignored{code, nil}] = true
	}
	files := []*RulesFile{{g.File, g.Source}}
	if g.Agent != g.Source { // beside an export's flow, they must not go unread
		files = append(files, &RulesFile{g.File, g.Agent})
	}
	if options.Rules != nil {
		files = append(files, options.Rules)
	}
	for _, file := range files {
		r.File = file.name
		r.readInputs(file.root)
		r.readIgnored(file.root, nil)
		for _, source := range r.Maps(file.root, "rules") {
			r.readRule(source)
		}
	}
	for _, node := range g.Nodes {
		r.File, r.Node = node.File, node.ID
		r.readIgnored(node.Source, node)
	}
	r.problems = r.Problems()
	return r.settings
}

// oneOrMore returns the items of a list, or a lone value as a list.
func oneOrMore(value *document.Node) []*document.Node {
	switch {
	case value == nil:
		return nil
	case value.Kind == document.List:
		return value.Items
	default:
		return []*document.Node{value}
	}
}

func (r *settingsReader) readInputs(root *document.Node) {
	r.declares = r.declares || root.Get("inputs") != nil
	for _, entry := range oneOrMore(root.Get("inputs")) {
		switch entry.Kind {
		case document.Map:
			for _, field := range entry.Fields {
				r.readInput(field.Key, field.Value)
			}
		case document.List, document.Null:
			r.Expect(entry, document.String, "the name of an input")
		default:
			r.readInput(entry.Text, entry)
		}
	}
}

func (r *settingsReader) readInput(name string, source *document.Node) {
	if source.Kind == document.List {
		source = document.Object().With("values", source)
	}
	r.Unknown(source, []string{"description", "example", "values", "optional"}, r.Errorf)
	input := search.Input{Name: name, Example: r.Text(source, "example"), Optional: r.Bool(source, "optional", false)}
	for _, value := range r.List(source, "values") {
		input.Values = append(input.Values, value.String())
	}
	r.inputs = append(slices.DeleteFunc(r.inputs, func(earlier search.Input) bool { return earlier.Name == name }), input)
}

func (r *settingsReader) readIgnored(root *document.Node, at *graph.Node) {
	for _, entry := range oneOrMore(root.Get("ignore")) {
		code, node := entry.String(), at
		if entry.Kind == document.Map {
			r.Unknown(entry, []string{"code", "node", "reason"}, r.Errorf)
			code = r.Required(entry, "code", "an entry of ignore")
			if id := entry.Get("node"); id != nil {
				node = r.findNode(id, "ignore", r.Warnf)
				if node == nil {
					continue
				}
			}
		}
		// The loader has codes of its own that start like these.
		loaders := strings.HasPrefix(code, "unknown-") || strings.HasPrefix(code, "bad-")
		if hint := spell.Hint(code, findingCodes); hint != "" && !loaders && !slices.Contains(findingCodes, code) {
			r.Warnf(entry.Pos, "bad-value", "no finding has the code %q%s", code, hint)
		}
		r.ignored[ignored{code, node}] = true
	}
}

// findNode takes a node's id, or a name that only one node has.
func (r *settingsReader) findNode(id *document.Node, what string, report func(document.Pos, string, string, ...any)) *graph.Node {
	switch named := r.graph.MeantBy(id.String()); len(named) {
	case 1:
		return named[0]
	case 0:
		report(id.Pos, "unknown-node", "%s names %q, which is not a node%s", what, id, r.Hint(id.String(), idsOf(r.graph.Nodes)))
	default:
		report(id.Pos, "unknown-node", "%s names %q, which is the name of %s; give an id", what, id, listed(named))
	}
	return nil
}

func idsOf(nodes []*graph.Node) (ids []string) {
	for _, node := range nodes {
		ids = append(ids, node.ID)
	}
	return ids
}
