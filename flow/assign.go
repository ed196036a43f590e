package flow

import (
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/internal/core/usage"
)

const maxAssignments = 100

// assignments reads set and compute, in the file's order.
func (c *compiler) assignments(node *graph.Node) {
	for _, field := range node.Source.Fields {
		isOne := field.Key == catalog.Set.Key || field.Key == catalog.Compute.Key
		if !isOne || c.Map(node.Source, field.Key) != field.Value {
			continue
		}
		for _, entry := range loader.Bounded(c.Loader, field.Value.Fields, maxAssignments, node.Source, field.Key) {
			assignment := graph.Assignment{Name: c.ownName(entry.Key, entry.Pos), Source: entry.Value}
			switch {
			case entry.Value.Kind == document.Null:
			case field.Key == catalog.Set.Key:
				assignment.Template = graph.NewJSON(entry.Value)
			default:
				assignment.Expression = c.expression(entry)
			}
			node.Assignments = append(node.Assignments, assignment)
		}
	}
}

// ownName reads the name of a variable that a node itself stores.
func (c *compiler) ownName(written string, pos document.Pos) string {
	name := loader.VariableName(written)
	if name == "" {
		c.Errorf(pos, "bad-value", "a variable needs a name")
	} else if usage.System(name) {
		c.Errorf(pos, "bad-value", "%s is a system variable, which a node cannot set; choose another name", name)
	}
	return name
}

func (c *compiler) expression(entry document.Field) *condition.Expression {
	if entry.Value.Kind >= document.List {
		c.Errorf(entry.Value.Pos, "wrong-type", "what compute gives %s is %v, but must be an expression; quote it, or use set", entry.Key, entry.Value.Kind)
		return nil
	}
	compiled, err := condition.NewExpression(entry.Value.Text)
	if err != nil {
		c.Errorf(entry.Value.Pos, "bad-condition", "the expression for %s does not compile: %v", entry.Key, err)
		return nil
	}
	c.warnOfBraces(compiled.Term(), entry.Value.Pos, catalog.Compute.Key)
	return compiled
}
