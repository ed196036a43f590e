package calls

import (
	"cmp"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// criteria are Retell's filter_criteria, all of which must hold.
type criteria struct {
	Agent []agentFilter `json:"agent"`
	Tools []toolFilter  `json:"tool_calls"`

	ID         *filter `json:"call_id"`
	Status     *filter `json:"call_status"`
	Type       *filter `json:"call_type"`
	Direction  *filter `json:"direction"`
	From       *filter `json:"from_number"`
	To         *filter `json:"to_number"`
	Reason     *filter `json:"disconnection_reason"`
	Started    *filter `json:"start_timestamp"`
	Ended      *filter `json:"end_timestamp"`
	Duration   *filter `json:"duration_ms"`
	Storage    *filter `json:"data_storage_setting"`
	Successful *filter `json:"call_successful"`
	Sentiment  *filter `json:"user_sentiment"`
	Voicemail  *filter `json:"in_voicemail"`

	Analysis  []filter `json:"custom_analysis_data"`
	Variables []filter `json:"dynamic_variables"`
	Metadata  []filter `json:"metadata"`

	// Only Retell's own calls have these.
	Tag        *filter  `json:"agent_tag"`
	Batch      *filter  `json:"batch_call_id"`
	Cost       *filter  `json:"combined_cost"`
	EndToEnd   *filter  `json:"e2e_latency_p50"`
	Attributes []filter `json:"custom_attributes"`
}

type agentFilter struct {
	ID       string    `json:"agent_id"`
	Versions []float64 `json:"version"`
}

type toolFilter struct {
	Name    string  `json:"name"`
	Type    string  `json:"type"`
	Success *filter `json:"success"`
	Latency *filter `json:"latency_ms"`
}

// A query narrows the calls by the store's indexes, and then tests each.
type query struct {
	store.Search
	tests []func(*dossier) bool
	// indexed says that the search alone gives the answer.
	indexed bool
	err     error
}

func (q *query) matches(d *dossier) bool {
	return !slices.ContainsFunc(q.tests, func(passes func(*dossier) bool) bool { return !passes(d) })
}

var (
	text    = []string{"string", "enum"}
	number  = []string{"number", "range"}
	boolean = []string{"boolean"}
)

func (k *Keeper) compile(c *criteria) (query, error) {
	q := query{Search: store.Search{Until: latest}, indexed: true}
	q.indexedField("call_id", c.ID, &q.IDs, func(c *call) any { return c.ID })
	q.indexedField("from_number", c.From, &q.FromNumbers, func(c *call) any { return given(c.phone().From) })
	q.indexedField("to_number", c.To, &q.ToNumbers, func(c *call) any { return given(c.phone().To) })
	q.indexedField("disconnection_reason", c.Reason, &q.Reasons, func(c *call) any { return given(c.Reason) })
	q.status(c.Status)
	q.times(c.Started, c.Ended)
	q.agents(k.withExportIDs(c.Agent))

	q.field("call_type", c.Type, text, func(c *call) any { return c.Type })
	q.field("direction", c.Direction, text, func(c *call) any { return given(c.phone().Direction) })
	q.field("duration_ms", c.Duration, number, func(c *call) any { return valueAt(c.Duration) })
	q.field("data_storage_setting", c.Storage, text, func(c *call) any { return c.Storage })
	q.field("call_successful", c.Successful, boolean, func(c *call) any { return valueAt(c.analysis().Successful) })
	q.field("user_sentiment", c.Sentiment, text, func(c *call) any { return given(c.analysis().Sentiment) })
	q.field("in_voicemail", c.Voicemail, boolean, func(c *call) any { return c.Reason == "voicemail_reached" })
	for name, f := range map[string]*filter{"agent_tag": c.Tag, "batch_call_id": c.Batch, "combined_cost": c.Cost, "e2e_latency_p50": c.EndToEnd} {
		q.field(name, f, nil, func(*call) any { return nil })
	}
	q.keyed("custom_attributes", c.Attributes, func(*call, string) any { return nil })
	q.keyed("custom_analysis_data", c.Analysis, func(c *call, key string) any { return c.analysis().Custom[key] })
	q.keyed("dynamic_variables", c.Variables, (*call).variable)
	q.keyed("metadata", c.Metadata, (*call).metadata)
	for _, f := range c.Tools {
		q.tool(f)
	}
	return q, q.err
}

func given[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func valueAt[T any](pointer *T) any {
	if pointer == nil {
		return nil
	}
	return *pointer
}

func (c *call) phone() *Phone                   { return cmp.Or(c.Phone, &Phone{}) }
func (c *call) analysis() *interpreter.Analysis { return cmp.Or(c.Analysis, &interpreter.Analysis{}) }

func (c *call) variable(name string) any {
	for _, layer := range []map[string]string{c.Collected, c.Variables} {
		if value, set := layer[name]; set {
			return value
		}
	}
	return nil
}

func (c *call) metadata(key string) any {
	all, _ := document.ParseJSON(c.Metadata) // nil has no keys
	if value := all.Get(key); value != nil {
		return value.String()
	}
	return nil
}

// add returns the test of a filter, and false if there is none, or it is wrong.
func (q *query) add(name string, f *filter, types []string, value func(*call) any) (test, bool) {
	if f == nil {
		return test{}, false
	}
	t, err := f.check(name, types...)
	q.err = cmp.Or(q.err, err)
	q.tests = append(q.tests, func(d *dossier) bool { return t.holds(value(&d.Call)) })
	return t, err == nil
}

func (q *query) field(name string, f *filter, types []string, value func(*call) any) {
	if _, added := q.add(name, f, types, value); added {
		q.indexed = false
	}
}

func (q *query) indexedField(name string, f *filter, column *[]string, value func(*call) any) {
	if t, added := q.add(name, f, text, value); added {
		*column = t.choices()
		q.indexed = q.indexed && *column != nil
	}
}

func (q *query) keyed(name string, filters []filter, value func(c *call, key string) any) {
	for _, f := range filters {
		if f.Key == "" {
			q.err = cmp.Or[error](q.err, api.Invalid("each filter in filter_criteria.%s needs a key", name))
		}
		q.field(name, &f, nil, func(c *call) any { return value(c, f.Key) })
	}
}

// status finds the rare ones by the index of reasons.
func (q *query) status(f *filter) {
	t, added := q.add("call_status", f, text, func(c *call) any { return c.Status })
	if !added {
		return
	}
	if q.Reasons != nil || t.holds("ended") {
		q.indexed = false
		return
	}
	q.Reasons = []string{}
	for reason, status := range map[string]string{"": statusOngoing, nodes.EndedByLoop: statusOf(nodes.EndedByLoop)} {
		if t.holds(status) {
			q.Reasons = append(q.Reasons, reason)
		}
	}
}

func (q *query) times(started, ended *filter) {
	if t, added := q.add("start_timestamp", started, number, func(c *call) any { return c.Started }); added {
		q.Since, q.Until = t.span()
		q.indexed = q.indexed && t.op != "ne"
	}
	if t, added := q.add("end_timestamp", ended, number, func(c *call) any { return given(c.Ended) }); added {
		_, high := t.span()
		q.Until, q.indexed = min(q.Until, high), false // a call starts before it ends
	}
}

// withExportIDs lets a filter name an export by the id that it is served under, too.
func (k *Keeper) withExportIDs(filters []agentFilter) []agentFilter {
	for _, agent := range k.env.Agents.List() {
		for _, f := range filters {
			if f.ID == agent.ID && agent.Flow != nil && graph.Of(agent.Flow).AgentID() != f.ID {
				filters = append(filters, agentFilter{graph.Of(agent.Flow).AgentID(), f.Versions})
			}
		}
	}
	return filters
}

func (q *query) agents(filters []agentFilter) {
	if len(filters) == 0 {
		return
	}
	for _, f := range filters {
		if !api.IsName(f.ID) || len(filters) > maxChoices {
			q.err = cmp.Or[error](q.err, api.Invalid("filter_criteria.agent takes up to %d entries, each with an agent_id", maxChoices))
		}
		q.Agents = append(q.Agents, f.ID)
		q.indexed = q.indexed && len(f.Versions) == 0
	}
	q.tests = append(q.tests, func(d *dossier) bool {
		return slices.ContainsFunc(filters, func(f agentFilter) bool {
			return f.ID == d.Call.AgentID && (len(f.Versions) == 0 || slices.Contains(f.Versions, float64(d.Call.AgentVersion)))
		})
	})
}

func (q *query) tool(f toolFilter) {
	passes := func(name string, f *filter, types []string) func(any) bool {
		if f == nil {
			return func(any) bool { return true }
		}
		t, err := f.check("tool_calls."+name, types...)
		q.err = cmp.Or(q.err, err)
		return t.holds
	}
	success, latency := passes("success", f.Success, boolean), passes("latency_ms", f.Latency, number)
	q.indexed = false
	q.tests = append(q.tests, func(d *dossier) bool {
		return slices.ContainsFunc(d.Tools, func(use toolUse) bool {
			return cmp.Or(f.Name, use.Name) == use.Name && cmp.Or(f.Type, use.Type) == use.Type && success(use.Success) && latency(use.Latency)
		})
	})
}
