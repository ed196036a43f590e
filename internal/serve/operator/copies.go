package operator

import (
	"regexp"
	"slices"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

// copies are the variables that set or compute may make from certain values. A copy may
// be a part of a value, or another spelling of it, which no search for that value finds.
type copies map[string]bool

// copiesOf follows the placeholders for which isOriginal holds through all of a flow's assignments.
func copiesOf(g *graph.Graph, isOriginal func(placeholder string) bool) copies {
	found := copies{}
	madeFrom := map[string][]string{}
	var queue []string
	for _, node := range g.Nodes {
		for _, assignment := range node.Assignments {
			for _, placeholder := range readBy(assignment) {
				if isOriginal(placeholder) {
					queue = append(queue, assignment.Name)
				}
				for _, name := range namesBehind(placeholder) {
					madeFrom[name] = append(madeFrom[name], assignment.Name)
				}
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		if name := queue[i]; !found[name] {
			found[name] = true
			queue = append(queue, madeFrom[name]...)
		}
	}
	return found
}

// originalsOf returns the variables, and the parts of variables, that these names may be made from.
func originalsOf(g *graph.Graph, names []string) []string {
	sources := map[string][]string{}
	for _, node := range g.Nodes {
		for _, assignment := range node.Assignments {
			sources[assignment.Name] = append(sources[assignment.Name], readBy(assignment)...)
		}
	}
	queue := slices.Clone(names)
	for i := 0; i < len(queue); i++ {
		for _, name := range namesBehind(queue[i]) {
			for _, placeholder := range sources[name] {
				queue = append(queue, template.ParseReference(placeholder).Name)
			}
			delete(sources, name)
		}
	}
	return queue[len(names):]
}

func (c copies) has(placeholder string) bool {
	return slices.ContainsFunc(namesBehind(placeholder), func(name string) bool { return c[name] })
}

func (c copies) namedIn(code string) bool {
	for name := range c {
		if whole, _ := regexp.MatchString(`(^|\W)`+regexp.QuoteMeta(name)+`(\W|$)`, code); whole {
			return true
		}
	}
	return false
}

// readBy returns the placeholders whose values may show in what an assignment stores.
func readBy(assignment graph.Assignment) (placeholders []string) {
	if assignment.Expression == nil || assignment.Expression.IsTest() {
		return placeholdersIn(assignment.Template)
	}
	assignment.Expression.Term().Walk(func(term *condition.Term) {
		if term.Op == condition.Variable {
			placeholders = append(placeholders, term.Text)
		}
	})
	return placeholders
}

// placeholdersIn takes nil for none.
func placeholdersIn(value *graph.JSON) (placeholders []string) {
	if value == nil {
		return nil
	}
	value.Root.Transform(func(scalar *document.Node) *document.Node {
		placeholders = append(placeholders, template.New(scalar.Text).Names()...)
		return scalar
	})
	return placeholders
}

// namesBehind returns every variable that a placeholder may read.
func namesBehind(placeholder string) []string {
	reference := template.ParseReference(placeholder)
	return []string{placeholder, reference.Name, reference.Root}
}

// givesSecret reports whether a placeholder reads a secret of own, a part of one, or a value with one in it.
func givesSecret(own *variables.Vars, placeholder string) bool {
	value, _ := template.ParseReference(placeholder).Pick(own.Lookup)
	return value != "" && (own.Secret(placeholder) || own.Redact(value) != value)
}
