package studio

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/ledger"
)

const callsPerPage = 50

// atCalls serves the page at an agent's calls, and at each of them.
func atCalls(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if place, _, _ := strings.Cut(r.PathValue("place"), "/"); place == "calls" {
			page(w, r)
		} else {
			http.NotFound(w, r)
		}
	}
}

// indexOf has the calls of the request's tenant, and of no other.
func (s *studio) indexOf(r *http.Request, agent *agents.Agent) *ledger.Index {
	return s.ledger.Of(tenantOf(r), agent.ID)
}

type callList struct {
	ledger.Chart
	Calls []*ledger.Digest `json:"calls"`
	// Picked of All calls fit the query. Skipped of them are before this page.
	Picked  int `json:"picked"`
	All     int `json:"all"`
	Skipped int `json:"skipped"`
	Page    int `json:"page"`
	Pages   int `json:"pages"`
	// Unread asks the page to come again at once.
	Unread int `json:"unread"`
	Logs   int `json:"logs"`
	// SlowWait is in milliseconds.
	SlowWait int64 `json:"slowWait"`
}

func (s *studio) listCalls(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	query, page, err := queryOf(r.URL.Query())
	if err != nil {
		return nil, api.Invalid("%v", err)
	}
	index := s.indexOf(r, agent)
	if r.URL.Query().Has("fresh") {
		index.Outdate()
	}
	view, err := index.Look(r.Context())
	if err != nil {
		return nil, err
	}
	var g *graph.Graph
	if agent.Flow != nil && !agent.Broken { // a sketch has other keys for its edges
		g = graph.Of(agent.Flow)
	}
	picked := view.Pick(query, g)
	list := callList{
		Chart: ledger.ChartOf(picked, g), Picked: len(picked), All: len(view.Calls), Pages: max(1, (len(picked)+callsPerPage-1)/callsPerPage),
		Unread: view.Unread, Logs: view.Logs, SlowWait: ledger.SlowWait.Milliseconds(),
	}
	list.Page = int(min(max(page, 1), int64(list.Pages)))
	list.Skipped = (list.Page - 1) * callsPerPage
	list.Calls = picked[list.Skipped:min(list.Skipped+callsPerPage, len(picked))]
	return list, nil
}

func queryOf(values url.Values) (q ledger.Query, page int64, err error) {
	number := func(name string) int64 {
		value, fault := strconv.ParseInt(cmp.Or(values.Get(name), "0"), 10, 64)
		if fault != nil {
			err = errors.New(name + " must be a whole number")
		}
		return value
	}
	q = ledger.Query{
		Words: values.Get("q"), Since: number("since"), Until: number("until"), Outcome: values.Get("outcome"), With: values.Get("with"), Order: values.Get("order"),
	}
	q.Spot.Kind, q.Spot.At, _ = strings.Cut(values.Get("spot"), ":")
	page = number("page")
	return q, page, cmp.Or(err, q.Check())
}

func (s *studio) addLogs(w http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	tooLarge := api.Errorf(http.StatusRequestEntityTooLarge, "body_too_large", "a file of logs may have up to %d MiB", ledger.MaxLogFile>>20)
	if r.ContentLength > ledger.MaxLogFile {
		return nil, tooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, ledger.MaxLogFile))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil {
		return nil, api.Invalid("the file did not arrive whole")
	}
	added, err := s.indexOf(r, agent).AddLogs(data)
	if err != nil {
		return nil, refused("%v", err)
	}
	return map[string]int{"added": added}, nil
}

func (s *studio) removeLogs(_ http.ResponseWriter, r *http.Request) (any, error) {
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	s.indexOf(r, agent).RemoveLogs()
	return struct{}{}, nil
}
