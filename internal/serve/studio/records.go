package studio

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/verify/record"
)

func (s *studio) recordRoutes() routes {
	return routes{
		"GET /studio/api/agents/{agent}/records":        s.listRecords,
		"GET /studio/api/agents/{agent}/records/{name}": s.showRecord,
	}
}

const (
	maxRecordsListed = 200
	// maxRecordsRead bounds the search for an agent's calls among those of others.
	maxRecordsRead = 20_000
)

type recordSummary struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
}

// listRecords returns the agent's latest calls. The server starts each file's name with its time.
func (s *studio) listRecords(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	var entries []os.DirEntry
	folder := s.recordFolder(r)
	if s.recordDir != "" {
		entries, err = os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	records := []recordSummary{}
	for _, entry := range slices.Backward(entries[max(0, len(entries)-maxRecordsRead):]) {
		name, isRecord := strings.CutSuffix(entry.Name(), record.Suffix)
		if info, err := entry.Info(); isRecord && err == nil && isRecordOf(agent, folder, entry.Name()) {
			records = append(records, recordSummary{name, info.ModTime()})
		}
		if len(records) == maxRecordsListed {
			break
		}
	}
	return map[string]any{"recording": s.recordDir != "", "records": records}, nil
}

// recordFolder holds the records of the request's tenant, and of no other.
func (s *studio) recordFolder(r *http.Request) string {
	return calls.RecordFolder(s.recordDir, r.Context().Value(tenantKey{}).(string))
}

// isRecordOf reads a record only as far as the name of its flow's file.
func isRecordOf(agent *agents.Agent, folder, name string) bool {
	file, err := os.OpenInRoot(folder, name)
	if err != nil {
		return false
	}
	defer file.Close()
	header := json.NewDecoder(bufio.NewReader(file))
	key, err := header.Token()
	for err == nil && key != "flow" {
		key, err = header.Token()
		if err == nil && key != "flow" {
			err = header.Decode(new(json.RawMessage))
		}
	}
	main, _ := header.Token()
	// Many agents may be NAME/flow.yaml, and then only the record's own name tells.
	return main == filepath.Base(agent.Path) && (strings.HasPrefix(filepath.Base(agent.Path), agent.ID+".") || strings.Contains(name, agent.ID))
}

func (s *studio) showRecord(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	name := r.PathValue("name") + record.Suffix
	folder := s.recordFolder(r)
	if folder == "" || filepath.Base(name) != name || !isRecordOf(agent, folder, name) {
		return nil, notFound("this agent has no record %.200q", name)
	}
	call, err := record.Load(filepath.Join(folder, name))
	if err != nil {
		return nil, refused("%v", err)
	}
	view := struct {
		trace
		Note string `json:"note,omitempty"`
	}{trace: newTrace(call.Flow, call.Options)}
	for i, each := range call.Steps {
		var took time.Duration
		if answered := each.Input.ID != 0; answered && i > 0 && !call.Steps[i-1].Input.At.IsZero() {
			took = max(0, each.Input.At.Sub(call.Steps[i-1].Input.At))
		}
		view.addTimed(each.Events, took)
	}
	if !agent.Broken {
		if replay, err := call.Replay(agent.Flow); err == nil && replay.Divergence != nil {
			view.Note = "The flow as it is now would go another way " + replay.Divergence.Place() + "."
		}
	}
	return view, nil
}
