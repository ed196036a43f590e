package studio

import (
	"net/http"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/verify/record"
)

// recordRoutes has the page's routes for calls, and two older ones that know only the files of --record.
func (s *studio) recordRoutes() routes {
	return routes{
		"GET /studio/api/agents/{agent}/history":                s.listCalls,
		"GET /studio/api/agents/{agent}/history/{id}":           s.showCall,
		"POST /studio/api/agents/{agent}/history/{id}/scenario": s.savePastCall,
		"POST /studio/api/agents/{agent}/logs":                  s.addLogs,
		"DELETE /studio/api/agents/{agent}/logs":                s.removeLogs,
		"GET /studio/api/agents/{agent}/records":                s.listRecords,
		"GET /studio/api/agents/{agent}/records/{name}":         s.showRecord,
	}
}

const maxRecordsListed = 200

type recordSummary struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
}

func (s *studio) listRecords(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	files, err := s.indexOf(r, agent).Files(r.Context(), maxRecordsListed)
	records := []recordSummary{}
	for _, file := range files {
		records = append(records, recordSummary{strings.TrimSuffix(file.Name, record.Suffix), file.Written})
	}
	return map[string]any{"recording": s.recordDir != "", "records": records}, err
}

func (s *studio) showRecord(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	name := r.PathValue("name") + record.Suffix
	switch call := s.indexOf(r, agent).File(r.Context(), name); {
	case call == nil:
		return nil, notFound("this agent has no record %.200q", name)
	case call.Damage != nil:
		return nil, refused("%v", call.Damage)
	default:
		return s.pastCallOf(r.Context(), agent, call), nil
	}
}
