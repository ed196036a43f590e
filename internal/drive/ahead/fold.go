package ahead

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/nodes"
)

// Limits on one request's folding, since every field that goes unused costs tokens.
const (
	maxFoldedQuestions = 6        // in one function
	maxFoldedBytes     = 16 << 10 // in all functions
	maxFoldSteps       = 100
)

// A folding is a request that also asks the questions which may follow its answer.
type folding struct {
	request *nodes.ModelRequest
	// functions are those that have gained other questions' fields, by name.
	functions map[string]*foldedFunction
}

// A foldedFunction is one function's parameters: its own, and those folded into it.
type foldedFunction struct {
	parameters *document.Node
	own        []string
	questions  []foldedQuestion
	// mayRequire: the function must be called anyway. A required field on an edge
	// would keep the model from taking it.
	mayRequire bool
}

// A foldedQuestion is a later question whose fields have been added to a function.
type foldedQuestion struct {
	key      key
	function nodes.Function
	// names gives each field's name in that function; added are those that no earlier question has.
	names    []renaming
	added    []string
	required []string
}

type renaming struct{ own, carried string }

type folder struct {
	base         Point
	steps, bytes int
}

// fold returns the request to send for a question.
func fold(p Point) folding {
	request := p.Request()
	result := folding{request: request, functions: map[string]*foldedFunction{}}
	if request.Purpose == nodes.PurposeArguments {
		return result // its tool comes next
	}
	f := &folder{base: p}
	for _, g := range guesses(p) {
		target := p.Flow().ByID[g.function.To]
		listens := target != nil && target.Talks() && target.Next == nil
		isTool := g.function.Tool != "" && request.Purpose != nodes.PurposeExtract
		if isTool || listens {
			continue
		}
		c := cmp.Or(result.functions[g.function.Name], newFoldedFunction(g.function))
		f.follow(p, g.reply, c)
		if len(c.questions) > 0 {
			result.functions[g.function.Name] = c
		}
	}
	if len(result.functions) == 0 {
		return result
	}
	result.request = new(*request)
	result.request.Functions = slices.Clone(request.Functions)
	for i, function := range request.Functions {
		if c := result.functions[function.Name]; c != nil {
			result.request.Functions[i].Parameters = c.parameters.JSON()
		}
	}
	return result
}

func newFoldedFunction(function nodes.Function) *foldedFunction {
	parameters, _ := document.ParseJSON(function.Parameters) // the session wrote them
	c := &foldedFunction{parameters: parameters, mayRequire: function.Kind == nodes.FunctionExtract}
	for _, field := range propertiesOf(parameters) {
		c.own = append(c.own, field.Key)
	}
	return c
}

func propertiesOf(parameters *document.Node) []document.Field {
	return cmp.Or(parameters.Get("properties"), document.Object()).Fields
}

// follow adds the questions about values that come after a reply, up to the first tool or real choice.
func (f *folder) follow(from Point, reply nodes.ModelReply, c *foldedFunction) {
	if f.steps == maxFoldSteps || len(c.questions) == maxFoldedQuestions {
		return
	}
	f.steps++
	outcome := from.After(reply)
	next := outcome.Next
	if next == nil || outcome.StartedTool {
		return
	}
	if answer, ok := foregone(next); ok {
		f.follow(next, answer, c)
		return
	}
	if !asksForValues(next.Request()) || !f.add(next, c) || next.Request().Purpose == nodes.PurposeArguments {
		return
	}
	for _, g := range guesses(next) {
		f.follow(next, g.reply, c)
	}
}

// add folds a question into a function, and reports false if it cannot be, or is already.
func (f *folder) add(p Point, c *foldedFunction) bool {
	request := p.Request()
	function := request.Functions[0]
	parameters, _ := document.ParseJSON(function.Parameters) // nil has no properties
	r := foldedQuestion{key: questionOf(p), function: function}
	base := f.base.Request()
	sameModel := request.Model == base.Model && keyOf(request.Temperature) == keyOf(base.Temperature)
	present := slices.ContainsFunc(c.questions, func(other foldedQuestion) bool { return other.key == r.key })
	size := len(function.Parameters) + len(function.Description) + len(p.Instruction())
	if !sameModel || present || !isFlat(parameters) || f.bytes+size > maxFoldedBytes {
		return false
	}
	if p.DependsOnStepsSince(f.base) || showsUnknown(request) {
		return false
	}
	f.bytes += size
	for _, field := range propertiesOf(parameters) {
		name, added := c.place(field, function.Description+" "+p.Instruction())
		r.names = append(r.names, renaming{field.Key, name})
		if added {
			r.added = append(r.added, name)
		}
		if slices.ContainsFunc(cmp.Or(parameters.Get("required"), document.ListOf()).Items, func(item *document.Node) bool { return item.Text == field.Key }) {
			r.required = append(r.required, name)
		}
	}
	c.describe(r, p.Instruction())
	c.questions = append(c.questions, r)
	return true
}

// isFlat reports whether a schema is no more than its properties, so that they mean the same in another.
func isFlat(parameters *document.Node) bool {
	if len(propertiesOf(parameters)) == 0 || strings.Contains(parameters.String(), `"$ref"`) {
		return false
	}
	if open := parameters.Get("additionalProperties"); open != nil && open.Text != "false" {
		return false
	}
	return len(parameters.Without("type", "properties", "required", "additionalProperties", "title", "description", "$schema").Fields) == 0
}

// place gives a field a name among the function's. It shares one only with a field that
// asks the same, and not if its question's own text has more to say of it.
func (c *foldedFunction) place(field document.Field, text string) (name string, added bool) {
	explained := strings.Contains(strings.ToLower(text), strings.ToLower(field.Key))
	properties := c.parameters.Get("properties")
	name = field.Key
	for count := 2; properties.Field(name) != nil; count++ {
		if !explained && asksTheSame(properties.Get(name), field.Value) {
			return name, false
		}
		name = field.Key + "_" + strconv.Itoa(count)
	}
	c.parameters = c.parameters.With("properties", properties.With(name, field.Value))
	return name, true
}

func asksTheSame(present, wanted *document.Node) bool {
	if wanted.Get("description").String() == "" {
		return present.Without("description", "title").String() == wanted.Without("description", "title").String()
	}
	return present.String() == wanted.String()
}

const takeFromConversation = "Take these values from the conversation. Leave out any that it does not give, unless you are told what to give then."

// describe tells the model what a question's own prompt would have.
func (c *foldedFunction) describe(r foldedQuestion, instruction string) {
	notes := cmp.Or(c.parameters.Get("description").String(), takeFromConversation)
	var names []string
	for _, name := range r.names {
		names = append(names, name.carried)
	}
	if r.function.Kind == nodes.FunctionTool {
		notes += "\nThe arguments of the next action, " + r.function.Name + ", are: " + strings.Join(names, ", ") + ". " + r.function.Description
	}
	if instruction != "" {
		notes += "\nFor " + strings.Join(names, ", ") + ": " + instruction
	}
	c.parameters = c.parameters.With("description", document.Text(strings.TrimSpace(notes)))
	if !c.mayRequire {
		return
	}
	required := document.ListOf(slices.Clone(cmp.Or(c.parameters.Get("required"), document.ListOf()).Items)...)
	for _, name := range r.required {
		if slices.Contains(r.added, name) && r.function.Kind == nodes.FunctionExtract {
			required.Items = append(required.Items, document.Text(name))
			c.parameters = c.parameters.With("required", required)
		}
	}
}

// unfold splits a reply into the answer to the question itself, and those to the questions folded into it.
func (f folding) unfold(reply nodes.ModelReply) (nodes.ModelReply, map[key]nodes.ModelReply) {
	answers := map[key]nodes.ModelReply{}
	reply.Calls = slices.Clone(reply.Calls)
	for i, call := range slices.Backward(reply.Calls) { // the session follows the first
		c := f.functions[call.Name]
		given, err := document.ParseJSON([]byte(call.Arguments))
		if c == nil || err != nil || given.Kind != document.Map {
			continue
		}
		reply.Calls[i].Arguments = given.Only(c.own...).String()
		for _, r := range c.questions {
			delete(answers, r.key)
			if values, ok := r.read(given); ok {
				answers[r.key] = calling(r.function.Name, values.String())
			}
		}
	}
	return reply, answers
}

// read returns the question's values, and false if the model passed the question over or got it wrong.
func (r foldedQuestion) read(given *document.Node) (*document.Node, bool) {
	values := document.Object()
	for _, name := range r.names {
		if value := given.Get(name.carried); value != nil {
			values = values.With(name.own, value)
		}
	}
	mentioned := func(name string) bool { return given.Field(name) != nil }
	answered := slices.ContainsFunc(r.added, mentioned) || len(r.added) == 0 && len(values.Fields) > 0
	complete := !slices.ContainsFunc(r.required, func(name string) bool { return given.Get(name) == nil })
	if !answered || !complete {
		return nil, false
	}
	return values, schema.Validate(r.function.Parameters, schema.Fit(r.function.Parameters, values), false) == nil
}

// carries reports whether a question is folded into this request.
func (f folding) carries(question key) bool {
	for _, c := range f.functions {
		if slices.ContainsFunc(c.questions, func(r foldedQuestion) bool { return r.key == question }) {
			return true
		}
	}
	return false
}
