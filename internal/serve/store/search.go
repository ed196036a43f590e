package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A Search picks a tenant's calls by what is indexed. A nil list allows any value.
type Search struct {
	Tenant                 string
	Keys                   []string
	IDs, Agents, Reasons   []string
	FromNumbers, ToNumbers []string
	// Since and Until bound the start, in Unix milliseconds, and are included.
	Since, Until int64
	Ascending    bool
	// After is the last call of the page before, of which Started and Key are read.
	After *Call
	Limit int
}

// conditions gathers a WHERE clause.
type conditions struct {
	clauses []string
	args    []any
}

func (c *conditions) parameter(value any) string {
	c.args = append(c.args, value)
	return "$" + strconv.Itoa(len(c.args))
}

func (c *conditions) add(clause string) { c.clauses = append(c.clauses, clause) }

func (c *conditions) String() string { return strings.Join(c.clauses, " AND ") }

// oneOf spells the values out, since only so does a planner walk the column's index in order.
func (c *conditions) oneOf(column string, values []string) {
	if values == nil {
		return
	}
	parameters := []string{"NULL"}
	if len(values) > 0 {
		parameters = nil
	}
	for _, value := range values {
		parameters = append(parameters, c.parameter(value))
	}
	c.add(column + " IN (" + strings.Join(parameters, ", ") + ")")
}

func (s *Store) conditionsOf(search Search) *conditions {
	where := &conditions{}
	where.add("listed AND tenant = " + where.parameter(search.Tenant))
	where.add("started_at BETWEEN " + where.parameter(search.Since) + " AND " + where.parameter(search.Until))
	where.oneOf("call_key", search.Keys)
	where.oneOf("call_id", search.IDs)
	where.oneOf("agent_id", search.Agents)
	where.oneOf("reason", search.Reasons)
	where.oneOf("from_hash", s.hashes(search.FromNumbers))
	where.oneOf("to_hash", s.hashes(search.ToNumbers))
	return where
}

func (s *Store) hashes(texts []string) []string {
	hashes := slices.Clone(texts)
	for i, text := range texts {
		hashes[i] = s.Hash(text)
	}
	return hashes
}

// source names the index for SQLite, which has no statistics to choose by. The rarest value comes first.
func (s *Store) source(search Search) string {
	if !s.postgres && len(search.Keys) > 0 {
		return "calls INDEXED BY sqlite_autoindex_calls_1"
	}
	for _, choice := range []struct {
		index  string
		values []string
	}{{"id", search.IDs}, {"from", search.FromNumbers}, {"reason", search.Reasons}, {"agent", search.Agents}, {"to", search.ToNumbers}} {
		if !s.postgres && len(choice.values) > 0 {
			return "calls INDEXED BY calls_by_" + choice.index
		}
	}
	return "calls"
}

// Calls returns one page of calls, by their start, without their pending work.
func (s *Store) Calls(ctx context.Context, search Search) (calls []*Call, err error) {
	beyond, order := "<", "DESC"
	if search.Ascending {
		beyond, order = ">", "ASC"
	}
	if after := search.After; after != nil && search.Ascending {
		search.Since = max(search.Since, after.Started.UnixMilli())
	} else if after != nil {
		search.Until = min(search.Until, after.Started.UnixMilli())
	}
	where := s.conditionsOf(search)
	if after := search.After; after != nil {
		where.add("(started_at, call_key) " + beyond + " (" + where.parameter(after.Started.UnixMilli()) + ", " + where.parameter(after.Key) + ")")
	}
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY started_at %s, call_key %[4]s LIMIT %d", callColumns, s.source(search), where, order, search.Limit)
	err = s.query(ctx, query, s.plannedAnew(where.args), func(rows *sql.Rows) error {
		c := &Call{}
		if err := rows.Scan(c.columns()...); err != nil {
			return err
		}
		calls = append(calls, c)
		return s.openOfCall(c.Key, &c.Summary)
	})
	return calls, err
}

// A CallName tells a call from others without decrypting it.
type CallName struct{ Key, ID string }

// CallNames returns those of the newest calls that the search picks, up to its limit.
func (s *Store) CallNames(ctx context.Context, search Search) (names []CallName, err error) {
	where := s.conditionsOf(search)
	query := fmt.Sprintf("SELECT call_key, call_id FROM %s WHERE %s ORDER BY started_at DESC LIMIT %d", s.source(search), where, search.Limit)
	err = s.query(ctx, query, s.plannedAnew(where.args), func(rows *sql.Rows) error {
		var name CallName
		err := rows.Scan(&name.Key, &name.ID)
		names = append(names, name)
		return err
	})
	return names, err
}

// plannedAnew keeps PostgreSQL from settling on one plan, which would suit a common value and not a rare one.
func (s *Store) plannedAnew(args []any) []any {
	if !s.postgres {
		return args
	}
	return append([]any{pgx.QueryExecModeCacheDescribe}, args...)
}

// CountCalls returns how many calls the search picks on all its pages.
func (s *Store) CountCalls(ctx context.Context, search Search) (count int, err error) {
	where := s.conditionsOf(search)
	err = s.get(patiently(ctx), "SELECT count(*) FROM "+s.source(search)+" WHERE "+where.String(), s.plannedAnew(where.args), &count)
	return count, err
}
