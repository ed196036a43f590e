package studio

import (
	"net/http"

	"github.com/callflow/callflow/internal/serve/ledger"
)

// impactOf replays the tenant's recent calls on a change. It returns nil if the flow would not load,
// or the calls cannot be read: a database that is down must not keep a flow from being mended.
func (s *studio) impactOf(r *http.Request, p proposal) *ledger.Impact {
	if p.after.flow == nil {
		return nil
	}
	agent := p.before.agent
	impact, err := s.indexOf(r, agent).Impact(r.Context(), agent.Flow, p.after.flow)
	if err != nil {
		s.Log.Warn("a change was not tried on recent calls", "agent", agent.ID, "error", err)
		return nil
	}
	if impact.Changed == 0 {
		return &impact
	}
	hide := s.hideIn(p)
	for i := range impact.Partings {
		parting := &impact.Partings[i]
		parting.Call, parting.Flow = hide(parting.Call), hide(parting.Flow)
	}
	return &impact
}
