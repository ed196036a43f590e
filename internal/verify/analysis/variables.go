package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/verify/search"
)

// phoneNames are supplied by every host of a phone call.
var phoneNames = []string{"user_number", "agent_number", "direction"}

// checkInputs returns the variables that only the host can set, and warns of those that look like mistakes.
func (c *checker) checkInputs() (inputs []string) {
	stored := slices.Sorted(maps.Keys(c.setters))
	known := slices.Concat(stored, slices.Sorted(maps.Keys(c.graph.Declared.Defaults)))
	for _, input := range c.inputs {
		known = append(known, input.Name)
	}
	for _, read := range usage.Inputs(c.graph) {
		name := read.Name
		if root := template.ParseReference(name).Root; !c.declared(name) && c.declared(root) {
			name = root
		}
		inputs = append(inputs, name)
		switch meant := spell.Nearest(name, known); {
		case c.declared(name) || slices.Contains(phoneNames, name):
		case c.declares:
			c.warn(read.Node, placeOf(read), codeUndeclared, "no node sets %q, and it is not under inputs%s", name, cmp.Or(spell.Hint(name, known), "; add it there if the host supplies it"))
		case meant != "" && slipOf(name, meant):
			c.warn(read.Node, placeOf(read), codeMisspelt, "no node sets %q; did you mean %q? If the host supplies it, list it under inputs", name, meant)
		}
	}
	c.checkTwinInputs()
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// checkTwinInputs also looks at names with a default filter, behind which a slip would never show.
func (c *checker) checkTwinInputs() {
	spellings := map[string]string{}
	for _, read := range usage.FromHost(c.graph) {
		bare := withoutSeparators.Replace(read.Name)
		twin, seen := spellings[bare]
		if !seen {
			spellings[bare] = read.Name
		} else if !c.declares || c.declared(read.Name) || read.HasDefault() {
			c.warn(read.Node, placeOf(read), codeMisspelt,
				"the inputs %q and %q differ only by a space or an underscore, so the host must give both; if they are one, spell them alike", twin, read.Name)
		}
	}
}

var withoutSeparators = strings.NewReplacer("_", "", " ", "")

// slipOf reports whether two names differ by one letter, a swap of two, or only
// in case and punctuation. Names that differ in a digit are a series.
func slipOf(name, meant string) bool {
	letters := func(text string) []rune {
		return []rune(strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(text)))
	}
	a, b := letters(name), letters(meant)
	long := len(a) > 4
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return len(a)+len(b) == 0 || long && (swapped || len(a) <= 1 && len(b) <= 1) && !slices.ContainsFunc(slices.Concat(a, b), unicode.IsDigit)
}

// placeOf finds the text that holds a variable's placeholder.
func placeOf(read usage.Read) document.Pos {
	if read.Source == nil {
		return document.Pos{}
	}
	pos, found := read.Source.Pos, read.Edge != nil
	read.Source.Transform(func(scalar *document.Node) *document.Node {
		if !found && strings.Contains(strings.ReplaceAll(scalar.Text, " ", ""), "{{"+strings.ReplaceAll(read.Placeholder, " ", "")+"}}") {
			pos, found = scalar.Pos, true
		}
		return scalar
	})
	return pos
}

var consequences = map[usage.Use]string{
	usage.Spoken:   "is spoken",
	usage.Prompted: "is put in the prompt",
	usage.Tested:   "is tested",
	usage.Assigned: "is used by set or compute",
	usage.Needed:   "is sent to the tool",
}

// checkUnset looks for a call that reads a variable before anything has set it.
// It trusts extractions and successful tools to give their values: otherwise
// every use of every variable would be reported.
func (c *checker) checkUnset() {
	reads := slices.DeleteFunc(slices.Clone(c.reads), func(read usage.Read) bool { return !c.mayComeEarly(read) })
	examples := c.space.Examples(c.whileUnset(reads), len(reads))
	early := map[string][]int{}
	for i, read := range reads {
		if examples[i] != nil {
			early[read.Name] = append(early[read.Name], i)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(early)) {
		first, path := reads[early[name][0]], examples[early[name][0]].Steps()
		var others []*graph.Node
		for _, i := range early[name] {
			if node := reads[i].Node; node != first.Node {
				others = append(others, node)
			}
		}
		others = slices.Compact(others)
		also := ""
		if others != nil {
			also = " (also at " + listed(others) + ")"
		}
		c.warn(first.Node, placeOf(first), codeUnset, "%q %s where it may not be set yet%s, on the path %s; %s, test exists(%s) or give it a default",
			name, consequences[first.Use], also, search.Route(path), c.remedyForUnset(first, path), name)
	}
}

func (c *checker) remedyForUnset(read usage.Read, path []*search.Step) string {
	name, setters := read.Name, c.setters[read.Name]
	for _, step := range slices.Backward(path) {
		if step.Assigns == name && step.To.Node.Collect != nil && step.To.Node.Collect.Into == name {
			return "allow for a caller who keys in nothing at " + step.To.Node.Mention()
		}
		if step.Assigns == name {
			return fmt.Sprintf("see that %s has what it needs to work it out", step.To.Node.Mention())
		}
		if step.Failed && slices.Contains(setters, step.At) {
			return "lead the failure elsewhere with on_error at " + step.At.Mention()
		}
	}
	if read.Use == usage.Assigned && slices.Contains(setters, read.Node) {
		return fmt.Sprintf("write (%s ?? 0) for a counter", name)
	}
	if setters == nil {
		return "declare it without optional"
	}
	return fmt.Sprintf("go first through %s, which sets it", setters[0].Mention())
}

func (c *checker) mayComeEarly(read usage.Read) bool {
	_, hasDefault := c.graph.Declared.Defaults[read.Name]
	optional := slices.ContainsFunc(c.inputs, func(input search.Input) bool { return input.Name == read.Name && input.Optional })
	switch setters := c.setters[read.Name]; {
	case read.Use == usage.Mentioned || hasDefault || read.HasDefault() || setters == nil && !optional || c.ignores(codeUnset, read.Node):
		return false
	case read.Use == usage.Assigned:
		return !assignedBefore(read)
	case read.Use != usage.Tested && slices.ContainsFunc(read.Node.Assignments, func(a graph.Assignment) bool { return a.Name == read.Name }):
		return false
	case read.Use == usage.Tested:
		// A node that collects a value tries its edges until it has one.
		return !usage.AllowsUnset(read.Edge.Test.Term(), read.Placeholder) && (!read.Node.Talks() || !slices.Contains(setters, read.Node))
	default:
		return read.Node.Action != nil && read.Use != usage.Prompted || !slices.Contains(setters, read.Node) ||
			read.Use == usage.Spoken && read.Source == read.Node.Source
	}
}

// assignedBefore reports whether the node gives a variable its value before one of its assignments reads it.
func assignedBefore(read usage.Read) bool {
	for _, assignment := range read.Node.Assignments {
		if slices.Contains(usage.PlaceholdersOf(assignment), read.Placeholder) {
			return false
		}
		if assignment.Name == read.Name {
			return true
		}
	}
	return false
}

func (c *checker) whileUnset(reads []usage.Read) search.Question {
	q := search.Question{Trusting: true}
	var unset []search.Guard
	atNode, atEdge := map[*graph.Node][]int{}, map[*graph.Edge][]int{}
	for i, read := range reads {
		q.Goals = append(q.Goals, i)
		unset = append(unset, c.space.Unset(read.Name))
		if read.Edge != nil {
			atEdge[read.Edge] = append(atEdge[read.Edge], i)
		} else {
			atNode[read.Node] = append(atNode[read.Node], i)
		}
	}
	q.Watch = func(_ int, step *search.Step, hit func(int, ...search.Guard)) int {
		for _, guard := range step.Guards {
			for _, goal := range atEdge[guard.Edge] {
				hit(goal, unset[goal])
			}
		}
		if enters(step, step.To.Node) {
			for _, goal := range atNode[step.To.Node] {
				hit(goal, unset[goal])
			}
		}
		return 0
	}
	return q
}
