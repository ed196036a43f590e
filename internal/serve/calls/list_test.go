package calls

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/storetest"
)

// all follows the pages of a request, whose last brace is left out.
func (r rig) all(request string) (ids string, pages int) {
	var found []string
	for after := ""; pages == 0 || after != ""; pages++ {
		page := r.list(fmt.Sprintf(`%s, "pagination_key": %q}`, request, after))
		for _, id := range page.Get("items.#.call_id").Array() {
			found = append(found, id.Str)
		}
		after = page.Get("pagination_key").Str
		if page.Get("has_more").Bool() != (after != "") || page.Get("message").Exists() {
			r.Fatalf("%s gave %s", request, page.Raw)
		}
	}
	return strings.Join(found, " "), pages
}

func TestEveryFilterPagesAndCounts(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		r := newRig(t, db)
		for n := range 8 {
			r.put(numbered(n))
		}
		for criteria, want := range map[string]string{
			``: "c0 c1 c2 c3 c4 c5 c6 c7",
			`"agent": [{"agent_id": "agent1"}, {"agent_id": "agent0", "version": [1]}]`:           "c1 c3 c4 c7",
			`"call_id": {"type": "enum", "op": "in", "value": ["c2", "c9", "\u0000"]}`:            "c2",
			`"call_id": {"type": "enum", "op": "in", "value": []}`:                                "",
			`"call_status": {"type": "enum", "op": "in", "value": ["ongoing", "error"]}`:          "c0 c3",
			`"call_status": {"type": "enum", "op": "in", "value": ["ended"]}`:                     "c1 c2 c4 c5 c6 c7",
			`"disconnection_reason": {"type": "enum", "op": "in", "value": ["user_hangup"]}`:      "c2 c4 c6",
			`"from_number": {"type": "string", "op": "eq", "value": "+15554"}`:                    "c4",
			`"to_number": {"type": "string", "op": "ew", "value": "01"}`:                          "c1 c3 c5 c7",
			`"start_timestamp": {"type": "number", "op": "gt", "value": 2000}`:                    "c6 c7",
			`"start_timestamp": {"type": "number", "op": "le", "value": 1e300}`:                   "c0 c1 c2 c3 c4 c5 c6 c7",
			`"start_timestamp": {"type": "range", "op": "bt", "value": [1000.5, 2000]}`:           "c3 c4 c5",
			`"end_timestamp": {"type": "number", "op": "lt", "value": 2400}`:                      "c1 c2 c3",
			`"duration_ms": {"type": "number", "op": "eq", "value": 0}`:                           "c7",
			`"call_successful": {"type": "boolean", "op": "eq", "value": false}`:                  "c1 c2 c4 c5 c7",
			`"user_sentiment": {"type": "enum", "op": "in", "value": ["Positive"]}`:               "c2 c4 c6",
			`"direction": {"type": "enum", "op": "in", "value": ["outbound"]}`:                    "",
			`"batch_call_id": {"type": "string", "op": "eq", "value": "b"}`:                       "",
			`"metadata": [{"key": "ticket", "type": "number", "op": "ge", "value": 6}]`:           "c6 c7",
			`"custom_analysis_data": [{"key": "guests", "type": "present", "op": "np"}]`:          "c0",
			`"dynamic_variables": [{"key": "tier", "type": "string", "op": "co", "value": "ol"}]`: "c0 c2 c4 c6",
			`"tool_calls": [{"name": "book", "success": {"type": "boolean", "op": "eq", "value": false},
				"latency_ms": {"type": "number", "op": "gt", "value": 0}}]`: "c4",
		} {
			request := `{"limit": 2, "filter_criteria": {` + criteria + `}`
			ascending, _ := r.all(request + `, "sort_order": "ascending"`)
			descending, _ := r.all(request)
			reversed := strings.Fields(descending)
			slices.Reverse(reversed)
			total := r.list(request + `, "include_total": true}`).Get("total").Int()
			if ascending != want || strings.Join(reversed, " ") != want || int(total) != len(reversed) {
				t.Errorf("%s gives %q, %q and a total of %d; want %q", criteria, ascending, descending, total, want)
			}
		}
		skipped, _ := r.all(`{"limit": 2, "skip": 5`)
		testkit.Equal(t, skipped, "c2 c1 c0")
	})
}

func TestAWrongRequestNamesItsFault(t *testing.T) {
	r := newRig(t, storetest.New(t, "sqlite"))
	for request, want := range map[string]string{
		`{"limit": 1001}`: "from 1 to 1000", `{"skip": -1}`: "skip must be", `{"sort_order": "up"}`: "ascending or descending", `{"pagination_key": "x"}`: "earlier page",
		`{"filter_criteria": {"agent_id": ["a"]}}`:                                              `unknown field "filter_criteria.agent_id"`,
		`{"filter_criteria": {"call_status": ["ended"]}}`:                                       "call_status must be an object",
		`{"filter_criteria": {"duration_ms": {"type": "string", "op": "eq", "value": "1"}}}`:    "want number or range",
		`{"filter_criteria": {"duration_ms": {"type": "number", "op": "bt", "value": 1}}}`:      "want eq, ne",
		`{"filter_criteria": {"start_timestamp": {"type": "range", "op": "bt", "value": [1]}}}`: "does not fit the type range",
		`{"filter_criteria": {"metadata": [{"type": "present", "op": "pr"}]}}`:                  "needs a key",
	} {
		testkit.Contains(t, r.list(request).Get("message").Str, want)
	}
}

func (r rig) fill(from, to int) {
	for ; from < to; from += 1000 {
		var batch []*dossier
		for n := from; n < min(from+1000, to); n++ {
			batch = append(batch, numbered(n))
		}
		r.put(batch...)
	}
}

const rareTicket = `{"filter_criteria": {"metadata": [{"key": "ticket", "type": "number", "op": "eq", "value": 1}]}`

func TestASearchWithoutAnIndexGoesOnOverShortPages(t *testing.T) {
	r := newRig(t, storetest.New(t, "sqlite"))
	r.fill(0, maxPassedOver+10)
	found, pages := r.all(rareTicket)
	testkit.Equal(t, []any{found, pages}, []any{"c1", 2})
}

// BenchmarkList fills each database twice, which takes some minutes.
// gatherStatistics does what PostgreSQL would have done by itself, had the calls come over days.
func gatherStatistics(b *testing.B, address string) {
	if !store.IsPostgres(address) {
		return
	}
	db, err := sql.Open("pgx", address)
	testkit.Must(b, err)
	defer db.Close()
	_, err = db.Exec(`ANALYZE calls`)
	testkit.Must(b, err)
}

func BenchmarkList(b *testing.B) {
	for _, kind := range storetest.Kinds {
		b.Run(kind, func(b *testing.B) {
			address := storetest.New(b, kind)
			r, stored := newRig(b, address), 0
			for _, size := range []int{100_000, 1_000_000} {
				b.Run(fmt.Sprint(size), func(b *testing.B) {
					r.fill(stored, size)
					stored = size
					gatherStatistics(b, address)
					timeLists(b, r)
				})
			}
		})
	}
}

func timeLists(b *testing.B, r rig) {
	for _, c := range [][2]string{
		{"newest", `{}`},
		{"agent", `{"filter_criteria": {"agent": [{"agent_id": "agent1"}]}}`},
		{"two agents", `{"filter_criteria": {"agent": [{"agent_id": "agent1"}, {"agent_id": "agent2"}]}}`},
		{"long ago", `{"filter_criteria": {"start_timestamp": {"type": "number", "op": "lt", "value": 1000000}}}`},
		{"one caller", `{"filter_criteria": {"from_number": {"type": "string", "op": "eq", "value": "+15557"}}}`},
		{"ongoing", `{"filter_criteria": {"call_status": {"type": "enum", "op": "in", "value": ["ongoing"]}}}`},
		{"no index", rareTicket + `}`},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				if page := r.list(c[1]); page.Get("items.#").Int() == 0 && !page.Get("has_more").Bool() {
					b.Fatal(page.Raw)
				}
			}
		})
	}
}
