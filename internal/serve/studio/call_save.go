package studio

import (
	"net/http"

	"github.com/callflow/callflow/internal/verify/scenario"
)

func (s *studio) saveScenario(_ http.ResponseWriter, r *http.Request, c *testCall) (any, error) {
	agent := s.Agents.Get(c.agent.ID)
	if agent == nil || agent.Broken || agent.Version != c.agent.Version {
		return nil, refused("the flow has changed since this call began; hold a new call to save it")
	}
	script, err := scenario.FromInputs(agent.Flow, c.options, c.inputs())
	if err != nil {
		return nil, refused("%v", err)
	}
	file, err := s.writeScenario(r.Context(), agent, scenarioName{suggested: agent.ID + "-" + c.node().Name}, script)
	return map[string]string{"file": file}, err
}
