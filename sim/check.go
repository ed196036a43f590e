package sim

import (
	"context"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/analysis"
)

// CheckOptions may be left empty.
type CheckOptions struct {
	// RulesFile is the path of more rules, inputs and findings to ignore.
	RulesFile string
	// Budget bounds the states of each search. Zero is the command's default.
	Budget int
}

// Check finds a flow's faults and proves its rules, as callflow check does. A rule that
// is broken or undecided is a problem of severity "error", and a finding is a "warning".
// The error is for a file of rules that cannot be read, or a context that has ended.
func Check(ctx context.Context, f *flow.Flow, options CheckOptions) (flow.Problems, error) {
	rules, err := loadRules(options.RulesFile)
	if err != nil {
		return nil, err
	}
	report, err := analysis.Run(ctx, f, analysis.Options{Rules: rules, Budget: options.Budget})
	if err != nil {
		return nil, err
	}
	return report.Problems, nil
}

func loadRules(path string) (*analysis.RulesFile, error) {
	if path == "" {
		return nil, nil
	}
	return analysis.LoadRules(path)
}
