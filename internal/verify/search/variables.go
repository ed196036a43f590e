package search

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// A variable is one of the flow's, or the remembered outcome of a test that
// sample values cannot settle.
type variable struct {
	name  string
	index int
	// values are the samples, the most natural first. Between them they give
	// every outcome that the exact tests of the variable can have together.
	values  []value
	indexes map[string]int
	// ranks order the values that are plain decimals, which numbers lists once each. Others have -1.
	ranks   []int
	numbers []*big.Rat
	// starts are the values that it can have before any node stores one.
	starts []int
	// owners are the keys of the tools that store it, after nobody and the model.
	owners []string

	input   *Input // if the host supplies it
	written bool
	tested  bool
	// drifts says that it can change whenever the call waits.
	drifts bool
	// outcomes are forgotten when it changes.
	outcomes   []*variable
	computedBy []*computation
	clues      clues
}

// A value stands for all that the exact tests cannot tell from it, unless it is
// pinned: then it stands for itself alone.
type value struct {
	text        string
	set, pinned bool
}

const (
	byNobody = iota
	byModel
	// byOtherTools stands for all the tools past those that are told apart.
	byOtherTools = 18
)

func (v *variable) addOwner(tool *graph.Tool) {
	switch {
	case slices.Contains(v.owners, tool.Key):
	case len(v.owners) < byOtherTools:
		v.owners = append(v.owners, tool.Key)
	case len(v.owners) == byOtherTools:
		v.owners = append(v.owners, "other tools")
	}
}

func (v *variable) ownerFor(tool *graph.Tool) int32 {
	if index := slices.Index(v.owners, tool.Key); index >= 0 {
		return int32(index)
	}
	return byOtherTools
}

func (v *variable) indexValues() {
	v.indexes = map[string]int{}
	decimals := each(v.values, func(sample value) *big.Rat { return decimal(sample.text) })
	v.numbers = slices.DeleteFunc(slices.Clone(decimals), func(number *big.Rat) bool { return number == nil })
	slices.SortFunc(v.numbers, (*big.Rat).Cmp)
	v.numbers = slices.CompactFunc(v.numbers, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
	v.ranks = slices.Repeat([]int{-1}, len(v.values))
	for i, sample := range v.values[:v.unset()] {
		v.indexes[sample.text] = i
		if decimals[i] != nil {
			v.ranks[i], _ = slices.BinarySearchFunc(v.numbers, decimals[i], (*big.Rat).Cmp)
		}
	}
}

// find returns the index of a sample, or -1.
func (v *variable) find(text string) int {
	if index, found := v.indexes[text]; found {
		return index
	}
	return -1
}

func (v *variable) unset() int { return len(v.values) - 1 }

func (v *variable) where(keep func(value) bool) (indexes []int) {
	for i, sample := range v.values {
		if keep(sample) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func isSet(sample value) bool { return sample.set }

// A variableSet is all of a flow's variables, with its conditions on them and its changes to them.
type variableSet struct {
	defaults     map[string]string
	known        usage.Known
	computations map[*graph.Node][]*computation
	all          []*variable
	byName       map[string]*variable
	reads        map[*graph.Node][]*variable
	formulas     map[*condition.Condition]*formula
	atoms        map[string]*atom
	needs        map[*graph.Tool]*formula

	// chosen are the variables to extract whose choices come from a list.
	chosen []graph.Variable
	// drifts come with every input, turn with the caller's words, and refusal with a tool that cannot start.
	drifts, turn, refusal []*change
	changes               map[changeKey][]*change
}

func newVariableSet(g *graph.Graph, options Options) *variableSet {
	vs := &variableSet{
		defaults: g.Declared.Defaults, byName: map[string]*variable{}, reads: map[*graph.Node][]*variable{},
		formulas: map[*condition.Condition]*formula{}, atoms: map[string]*atom{}, needs: map[*graph.Tool]*formula{},
		changes: map[changeKey][]*change{}, computations: map[*graph.Node][]*computation{},
	}
	reads := usage.Reads(g)
	vs.known = usage.KnownIn(g, reads)
	for _, input := range options.Inputs {
		v := vs.named(input.Name)
		v.input, v.clues.sample = &input, input.Example
		v.clues.pin(input.Values...)
	}
	for _, name := range usage.Writes(usage.BeforeCall(g)) { // a call may start with any value, or none
		v := vs.named(name)
		v.input = cmp.Or(v.input, &Input{Name: name, Optional: true})
	}
	for _, read := range reads {
		if read.Node == nil {
			read.Node = g.Start.Target
		}
		vs.reads[read.Node] = append(vs.reads[read.Node], vs.named(read.Name))
		vs.studyRead(read)
	}
	for _, node := range g.Nodes {
		vs.study(node)
	}
	for _, node := range g.Nodes {
		vs.studyAssignments(node)
	}
	for _, v := range vs.all {
		vs.pinDefault(v)
	}
	for _, node := range g.Nodes {
		for _, edge := range node.Exits() {
			vs.learn(edge.Test)
		}
		for _, tool := range node.AllTools() {
			vs.needsOf(tool)
		}
	}
	for _, condition := range options.Conditions {
		vs.learn(condition)
	}
	vs.followComputations()
	for _, wanted := range vs.chosen {
		vs.studyChoices(wanted)
	}
	for _, v := range vs.all {
		if v.values == nil {
			vs.fixSamples(v)
		}
	}
	vs.addSystemChanges()
	return vs
}

func (vs *variableSet) add(name string) *variable {
	v := &variable{name: name, index: len(vs.all), owners: []string{"", ""}}
	vs.all = append(vs.all, v)
	return v
}

func (vs *variableSet) named(name string) *variable {
	if vs.byName[name] == nil {
		vs.byName[name] = vs.add(name)
		vs.byName[name].drifts = name == usage.LastUserMessage || usage.TellsTime(name)
	}
	return vs.byName[name]
}

// study notes who stores each variable, and what kind of value suits it.
func (vs *variableSet) study(node *graph.Node) {
	for _, name := range usage.Writes(node) {
		vs.named(name).written = true
	}
	if collect := node.Collect; collect != nil {
		vs.named(collect.Into).clues.suggest(sampleKeys(collect))
	}
	for _, tool := range node.AllTools() {
		own := func(name string) *variable {
			v := vs.named(name)
			v.drifts = v.drifts || tool.Background
			v.addOwner(tool)
			return v
		}
		if tool.Background {
			vs.named(usage.ToolError).drifts = true
		}
		for _, output := range tool.Outputs {
			if v := own(output.Name); output.Path.AsList() {
				v.clues.studyListOutput(v.name)
			}
		}
		if tool.StatusVariable != "" {
			own(tool.StatusVariable).clues.pin("success", "failure")
		}
		for _, wanted := range tool.Variables {
			vs.named(wanted.Name).clues.typed(wanted.Type, wanted.Choices, wanted.Examples)
			vs.named(wanted.Name).clues.pin("") // what models give for a value that they did not find
			if wanted.ChoicesFrom != nil {
				vs.chosen = append(vs.chosen, wanted)
			}
		}
		vs.studyCall(tool)
	}
	for _, edge := range node.Edges {
		for _, field := range usage.ParametersIn(edge) {
			vs.named(field.Key).clues.schema(field.Value)
		}
	}
}

// studyCall picks samples with which a tool can start.
func (vs *variableSet) studyCall(tool *graph.Tool) {
	if tool.Server != nil {
		if names := tool.Server.URL.Names(); len(names) > 0 && strings.HasPrefix(tool.Server.URL.Source(), "{{") {
			vs.behind(names)[0].clues.suggest("https://example.com")
		}
	}
	if tool.Arguments == nil {
		return
	}
	for _, field := range tool.Arguments.Root.Fields {
		names := template.New(field.Value.Text).Names()
		switch {
		case len(names) != 1:
		case vs.known.Behind(names[0]) != names[0]:
			vs.studyPart(names[0], tool, field.Key)
		case tool.Kind() == nodes.ToolTransfer && field.Key == "number":
			clues := &vs.named(names[0]).clues
			clues.sample, clues.dialled = samplePhone, true
			if !strings.HasPrefix(field.Value.Text, "{{") {
				clues.sample = samplePhone[len("+1"):]
			}
		case tool.Parameters != nil:
			vs.named(names[0]).clues.schema(tool.Parameters.Root.Get("properties").Get(field.Key))
		}
	}
}

// needsOf returns the condition on which a tool starts.
func (vs *variableSet) needsOf(tool *graph.Tool) *formula {
	if vs.needs[tool] != nil {
		return vs.needs[tool]
	}
	needs := &condition.Term{Op: condition.All}
	for _, read := range usage.ReadsOf(tool) {
		read.Name = vs.known.Behind(read.Placeholder)
		if read.Use == usage.Needed && !read.HasDefault() && (!usage.System(read.Name) || read.Name == usage.LastUserMessage || read.Name == usage.ToolError) {
			needs.Args = append(needs.Args, existence(read.Name))
		}
	}
	if Refusal(tool) != nil {
		needs = &condition.Term{Op: condition.Any}
	}
	vs.needs[tool] = vs.compile(needs)
	return vs.needs[tool]
}

func existence(name string) *condition.Term {
	return &condition.Term{Op: "exists", Args: []*condition.Term{{Op: condition.Variable, Text: name}}}
}

// Refusal returns why a tool's fixed arguments are refused whatever the variables hold, or nil.
func Refusal(tool *graph.Tool) error {
	if tool.Arguments == nil {
		return nil
	}
	scope, vars := &recorder{}, &variables.Vars{}
	vars.Bind(&variables.Declared{}, scope)
	action := behaviour.Action{Tool: tool, Vars: vars, Conversation: func() map[string]any { return nil }}
	if _, _, err := action.Prepare("", document.Object()); len(scope.names) == 0 {
		return err
	}
	return nil
}

// A recorder is a scope in which everything is set.
type recorder struct{ names []string }

func (r *recorder) Lookup(name string) (string, bool) {
	r.names = append(r.names, name)
	return "?", true
}

// fixSamples fixes a variable's samples, and which of them it can start with.
func (vs *variableSet) fixSamples(v *variable) {
	fallback, hasDefault := vs.defaults[v.name]
	if hasDefault {
		v.clues.pin(fallback)
	}
	v.values = v.clues.values(v.name)
	v.indexValues()
	start := v.unset()
	if hasDefault {
		start = v.find(fallback)
	}
	if v.input == nil && (v.written && !usage.System(v.name) || v.name == usage.LastUserMessage || v.name == usage.ToolError) {
		v.starts = []int{start}
		return
	}
	input := cmp.Or(v.input, &Input{Optional: true})
	v.starts = v.where(func(sample value) bool {
		return sample.set && (len(input.Values) == 0 || slices.Contains(input.Values, sample.text))
	})
	switch {
	case hasDefault && (!v.clues.dialled || strings.HasPrefix(fallback, "+1")):
		v.starts = append([]int{start}, v.starts...)
	case hasDefault || input.Optional:
		v.starts = append(v.starts, start)
	}
}
