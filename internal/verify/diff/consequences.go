package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/label"
)

// An Unreachable is a node or an edge that no call reaches in the new flow, and
// that was reachable in the old one or is new.
type Unreachable struct {
	Node string `json:"node"`
	Name string `json:"name,omitempty"`
	// Edge says when the edge is taken, and To where it leads. Both are "" for the node itself.
	Edge string `json:"edge,omitempty"`
	To   string `json:"to,omitempty"`
}

// A Rule is one that fails in the new flow, and did not fail so in the old one.
type Rule struct {
	Rule string `json:"rule"`
	// Result is broken, undecided or invalid. Was is the old flow's, or "" for a new rule.
	Result string   `json:"result"`
	Was    string   `json:"was,omitempty"`
	Path   []string `json:"path,omitempty"`
	// Reason is the path in words, why the rule is undecided, or where an invalid one stands.
	Reason string `json:"reason,omitempty"`
}

// invalid is the result of a rule that cannot be read, as when its node is gone.
const invalid = "invalid"

// addUnreachable searches the old flow only if something in the new one is unreachable.
func (v *versions) addUnreachable(ctx context.Context, report *Report, options analysis.Options) error {
	now, err := analysis.Reachable(ctx, v.after, options)
	report.OverBudget = now.OverBudget
	if err != nil || len(now.Unreachable.Nodes)+len(now.Unreachable.Edges) == 0 {
		return err
	}
	earlier, err := analysis.Reachable(ctx, v.before, options)
	report.OverBudget = now.OverBudget || earlier.OverBudget
	report.Unreachable = append(report.Unreachable, v.newlyUnreachable(earlier.Unreachable, now.Unreachable)...)
	return err
}

// newlyUnreachable leaves out the edges of a node that is itself unreachable.
func (v *versions) newlyUnreachable(earlier, now analysis.Parts) (found []Unreachable) {
	deadNodes := map[string]bool{}
	for _, node := range earlier.Nodes {
		deadNodes[v.newIDs[node.ID]] = true
	}
	for _, node := range now.Nodes {
		if !deadNodes[node.ID] {
			found = append(found, Unreachable{Node: node.ID, Name: v.nameOf(node)})
		}
		deadNodes[node.ID] = true
	}
	// Edges need have no id, so one is known by its ends and its label, or else by its ends.
	labels := label.With(v.secrets.hide)
	edges := newPairing(len(earlier.Edges), len(now.Edges))
	oldEnds := func(i int) string { return v.newIDs[earlier.Edges[i].From] + "\x00" + v.newIDs[earlier.Edges[i].To] }
	newEnds := func(i int) string { return now.Edges[i].From + "\x00" + now.Edges[i].To }
	edges.by(
		func(i int) string { return oldEnds(i) + "\x00" + labels.Edge(earlier.Edges[i]) },
		func(i int) string { return newEnds(i) + "\x00" + labels.Edge(now.Edges[i]) },
	)
	edges.by(oldEnds, newEnds)
	_, added := edges.left()
	for _, i := range added {
		edge := now.Edges[i]
		if from := graph.Of(v.after).ByID[edge.From]; from != nil && !deadNodes[from.ID] {
			found = append(found, Unreachable{Node: from.ID, Name: v.nameOf(from), Edge: labels.Edge(edge), To: edge.To})
		}
	}
	return found
}

// rulesOf returns the result of each of a flow's rules.
func rulesOf(ctx context.Context, f *flow.Flow, options analysis.Options) (rules []Rule, err error) {
	if g := graph.Of(f); options.Rules == nil && !g.Source.HasAny("rules") && !g.Agent.HasAny("rules") {
		return nil, nil
	}
	report, err := analysis.Run(ctx, f, options)
	for _, verdict := range report.Rules {
		rules = append(rules, Rule{Rule: verdict.Rule, Result: verdict.Result, Path: verdict.Path, Reason: verdict.Reason})
	}
	for _, problem := range report.Problems {
		if problem.Severity == document.Error && problem.Code != "rule-broken" && problem.Code != "rule-undecided" {
			rules = append(rules, Rule{Rule: problem.Message, Result: invalid, Reason: fmt.Sprintf("%s:%d", problem.File, problem.Line)})
		}
	}
	return rules, err
}

func (v *versions) newlyFailingRules(ctx context.Context, options analysis.Options) (found []Rule, err error) {
	now, err := rulesOf(ctx, v.after, options)
	failing := slices.DeleteFunc(now, func(rule Rule) bool { return rule.Result == analysis.Holds })
	if err != nil || len(failing) == 0 {
		return nil, err
	}
	earlier, err := rulesOf(ctx, v.before, options)
	was := map[string]string{}
	for _, rule := range earlier {
		was[rule.Rule] = rule.Result
	}
	for _, rule := range failing {
		rule.Was = was[rule.Rule]
		// A rule that cannot be read checks nothing, however long that has been so.
		if rule.Was != rule.Result || rule.Result == invalid {
			rule.Rule, rule.Reason = v.secrets.hide(rule.Rule), v.secrets.hide(rule.Reason)
			found = append(found, rule)
		}
	}
	return found, err
}
