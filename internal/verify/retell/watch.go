package retell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
)

// placeholder matches what Retell puts in place of personal data, such as [person name 1].
var placeholder = regexp.MustCompile(`\[[A-Za-z][A-Za-z _-]*[ _]\d+\]`)

// A watch sees the conditions that a session tests, to explain a divergence and to
// tell when one rests on a value that the log does not hold.
type watch struct {
	// fresh are the tests of the step under way, and tests those since the last turn or move.
	fresh, tests []test
	// unknown says why the log does not give a variable's value.
	unknown map[string]string
	// unextracted are the variables that an extraction of the log does not mention.
	unextracted map[string]bool
}

type test struct {
	edge  *graph.Edge
	held  bool
	reads []read
	// doubt says why the outcome in the call may have been another.
	doubt string
}

type read struct {
	name, value string
	set         bool
}

// A spy is a scope that notes what is read.
type spy struct {
	condition.Scope
	reads []read
}

func (s *spy) Lookup(name string) (string, bool) {
	value, set := s.Scope.Lookup(name)
	if r := (read{name, value, set}); !slices.Contains(s.reads, r) {
		s.reads = append(s.reads, r)
	}
	return value, set
}

// watched returns the flow with conditions that report to the follower. They decide as before.
func (w *follower) watched(f *flow.Flow) *flow.Flow {
	w.watch = watch{unknown: map[string]string{}, unextracted: map[string]bool{}}
	watchEdge := func(edge *graph.Edge) graph.Edge {
		watched := *edge
		if edge.Test != nil {
			watched.Test = edge.Test.DecidedBy(func(scope condition.Scope) bool { return w.test(edge, scope) })
		}
		return watched
	}
	watched := new(flow.Flow)
	graph.Set(watched, graph.Rewriter{Edge: watchEdge, Tool: func(tool *graph.Tool) graph.Tool { return *tool }}.Rewrite(graph.Of(f)))
	return watched
}

func (w *follower) test(edge *graph.Edge, scope condition.Scope) bool {
	seen := &spy{Scope: scope}
	t := test{edge: edge, held: edge.Test.Holds(seen)}
	t.reads = seen.reads
	for _, r := range t.reads {
		if why := w.doubtOf(r, edge.Test); why != "" {
			t.doubt = fmt.Sprintf("reads %s, and %s", golden.Text(r.name), why)
			break
		}
	}
	w.watch.fresh = append(w.watch.fresh, t)
	return t.held
}

func (w *follower) doubtOf(r read, test *condition.Condition) string {
	switch c := &w.log.call; {
	case w.watch.unknown[r.name] != "":
		return w.watch.unknown[r.name]
	case !r.set && c.Start == 0 && usage.TellsTime(r.name):
		return "the log has no start_timestamp"
	case !c.scrubbed():
		return ""
	case placeholder.MatchString(r.value) && !asksOnlyPresence(test, r.name):
		return "its value was scrubbed from the log"
	case !r.set && c.Variables == nil && c.ScrubbedVariables == nil:
		return "the scrubbed log lacks the call's variables"
	default:
		return ""
	}
}

// asksOnlyPresence reports whether a condition asks no more of a variable than whether it is set, or empty.
func asksOnlyPresence(test *condition.Condition, name string) bool {
	others := 0
	test.Term().Walk(func(term *condition.Term) {
		isName := func(term *condition.Term) bool { return term.Op == condition.Variable && term.Text == name }
		if isName(term) {
			others++
		}
		exists := term.Op == "exists" || term.Op == condition.Equation && len(term.Args) == 1
		if exists && isName(term.Args[0]) {
			others--
		}
	})
	for _, blank := range test.ComparedWithBlank() {
		if blank == name {
			others--
		}
	}
	return others == 0 && slices.Contains(strings.FieldsFunc(test.String(), func(r rune) bool { return strings.ContainsRune(` {}()!="`, r) }), name)
}

// weigh takes the tests up to the one that held for this edge, or all that are left, and stops at one in doubt.
// A step may pass several nodes, and its tests are all made before its events are seen.
func (w *follower) weigh(taken *interpreter.Edge) {
	for w.node != nil && len(w.watch.fresh) > 0 {
		t := w.watch.fresh[0]
		if t.edge.From != "" && t.edge.From != w.node.ID {
			return
		}
		w.watch.fresh = w.watch.fresh[1:]
		w.watch.tests = append(w.watch.tests, t)
		if t.doubt != "" && w.Unjudged == "" {
			w.Unjudged = w.driver.Session.Redact(fmt.Sprintf("at %s the condition %s %s", refOf(w.node), oneLine(t.edge.Condition), t.doubt))
		}
		for _, r := range t.reads {
			if !r.set && w.watch.unextracted[r.name] {
				w.note("the call extracted no %s, so the replay takes it as not set", golden.Text(r.name))
			}
		}
		if taken != nil && t.held {
			return
		}
	}
}

func (w *watch) leave() { w.tests = nil }

// lose notes why the variables that a tool sets are not known, or with no reason that they are again.
func (w *watch) lose(tool *graph.Tool, why string) {
	for _, output := range tool.Outputs {
		w.unknown[output.Name] = why
	}
	if tool.StatusVariable != "" {
		w.unknown[tool.StatusVariable] = why
	}
}

// extracted notes what the log has of an extraction: these values, or if they are nil, nothing.
func (w *watch) extracted(tool *graph.Tool, values *document.Node, whyNot string) {
	for _, variable := range tool.Variables {
		switch name := variable.Name; {
		case values == nil:
			w.unknown[name] = whyNot
		case values.Get(name) == nil:
			w.unextracted[name] = values.Field(name) == nil
		case placeholder.MatchString(values.Get(name).String()) && variable.Type != "string":
			w.unknown[name] = "its value was scrubbed from the log"
		default:
			delete(w.unknown, name)
		}
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
