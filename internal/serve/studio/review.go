package studio

import (
	"context"
	"net/http"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/ledger"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/diff"
)

// A review says what a change would do, before it is saved.
type review struct {
	// Problems are all that the file would have.
	Problems flow.Problems `json:"problems"`
	// Refused says that the flow would no longer run.
	Refused bool `json:"refused"`
	concerns
	// Diff is nil unless the flow loads both before and after.
	Diff *diff.Page `json:"diff"`
	// Impact is nil if the change could not be tried on recent calls.
	Impact *ledger.Impact `json:"impact"`
}

// concerns are what a change is not saved with unasked.
type concerns struct {
	// Rules newly fail, or can no longer be read.
	Rules []string `json:"rules"`
	// NotInRetell is what the change writes into an export that Retell would not read.
	NotInRetell []string `json:"notInRetell"`
}

func (s *studio) reviewEdit(w http.ResponseWriter, r *http.Request) (any, error) {
	request, err := readChange(w, r)
	if err != nil {
		return nil, err
	}
	p, err := s.propose(r, request)
	if err != nil {
		return nil, err
	}
	return s.reviewOf(r.Context(), p, s.impactOf(r, p))
}

// questionOf returns nil for a change that can be saved unasked.
func (s *studio) questionOf(r *http.Request, p proposal) (*review, error) {
	found, err := s.concernsOf(r.Context(), p)
	if err != nil {
		return nil, err
	}
	impact := s.impactOf(r, p)
	if len(found.Rules)+len(found.NotInRetell) == 0 && (impact == nil || impact.Changed == 0) {
		return nil, nil
	}
	return s.reviewOf(r.Context(), p, impact)
}

func (s *studio) reviewOf(ctx context.Context, p proposal, impact *ledger.Impact) (*review, error) {
	report, err := s.findings.of(ctx, p.after)
	if err != nil {
		return nil, err
	}
	found, err := s.concernsOf(ctx, p)
	if err != nil {
		return nil, err
	}
	hide := s.hideIn(p)
	for _, messages := range [][]string{found.Rules, found.NotInRetell} {
		for i := range messages {
			messages[i] = hide(messages[i])
		}
	}
	result := &review{Problems: s.shownProblems(hide, report.Problems), Refused: p.stopsTheFlow(), concerns: found, Impact: impact}
	if p.before.flow == nil || p.after.flow == nil {
		return result, nil
	}
	changes, err := diff.Compare(ctx, p.before.flow, p.after.flow, analysis.Options{})
	if err != nil {
		return nil, err
	}
	result.Diff = new(changes.Page())
	for _, change := range result.Diff.Changes {
		for i := range change.Pieces {
			change.Pieces[i].Text = hide(change.Pieces[i].Text)
		}
	}
	return result, nil
}

// hideIn returns what masks the secrets of both versions in a message.
func (s *studio) hideIn(p proposal) func(string) string {
	before, after := s.maskOf(p.before), newMask(p.after, s.Variables)
	return func(text string) string { return after.hide(before.hide(text)) }
}

func (s *studio) concernsOf(ctx context.Context, p proposal) (concerns, error) {
	found := concerns{Rules: []string{}, NotInRetell: []string{}}
	if p.after.flow == nil {
		return found, nil
	}
	// While the file is broken, calls get its last good version.
	running := p.before
	if running.flow == nil {
		running = lastGood(p.before)
	}
	earlier, err := s.findings.of(ctx, running)
	if err != nil {
		return found, err
	}
	later, err := s.findings.of(ctx, p.after)
	if err != nil {
		return found, err
	}
	found.Rules = append(found.Rules, newlyFailing(earlier, later)...)
	if running.flow == nil || !isRetellExport(running) {
		return found, nil
	}
	if foreign := notInRetell(p.after.flow); len(foreign) > 0 {
		found.NotInRetell = append(found.NotInRetell, added(notInRetell(running.flow), foreign)...)
	}
	return found, nil
}

// newlyFailing lets a rule that failed before fail by another path.
func newlyFailing(earlier, later analysis.Report) (messages []string) {
	was := map[string]string{}
	for _, verdict := range earlier.Rules {
		was[verdict.Rule] = verdict.Result
	}
	for _, verdict := range later.Rules {
		if verdict.Result != analysis.Holds && verdict.Result != was[verdict.Rule] {
			messages = append(messages, verdict.Rule+" is "+verdict.Result+": "+verdict.Reason)
		}
	}
	return append(messages, added(unreadRules(earlier), unreadRules(later))...)
}

// unreadRules returns the errors of a flow that loads, but for the verdicts on its rules.
func unreadRules(report analysis.Report) (messages []string) {
	for _, problem := range report.Problems {
		if problem.Severity == document.Error && problem.Code != "rule-broken" && problem.Code != "rule-undecided" {
			messages = append(messages, problem.Message)
		}
	}
	return messages
}

// added returns, once each, the messages that come more often than they did.
func added(earlier, later []string) (messages []string) {
	balance := map[string]int{}
	for _, message := range earlier {
		balance[message]--
	}
	for _, message := range later {
		balance[message]++
		if balance[message] == 1 {
			messages = append(messages, message)
		}
	}
	return messages
}
