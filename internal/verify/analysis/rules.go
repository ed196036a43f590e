package analysis

import (
	"context"
	"fmt"
	"strconv"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/search"
)

const maxEntries = 100

// A rule is one claim about every call: of after, condition and most, it has one.
type rule struct {
	file string
	pos  document.Pos
	name string

	node      *graph.Node
	after     *graph.Node
	condition *condition.Condition
	most      int
}

// The results of a rule.
const (
	Holds     = "holds"
	Broken    = "broken"
	Undecided = "undecided"
)

// A Verdict is the answer for one rule.
type Verdict struct {
	// File is the flow's.
	File   string `json:"file"`
	Rule   string `json:"rule"`
	Result string `json:"result"`
	// Path holds the nodes of the shortest call that breaks the rule.
	Path []string `json:"path,omitempty"`
	// Reason is that path in words, or why the rule could not be decided.
	Reason string `json:"reason,omitempty"`

	walk *search.Walk
}

func (r *settingsReader) readRule(source *document.Node) {
	r.Unknown(source, []string{"name", "reach", "node", "only_after", "only_if", "at_most"}, r.Errorf)
	subject := source.Get("reach")
	if subject == nil {
		subject = source.Get("node")
	} else if other := source.Field("node"); other != nil {
		r.Errorf(other.Pos, "conflict", "give a rule either reach or node, not both")
	}
	after := oneOrMore(source.Get("only_after"))
	onlyIf := source.Get("only_if")
	most := source.Get("at_most")
	if subject == nil || len(after) == 0 && onlyIf == nil && most == nil {
		r.Errorf(source.Pos, "missing-field", "a rule needs reach with only_after or only_if, or node with at_most")
		return
	}
	claim := rule{file: r.File, pos: source.Pos, name: r.Text(source, "name"), node: r.findNode(subject, "a rule", r.Errorf)}
	add := func(complete func(*rule)) {
		if claim.node != nil {
			r.rules = append(r.rules, new(claim))
			complete(r.rules[len(r.rules)-1])
		}
	}
	for _, id := range after {
		if node := r.findNode(id, "only_after", r.Errorf); node != nil {
			add(func(r *rule) { r.after = node })
		}
	}
	if onlyIf != nil {
		if test, err := condition.NewWhen(onlyIf.String()); err != nil {
			r.Errorf(onlyIf.Pos, "bad-condition", "only_if does not compile: %v", err)
		} else {
			add(func(r *rule) { r.condition = test })
		}
	}
	if most != nil {
		if times, err := strconv.Atoi(most.String()); err != nil || times < 0 || times > maxEntries {
			r.Errorf(most.Pos, "bad-value", "at_most is %q, but must be a whole number from 0 to %d", most, maxEntries)
		} else {
			add(func(r *rule) { r.most = times })
		}
	}
}

func (r *rule) String() string {
	text := fmt.Sprintf("%s at most %d times", r.node.ID, r.most)
	switch {
	case r.after != nil:
		text = fmt.Sprintf("%s only after %s", r.node.ID, r.after.ID)
	case r.condition != nil:
		text = fmt.Sprintf("%s only if %s", r.node.ID, r.condition)
	case r.most == 1:
		text = r.node.ID + " at most once"
	}
	if r.name != "" {
		return r.name + ": " + text
	}
	return text
}

func enters(step *search.Step, node *graph.Node) bool {
	return step.Edge != nil && step.To.Node == node && graph.Enters(step.Edge.Kind)
}

// breach watches for a call that breaks the rule.
func (r *rule) breach(space *search.Space) search.Watch {
	return func(entries int, step *search.Step, hit func(int, ...search.Guard)) int {
		switch entering := enters(step, r.node); {
		case r.condition != nil:
			if entering || step.To.Node == r.node && step.Edge != nil && step.Edge.Kind == graph.EdgeBack {
				hit(0, space.When(r.condition, false))
			}
		case entering && entries == r.most: // which is zero for only_after
			hit(0)
			return -1
		case entering:
			return entries + 1
		case r.after != nil && enters(step, r.after):
			return -1
		}
		return entries
	}
}

func (c *checker) prove(ctx context.Context, r *rule) Verdict {
	answer := c.decide(ctx, r)
	verdict := Verdict{File: c.graph.File, Rule: r.String(), Result: Undecided, Reason: answer.Undecided, walk: answer.Walk}
	if answer.Never {
		verdict.Result = Holds
	} else if answer.Walk != nil {
		verdict.Result = Broken
		verdict.Reason = search.Route(answer.Walk.Steps)
		for _, step := range answer.Walk.Steps {
			if step.Edge != nil {
				verdict.Path = append(verdict.Path, step.To.Node.ID)
			}
		}
	}
	return verdict
}

func (r *rule) problem(verdict Verdict) flow.Problem {
	problem := flow.Problem{File: r.file, Line: r.pos.Line, Column: r.pos.Column, Severity: document.Error, Node: r.node.ID}
	problem.Code = codeRuleBroken
	problem.Message = fmt.Sprintf("the rule (%s) is broken by %s", verdict.Rule, verdict.Reason)
	if verdict.Result == Undecided {
		problem.Code = codeRuleDoubtful
		problem.Message = fmt.Sprintf("could not decide the rule (%s): %s", verdict.Rule, verdict.Reason)
	}
	return problem
}
