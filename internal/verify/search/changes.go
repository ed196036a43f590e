package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/jsonpath"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// A holding is one state of one variable: the value that it started with, and
// the value that an owner has stored over that.
type holding struct{ start, owner, stored int32 }

func (h holding) value() int32 {
	if h.owner == byNobody {
		return h.start
	}
	return h.stored
}

// A change is what one step may do to one variable.
type change struct {
	variable *variable
	owner    int32
	// stores are the values that an example may store, and anyOf those that a proof must allow.
	stores, anyOf []int
	// optional says that it may store nothing; drops then says whose value goes.
	optional bool
	drops    func(owner int32) bool
	// drift is any change at all, which only a proof allows.
	drift bool

	// Where the value goes in an input: at a path of a result, in an argument of a kind, or on the keypad.
	path     *jsonpath.Path
	argument *document.Node
	keyed    bool
}

// An effect is what a change may do to a value that one owner holds.
type effect struct {
	// One of the owners stores one of the values.
	owners []int32
	values []int
	// stays says that the old value may be left, and goes that it may be dropped.
	stays, goes bool
}

func (c *change) effectOn(holder int32, m mode) effect {
	e := effect{owners: []int32{c.owner}, values: c.stores}
	if m.proving {
		e.values = c.anyOf
	}
	switch {
	case c.drift && !m.proving:
		return effect{stays: true}
	case c.drift:
		e.owners = nil
		for owner := byModel; owner < len(c.variable.owners); owner++ {
			e.owners = append(e.owners, int32(owner))
		}
		e.goes = true
	case len(e.values) > 0 && (!c.optional || m.trusting):
	case holder == byNobody || c.drops == nil:
		e.stays = true
	default:
		e.stays = !c.drops(holder)
		e.goes = !e.stays || m.proving && holder == byOtherTools && c.owner == byOtherTools
	}
	return e
}

// after returns what a holding can become in an example, the most natural first.
func (c *change) after(h holding, m mode) (next []holding) {
	e := c.effectOn(h.owner, m)
	for _, value := range e.values {
		next = append(next, holding{h.start, c.owner, int32(value)})
	}
	if e.goes {
		return append(next, holding{start: h.start})
	}
	if e.stays {
		return append(next, h)
	}
	return next
}

// replacements are the holdings that can take the place of one with this start.
func (e effect) replacements(start int) (rows []row) {
	for _, owner := range e.owners {
		rows = append(rows, row{int32(start), owner, bitsOf(e.values...)})
	}
	if e.goes {
		rows = append(rows, rowOf(holding{start: int32(start)}))
	}
	return rows
}

func (c *change) rowsAfter(r row, m mode) (rows []row) {
	e := c.effectOn(r.owner, m)
	for start := range r.starts() {
		rows = append(rows, e.replacements(start)...)
	}
	if e.stays {
		rows = append(rows, r)
	}
	return rows
}

func driftOf(v *variable) *change {
	return &change{variable: v, drift: true, anyOf: v.where(func(value) bool { return true })}
}

// withOutcomes adds that the remembered outcomes of tests on a changed variable are forgotten.
func withOutcomes(changes []*change) []*change {
	for _, c := range changes {
		changes = append(changes, each(c.variable.outcomes, driftOf)...)
	}
	return changes
}

func (vs *variableSet) addSystemChanges() {
	for _, v := range vs.all {
		if v.drifts {
			vs.drifts = append(vs.drifts, driftOf(v))
		}
	}
	vs.drifts = withOutcomes(vs.drifts)
	if v := vs.byName[usage.ToolError]; v != nil && !v.written {
		// No scenario can choose the message, so it gets one that no test looks for.
		vs.refusal = []*change{{variable: v, owner: byModel, stores: []int{v.find(errorPrefix + sampleFailure)}, anyOf: v.where(isSet)}}
	}
	if v := vs.byName[usage.LastUserMessage]; v != nil && !v.written {
		said := v.where(func(sample value) bool { return sample.text != "" && sample.text == strings.TrimSpace(sample.text) })
		vs.turn = []*change{{variable: v, owner: byModel, stores: said, anyOf: driftOf(v).anyOf}}
	}
}

type changeKey struct {
	of     any
	failed bool
}

func (vs *variableSet) cached(key changeKey, build func() []*change) []*change {
	changes, known := vs.changes[key]
	if !known {
		changes = withOutcomes(build())
		vs.changes[key] = changes
	}
	return changes
}

// changesOf returns what a tool's result does.
func (vs *variableSet) changesOf(tool *graph.Tool, failed bool) []*change {
	return vs.cached(changeKey{tool, failed}, func() (changes []*change) {
		if !failed {
			changes = vs.extraction(tool)
		}
		for _, output := range tool.Outputs {
			changes = append(changes, vs.output(tool, output, failed))
		}
		if v := vs.byName[tool.StatusVariable]; tool.StatusVariable != "" {
			status := []int{v.find(map[bool]string{false: "success", true: "failure"}[failed])}
			changes = append(changes, &change{variable: v, owner: v.ownerFor(tool), stores: status, anyOf: status})
		}
		if v := vs.byName[usage.ToolError]; v != nil && !v.written {
			c := &change{variable: v, owner: byModel, drops: func(int32) bool { return true }}
			if failed {
				c.anyOf = v.where(isSet)
				c.stores = v.where(func(sample value) bool {
					return len(sample.text) > len(errorPrefix) && strings.HasPrefix(sample.text, errorPrefix)
				})
			}
			changes = append(changes, c)
		}
		return changes
	})
}

func (vs *variableSet) output(tool *graph.Tool, output graph.Output, failed bool) *change {
	v := vs.byName[output.Name]
	c := &change{variable: v, owner: v.ownerFor(tool), optional: true, path: output.Path}
	if !failed {
		c.stores = v.where(func(sample value) bool {
			return sample.set && (!output.Path.AsList() || document.ListIn(sample.text) != nil)
		})
		c.anyOf = v.where(isSet)
	}
	// The interpreter's own code says whose value an empty result drops.
	alone := graph.Tool{Key: tool.Key, Outputs: []graph.Output{output}}
	known := map[int32]bool{}
	c.drops = func(owner int32) bool {
		if _, asked := known[owner]; !asked {
			vars := &variables.Vars{Collected: map[string]variables.Value{v.name: {Text: "old", Tool: v.owners[owner]}}}
			vars.Bind(&variables.Declared{}, sampleScope{})
			behaviour.Action{Tool: &alone, Vars: vars}.Finish(nodes.ToolResult{IsError: failed, Text: emptyResult(output.Path)}, false)
			known[owner] = len(vars.Collected) == 0
		}
		return known[owner]
	}
	return c
}

// emptyResult returns a text in which a path finds nothing.
func emptyResult(path *jsonpath.Path) string {
	if path.AsList() {
		return sampleFailure
	}
	return ""
}

// entryAt returns what an entry on the keypad does at a node that collects it.
func (vs *variableSet) entryAt(collect *graph.Collect) []*change {
	return vs.cached(changeKey{of: collect}, func() []*change {
		v := vs.byName[collect.Into]
		c := v.storing(v.where(isSet), true)
		c.keyed = true
		c.stores = v.where(func(sample value) bool {
			fits := collect.DigitLimit == 0 || len(sample.text) <= collect.DigitLimit
			ended := collect.Terminator != "" && strings.Contains(sample.text, collect.Terminator)
			return sample.text != "" && strings.Trim(sample.text, "0123456789*#") == "" && fits && !ended
		})
		return []*change{c}
	})
}

// sampleKeys are a whole entry.
func sampleKeys(collect *graph.Collect) string {
	digits := strings.ReplaceAll("4812", collect.Terminator, "")
	length := cmp.Or(collect.DigitLimit, len(digits))
	return strings.Repeat(digits, length)[:length]
}

// startOf returns what a tool does as it starts in the background: it forgets its last result.
func (vs *variableSet) startOf(tool *graph.Tool) []*change {
	return vs.cached(changeKey{of: &tool.Background}, func() []*change {
		return each(behaviour.Action{Tool: tool}.Outputs(), func(name string) *change {
			v := vs.byName[name]
			return &change{variable: v, owner: v.ownerFor(tool), drops: func(owner int32) bool { return v.owners[owner] == tool.Key }}
		})
	})
}

// extractionBy returns what an extract node does.
func (vs *variableSet) extractionBy(action *graph.Tool) []*change {
	return vs.cached(changeKey{of: &action.Variables}, func() []*change { return vs.extraction(action) })
}

func (vs *variableSet) extraction(tool *graph.Tool) []*change {
	return each(tool.Variables, func(wanted graph.Variable) *change {
		v := vs.byName[wanted.Name]
		if wanted.ChoicesFrom != nil { // the list may hold anything
			wanted.Type, wanted.ChoicesFrom = "string", nil
		}
		alone := behaviour.Action{Tool: &graph.Tool{Variables: []graph.Variable{wanted}}}
		fits := func(sample value) bool {
			found, _ := alone.Extracted(document.Object().With(v.name, document.Text(sample.text)))
			return sample.set && len(found) == 1 && found[0].Value.Text == sample.text
		}
		listed := wanted.Type == "boolean" || wanted.Type == "enum" && len(wanted.Choices) > 0
		return &change{
			variable: v, owner: byModel, optional: true, argument: document.Object().With("type", document.Text(wanted.Type)),
			stores: v.where(fits),
			anyOf: v.where(func(sample value) bool {
				return fits(sample) || !listed && !sample.pinned || sample.set && slices.Contains(wanted.Choices, sample.text)
			}),
		}
	})
}

// parametersOf returns what the model stores as it takes an edge.
func (vs *variableSet) parametersOf(edge *graph.Edge) []*change {
	return vs.cached(changeKey{of: edge}, func() []*change {
		return each(usage.ParametersIn(edge), func(field document.Field) *change {
			v := vs.byName[field.Key]
			return &change{
				variable: v, owner: byModel, optional: true, argument: field.Value, anyOf: v.where(isSet),
				stores: v.where(func(sample value) bool {
					given := schema.Convert(field.Value, document.Text(sample.text))
					return sample.set && given.String() == sample.text && schema.Validate(field.Value.JSON(), given, true) == nil
				}),
			}
		})
	})
}
