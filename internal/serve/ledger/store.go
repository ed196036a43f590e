package ledger

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/store"
)

// A storeSource is the calls in the database.
type storeSource struct {
	agents  *agents.Catalog
	archive calls.Archive
}

func (s storeSource) list(ctx context.Context, since time.Time) ([]listed, error) {
	search := store.Search{Tenant: s.archive.Tenant, Agents: s.filedUnder(), Since: max(0, since.UnixMilli()), Until: math.MaxInt64, Limit: MaxCalls}
	names, err := s.archive.Store.CallNames(ctx, search)
	found := make([]listed, len(names))
	for i, name := range names {
		found[i] = listed{name.Key, name.ID}
	}
	return found, err
}

// filedUnder returns the agent ids that the agent's calls may have in the store: a call
// has that of its first agent, which may have swapped to this one, and an export has its own.
func (s storeSource) filedUnder() []string {
	ids := []string{s.archive.Agent}
	for _, agent := range s.agents.List() {
		if agent.Flow != nil && (agent.ID == s.archive.Agent || len(graph.Of(agent.Flow).SwapTargets()) > 0) {
			ids = append(ids, graph.Of(agent.Flow).AgentID())
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (s storeSource) read(ctx context.Context, keys []string) ([]*Call, error) {
	all, err := s.archive.Read(ctx, keys)
	found := make([]*Call, len(all))
	for i, kept := range all {
		found[i] = &Call{Kept: kept}
		if kept.Record == nil && kept.Reason != "" {
			found[i].Note = "No record of this call is kept, as its agent's data_storage_setting asks."
		}
	}
	return found, err
}
