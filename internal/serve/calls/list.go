package calls

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"time"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
)

const (
	defaultPage = 50
	maxPage     = 1000
	maxSkip     = 100_000
	// maxPassedOver bounds the calls that one request decrypts only to find that a filter
	// rejects them. The page then ends early, with has_more.
	maxPassedOver = 20_000
)

type listRequest struct {
	Criteria     criteria `json:"filter_criteria"`
	IncludeTotal bool     `json:"include_total"`
	Limit        *int     `json:"limit"`
	After        string   `json:"pagination_key"`
	Skip         int      `json:"skip"`
	Order        string   `json:"sort_order"`
}

type page struct {
	Items   []call `json:"items"`
	HasMore bool   `json:"has_more"`
	Next    string `json:"pagination_key,omitempty"`
	Total   *int   `json:"total,omitempty"`
}

// A cursor is the last call that a page has looked at, and how many were still to be skipped.
type cursor struct {
	Started int64  `json:"t"`
	Key     string `json:"k"`
	Skip    int    `json:"s,omitempty"`
}

func (r *listRequest) check() (limit int, from cursor, err error) {
	limit = *cmp.Or(r.Limit, new(defaultPage))
	data, _ := base64.RawURLEncoding.DecodeString(r.After) // what is not one is no JSON either
	switch {
	case limit < 1 || limit > maxPage:
		err = api.Invalid("limit must be from 1 to %d", maxPage)
	case r.Skip < 0 || r.Skip > maxSkip:
		err = api.Invalid("skip must be from 0 to %d; go further with pagination_key", maxSkip)
	case r.Order != "" && r.Order != "ascending" && r.Order != "descending":
		err = api.Invalid("sort_order is %.40q; want ascending or descending", r.Order)
	case r.After == "":
		from.Skip = r.Skip
	case json.Unmarshal(data, &from) != nil || !api.IsName(from.Key) || from.Skip < 0 || from.Skip > maxSkip:
		err = api.Invalid("pagination_key is not one that an earlier page gave")
	}
	return limit, from, err
}

func (k *Keeper) listCalls(w http.ResponseWriter, r *http.Request, caller api.Caller) error {
	var request listRequest
	if err := api.Read(w, r, &request); err != nil {
		return err
	}
	limit, from, err := request.check()
	if err != nil {
		return err
	}
	q, err := k.compile(&request.Criteria)
	if err != nil {
		return err
	}
	q.Tenant, q.Ascending = caller.Tenant, request.Order == "ascending"
	found, err := k.page(r.Context(), q, from, limit)
	if err == nil && request.IncludeTotal {
		found.Total, err = k.total(r.Context(), q)
	}
	if err != nil {
		return err
	}
	return api.Write(w, found)
}

func (k *Keeper) page(ctx context.Context, q query, from cursor, limit int) (found page, err error) {
	if from.Key != "" {
		q.After = &store.Call{Started: time.UnixMilli(from.Started), Key: from.Key}
	}
	found.Items = []call{}
	passedOver := 0
	q.Limit = min(limit+from.Skip+1, maxPage+1)
	err = k.scan(ctx, q, func(row *store.Call, d *dossier) bool {
		matches := q.matches(d)
		switch {
		case matches && len(found.Items) == limit || passedOver == maxPassedOver:
			found.HasMore = true
			return false
		case !matches:
			passedOver++
		case from.Skip > 0:
			from.Skip--
		default:
			found.Items = append(found.Items, d.Call)
		}
		from.Started, from.Key = d.Call.Started, row.Key
		return true
	})
	if found.HasMore {
		found.Next = base64.RawURLEncoding.EncodeToString(bytes.TrimSpace(encode(from)))
	}
	return found, err
}

func (k *Keeper) total(ctx context.Context, q query) (*int, error) {
	if q.indexed {
		count, err := k.env.Store.CountCalls(ctx, q.Search)
		return &count, err
	}
	count := 0
	q.Limit = maxPage
	return &count, k.scan(ctx, q, func(_ *store.Call, d *dossier) bool {
		if q.matches(d) {
			count++
		}
		return true
	})
}

// scan visits the calls that the indexes allow, in order, while visit returns true.
func (k *Keeper) scan(ctx context.Context, q query, visit func(*store.Call, *dossier) bool) error {
	for ctx.Err() == nil {
		rows, err := k.env.Store.Calls(ctx, q.Search)
		if err != nil {
			return err
		}
		for _, row := range rows {
			d, err := decode[dossier](row.Summary)
			if err != nil || !visit(row, d.asAllowed()) {
				return err
			}
		}
		if len(rows) < q.Limit {
			return nil
		}
		q.After, q.Limit = rows[len(rows)-1], maxPage
	}
	return ctx.Err()
}
