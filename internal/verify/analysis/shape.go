package analysis

import (
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/search"
)

// rounds is how often a call must enter a node between two turns for that to
// be a cycle, and not a retry that its own variables put an end to.
const rounds = 5

// checkShape finds the cycles with no turn in them, and the nodes with no way to an end.
func (c *checker) checkShape(never map[search.Goal]bool) {
	steps, complete := c.space.Steps(func(step *search.Step) bool {
		return step.Edge != nil && never[search.Goal{Edge: step.Edge}] ||
			step.Tool != nil && never[search.Goal{Node: step.At, Tool: step.Tool, Failed: step.Failed}]
	})
	if complete {
		c.checkEnds(steps)
		c.checkCycles(steps)
	}
}

// unattended reports whether a step needs neither the caller nor a model that is talking with them.
func unattended(step *search.Step) bool {
	return !step.From.Listening && (!step.Chosen || !step.From.Node.Talks())
}

func (c *checker) checkCycles(steps []*search.Step) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step *search.Step) bool { return !unattended(step) })
	next := map[*search.State][]*search.State{}
	var states []*search.State
	for _, step := range steps {
		next[step.From] = append(next[step.From], step.To)
		states = append(states, step.From)
	}
	group := components(states, next)
	tried := map[*graph.Node]bool{}
	for _, step := range steps {
		node := step.To.Node
		if !enters(step, node) || group[step.From] != group[step.To] || tried[node] {
			continue
		}
		tried[node] = true
		example := c.space.Examples(search.Question{Goals: []int{0}, Watch: circling(node)}, 1)[0]
		if example == nil {
			continue
		}
		path := example.Steps()
		last := path[:len(path)-1]
		for i, step := range slices.Backward(last) {
			tried[step.To.Node] = true
			if enters(step, node) {
				last = path[i:]
				break
			}
		}
		c.warn(node, document.Pos{}, codeSilentCycle, "the call can go round %s without waiting for the caller, until it is ended with error_loop; put a question in the cycle, or give it a way out", search.Route(last))
	}
}

func circling(node *graph.Node) search.Watch {
	return func(entries int, step *search.Step, hit func(int, ...search.Guard)) int {
		switch {
		case !unattended(step):
			return 0
		case !enters(step, node):
			return entries
		case entries+1 < rounds:
			return entries + 1
		}
		hit(0)
		return -1
	}
}

func (c *checker) checkEnds(steps []*search.Step) {
	before := map[*search.State][]*search.State{}
	var ending []*search.State
	for _, step := range steps {
		before[step.To] = append(before[step.To], step.From)
		if step.To.Ended {
			ending = append(ending, step.To)
		}
	}
	if len(ending) == 0 {
		if !c.graph.PromptAgent {
			c.warn(c.graph.Start.Target, document.Pos{}, codeNoEnd, "no path leads to an end, so only the caller can end a call; add an end node")
		}
		return
	}
	canEnd, seen := map[*graph.Node]bool{}, map[*search.State]bool{}
	for ; len(ending) > 0; ending = ending[1:] {
		if state := ending[0]; !seen[state] {
			seen[state] = true
			canEnd[state.Node] = true
			ending = append(ending, before[state]...)
		}
	}

	// Only the traps at the bottom are reported: a way out of those mends the nodes that lead to them.
	next, trapped := map[*graph.Node][]*graph.Node{}, map[*graph.Node]bool{}
	for _, step := range steps {
		if from, to := step.From.Node, step.To.Node; !canEnd[to] {
			trapped[to] = true
			if !canEnd[from] {
				next[from] = append(next[from], to)
			}
		}
	}
	nodes := slices.DeleteFunc(slices.Clone(c.graph.Nodes), func(node *graph.Node) bool { return !trapped[node] })
	group := components(nodes, next)
	members := map[int][]*graph.Node{}
	leadsOn := map[int]bool{}
	for _, node := range nodes {
		members[group[node]] = append(members[group[node]], node)
		leadsOn[group[node]] = leadsOn[group[node]] || slices.ContainsFunc(next[node], func(to *graph.Node) bool { return group[to] != group[node] })
	}
	for _, node := range nodes {
		if trap := members[group[node]]; trap[0] == node && !leadsOn[group[node]] {
			others := ""
			if len(trap) > 1 {
				others = " or from " + listed(trap[1:])
			}
			c.warn(node, document.Pos{}, codeNoEnd, "there is no way to an end from here%s, so only the caller can end the call; add an edge that leads to an end node", others)
		}
	}
}

// components numbers the strongly connected components of a graph, by Tarjan's method.
func components[V comparable](vertices []V, next map[V][]V) map[V]int {
	group, order := map[V]int{}, map[V]int{}
	var open []V
	var visit func(v V) (lowest int)
	visit = func(v V) int {
		order[v] = len(order) + 1
		lowest, depth := order[v], len(open)
		open = append(open, v)
		for _, w := range next[v] {
			if order[w] == 0 {
				lowest = min(lowest, visit(w))
			} else if group[w] == 0 {
				lowest = min(lowest, order[w])
			}
		}
		if lowest == order[v] {
			for _, member := range open[depth:] {
				group[member] = lowest
			}
			open = open[:depth]
		}
		return lowest
	}
	for _, v := range vertices {
		if order[v] == 0 {
			visit(v)
		}
	}
	return group
}
