package calls

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// An Archive reads one agent's part in a tenant's stored calls.
type Archive struct {
	Store         *store.Store
	Parser        *record.Parser
	Tenant, Agent string
}

// A Kept is a call as far as its data_storage_setting lets it be shown.
type Kept struct {
	Key, ID, Caller string
	Started, Ended  time.Time
	// Reason is why the call left the agent, and empty while it has not.
	Reason string
	// Final says that the call will not change again.
	Final bool
	// Foreign marks a running call that is another agent's so far. It has only its Key and ID.
	Foreign  bool
	Analysis *interpreter.Analysis
	// Record is nil if none is kept or written yet, or for the reason in Damage.
	Record *record.Record
	Damage error
	// FailedTools and Waits are known once the call has been reported, with or without a record.
	FailedTools []string
	Waits       []time.Duration
}

// Read leaves out the calls that are gone, and those that have ended without the agent.
func (a Archive) Read(ctx context.Context, keys []string) ([]Kept, error) {
	rows, err := a.Store.Calls(ctx, store.Search{Tenant: a.Tenant, Keys: keys, Until: math.MaxInt64, Limit: len(keys)})
	if err != nil {
		return nil, err
	}
	parts, err := a.Store.Records(ctx, keys)
	if err != nil {
		return nil, err
	}
	var all []Kept
	for _, row := range rows {
		d, err := decode[dossier](row.Summary)
		if err != nil {
			all = append(all, Kept{Key: row.Key, ID: row.ID, Started: row.Started, Ended: row.Ended, Reason: row.Reason, Final: true, Damage: err})
			continue
		}
		number := slices.IndexFunc(d.Legs, func(l leg) bool { return l.Agent == a.Agent })
		if number < 0 {
			if row.Stage == store.StageLive {
				all = append(all, Kept{Key: row.Key, ID: row.ID, Foreign: true})
			}
			continue
		}
		kept := keptOf(row, d.asAllowed())
		if number < len(d.Legs)-1 {
			kept.Reason = nodes.EndedByAgentSwap
		}
		if branch := partsOf(parts[row.Key], number); d.keepsAll() && branch.header != nil {
			brief := append(withFiles(branch.header, []byte("{}")), branch.steps...)
			var failure error
			kept.Record, kept.Damage = a.Parser.ParseBrief(brief, branch.filesKey, func() (whole []byte, _ error) {
				whole, failure = recordOf(ctx, a.Store, branch)
				return whole, failure
			})
			if failure != nil && !errors.Is(failure, store.ErrNotFound) { // the database's, and not this call's
				return nil, failure
			}
		}
		all = append(all, kept)
	}
	return all, ctx.Err()
}

func keptOf(row *store.Call, d *dossier) Kept {
	c := &d.Call
	kept := Kept{Key: row.Key, ID: c.ID, Started: row.Started, Ended: row.Ended, Reason: c.Reason, Final: row.Stage == store.StageDone, Analysis: c.Analysis}
	if c.Phone != nil && c.Direction == "outbound" {
		kept.Caller = c.To
	} else if c.Phone != nil {
		kept.Caller = c.From
	}
	for _, use := range d.Tools {
		if !use.Success {
			kept.FailedTools = append(kept.FailedTools, use.Name)
		}
	}
	if c.Latency != nil {
		for _, milliseconds := range c.Latency.LLM.Values {
			kept.Waits = append(kept.Waits, time.Duration(milliseconds)*time.Millisecond)
		}
	}
	return kept
}
