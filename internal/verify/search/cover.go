package search

import (
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
)

const (
	// A call goes on to further goals while it has entered fewer nodes than this,
	// or than twice what its first goal took.
	readableLength = 16
	// nearby bounds the search for the next goal, and for an end.
	nearby = 3000
)

// A Goal is an edge to take, or a tool to succeed or fail at a node.
type Goal struct {
	Edge   *graph.Edge
	Node   *graph.Node
	Tool   *graph.Tool
	Failed bool
}

func goalsOf(step *Step) (goals []Goal) {
	if step.Tool != nil {
		goals = append(goals, Goal{Node: step.At, Tool: step.Tool, Failed: step.Failed})
	}
	if step.Edge != nil {
		goals = append(goals, Goal{Edge: step.Edge})
	}
	return goals
}

func (s *Space) goalOf(event interpreter.Event) (Goal, bool) {
	switch node := s.graph.ByID[event.Node]; event.Kind {
	case interpreter.EventEntered:
		return Goal{Edge: s.outline.edges[event.Edge.Key]}, true
	case interpreter.EventToolResult, interpreter.EventToolError:
		return Goal{Node: node, Tool: node.ToolNamed(event.Name), Failed: event.Kind == interpreter.EventToolError}, true
	default:
		return Goal{}, false
	}
}

// Goals returns every goal of the flow, in the file's order.
func (s *Space) Goals() []Goal {
	goals := []Goal{{Edge: s.graph.Start}}
	for _, node := range s.graph.Nodes {
		for _, edge := range append(node.Drawn(), node.Inward) {
			if edge != nil {
				goals = append(goals, Goal{Edge: edge})
			}
		}
		for _, tool := range node.AllTools() {
			if tool.CanFail() || tool != node.Action {
				goals = append(goals, Goal{Node: node, Tool: tool})
			}
			if tool.CanFail() {
				goals = append(goals, Goal{Node: node, Tool: tool, Failed: true})
			}
		}
	}
	return goals
}

// A survey is a search for all goals.
type survey struct {
	*Space
	goals    []Goal
	numbers  map[Goal]int
	whole    *view
	wordings map[*graph.Node]*wording
	// first holds a quick way to most goals, which no session has tried yet.
	first map[int]*visit
}

func (s *Space) survey() *survey {
	v := &survey{Space: s, goals: s.Goals(), numbers: map[Goal]int{}, whole: s.wholeView(mode{}), wordings: map[*graph.Node]*wording{}}
	all := map[int]bool{}
	for number, goal := range v.goals {
		v.numbers[goal], all[number] = number, true
	}
	w := &sweep{view: v.whole, watch: v.plausibly(v.watch), from: s.folded.start, wanted: all, enough: len(all), natural: true, revisits: 3}
	v.first, _ = w.run(w.start)
	return v
}

func (v *survey) watch(_ int, step *Step, hit func(int, ...Guard)) int {
	for _, goal := range goalsOf(step) {
		if number, known := v.numbers[goal]; known {
			hit(number)
		}
	}
	return 0
}

func (v *survey) question(open func(number int) bool) Question {
	q := Question{Watch: v.watch}
	for number := range v.goals {
		if open(number) {
			q.Goals = append(q.Goals, number)
		}
	}
	v.Renew()
	return q
}

// Unreachable returns the goals that no call can reach.
func (s *Space) Unreachable() map[Goal]bool {
	v := s.survey()
	// An example costs far less than the search for a proof that finds it.
	examples := s.inquire(v.question(func(number int) bool { return v.first[number] == nil }), s.folded, mode{})
	open := v.question(func(number int) bool { return v.first[number] == nil && examples[number] == nil })
	never := map[Goal]bool{}
	for number, arrival := range s.inquire(open, s.folded, mode{proving: true}) {
		if arrival == nil {
			never[v.goals[number]] = true
		}
	}
	return never
}

// A Call is a walk that was made for one goal, and all that it reaches.
type Call struct {
	*Walk
	For     Goal
	Reaches []Goal
}

// A tour collects calls until every goal that can be reached has been.
type tour struct {
	*survey
	calls []Call
	// reached counts the calls that reach each goal.
	reached map[Goal]int
}

// Cover returns a few calls that between them reach every goal that it could
// find a way to, and the answer for each of the others.
func (s *Space) Cover() (calls []Call, missed map[Goal]Answer) {
	t := &tour{survey: s.survey(), reached: map[Goal]int{}}
	ranks := map[int]int{}
	for number, arrival := range t.first {
		ranks[number] = rankOf(arrival.path())
	}
	for rank := range failing + 1 {
		// The start comes last: it needs a call only where there is no other goal.
		for number := len(t.goals) - 1; number >= 0; number-- {
			if arrival, found := t.first[number]; found && ranks[number] == rank && t.reached[t.goals[number]] == 0 {
				t.Renew()
				t.add(number, arrival.path())
			}
		}
	}
	missed = map[Goal]Answer{}
	unreached := func(number int) bool { return t.reached[t.goals[number]] == 0 }
	for _, watch := range []Watch{t.plausibly(t.watch), t.watch} {
		q := t.question(unreached)
		q.Watch = watch
		examples := s.inquire(q, s.folded, mode{})
		for _, number := range q.Goals {
			if arrival := examples[number]; arrival != nil && unreached(number) {
				t.Renew()
				t.add(number, arrival.path())
			}
		}
	}
	answers := s.Decide(t.question(unreached))
	for number, goal := range t.goals {
		if walk := answers[number].Walk; walk != nil && t.reached[goal] == 0 {
			t.Renew()
			t.add(number, walk.Steps)
		}
	}
	for number, goal := range t.goals {
		if t.reached[goal] == 0 {
			missed[goal] = answers[number]
		}
	}
	return t.needed(), missed
}

// Calls keep to one rank, so that each tells one kind of story.
const (
	plain = iota
	viaAside
	failing
)

func rankOf(path []*Step) (rank int) {
	for _, step := range path {
		if step.Failed {
			return failing
		} else if step.Edge != nil && isAside(step.Edge) {
			rank = viaAside
		}
	}
	return rank
}

// add makes a call of the path: with further goals and an end, if a session takes those too.
func (t *tour) add(number int, path []*Step) {
	walk := t.walk(t.finish(t.extend(path)), mode{})
	if walk == nil {
		walk = t.walk(t.finish(path), mode{})
	}
	if walk == nil {
		walk = t.walk(path, mode{})
	}
	if walk == nil {
		return
	}
	call, seen := Call{Walk: walk, For: t.goals[number]}, map[Goal]bool{}
	for _, event := range walk.Events {
		if goal, ok := t.goalOf(event); ok && !seen[goal] {
			seen[goal] = true
			call.Reaches = append(call.Reaches, goal)
			t.reached[goal]++
		}
	}
	t.calls = append(t.calls, call)
}

// onward returns the path and the nearest way on from it to a step that is wanted, or nil.
func (t *tour) onward(path []*Step, rank int, wanted func(*Step) bool) []*Step {
	branches, blocked := t.whole.follow(t.whole.start, path, false)
	if blocked != nil {
		return nil
	}
	w := &sweep{view: t.whole, from: path[len(path)-1].To, wanted: map[int]bool{0: true}, enough: 1, natural: true, revisits: 2, limit: nearby}
	for _, step := range path {
		w.memory = resultAfter(w.memory, step)
	}
	w.watch = t.plausibly(func(_ int, step *Step, hit func(int, ...Guard)) int {
		if rankOf([]*Step{step}) > rank {
			return -1
		}
		if wanted(step) {
			hit(0)
		}
		return 0
	})
	if found, _ := w.run(branches[0].world); len(found) > 0 {
		return slices.Concat(path, found[0].path())
	}
	return nil
}

func lengthOf(path []*Step) (entered int) {
	for _, step := range path {
		if step.Edge != nil {
			entered++
		}
	}
	return entered
}

func (t *tour) extend(path []*Step) []*Step {
	longest := max(readableLength, 2*lengthOf(path))
	rank := rankOf(path)
	taken := map[Goal]bool{}
	for {
		for _, step := range path {
			for _, goal := range goalsOf(step) {
				taken[goal] = true
			}
		}
		longer := t.onward(path, rank, func(step *Step) bool {
			return slices.ContainsFunc(goalsOf(step), func(goal Goal) bool {
				_, known := t.numbers[goal]
				return known && t.reached[goal] == 0 && !taken[goal]
			})
		})
		if longer == nil || lengthOf(longer) > longest {
			return path
		}
		path = longer
	}
}

// finish leads the call to an end, or failing that to where it waits for the caller.
func (t *tour) finish(path []*Step) []*Step {
	last := path[len(path)-1].To
	if last.Ended {
		return path
	}
	if ended := t.onward(path, viaAside, func(step *Step) bool { return step.To.Ended }); ended != nil {
		return ended
	}
	if resting := t.onward(path, failing, func(step *Step) bool { return step.To.Listening || step.To.Ended }); resting != nil && !last.Listening {
		return resting
	}
	return path
}

// needed drops the calls whose every goal another call reaches.
func (t *tour) needed() []Call {
	return slices.DeleteFunc(t.calls, func(call Call) bool {
		if slices.ContainsFunc(call.Reaches, func(goal Goal) bool { return t.reached[goal] == 1 }) {
			return false
		}
		for _, goal := range call.Reaches {
			t.reached[goal]--
		}
		return true
	})
}
