package calls

import (
	"cmp"
	"math"
	"net/http"
	"strconv"

	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/store"
)

// routes are Retell's, but for the one that gives a record.
func (k *Keeper) routes() []api.Route {
	routes := []api.Route{
		{Method: http.MethodGet, Path: "/v2/get-call/{id}", Handle: k.getCall},
		{Method: http.MethodGet, Path: "/v2/get-call/{id}/record", Handle: k.getRecord},
		{Method: http.MethodPost, Path: "/v3/list-calls", Handle: k.listCalls},
		{Method: http.MethodDelete, Path: "/v2/delete-call/{id}", Handle: k.deleteCall},
	}
	for i := range routes {
		routes[i].Refusal = func(err *api.Error) any { return map[string]string{"status": "error", "message": err.Message} }
	}
	return routes
}

// named returns the tenant's calls with the request's id, newest first. Anyone else's looks like none.
func (k *Keeper) named(r *http.Request, caller api.Caller, limit int) (rows []*store.Call, err error) {
	id := r.PathValue("id")
	if api.IsName(id) {
		rows, err = k.env.Store.Calls(r.Context(), store.Search{Tenant: caller.Tenant, IDs: []string{id}, Until: math.MaxInt64, Limit: limit})
	}
	switch {
	case err != nil || len(rows) > 0:
		return rows, err
	case !k.Durable():
		return nil, api.Errorf(http.StatusNotFound, "call_not_found", "there is no call %.200q; this server keeps none, as --keep-calls is 0", id)
	default:
		return nil, api.Errorf(http.StatusNotFound, "call_not_found", "there is no call %.200q", id)
	}
}

func (k *Keeper) newest(r *http.Request, caller api.Caller) (key string, d *dossier, err error) {
	rows, err := k.named(r, caller, 1)
	if err != nil {
		return "", nil, err
	}
	d, err = decode[dossier](rows[0].Summary)
	return rows[0].Key, d, err
}

func (k *Keeper) getCall(w http.ResponseWriter, r *http.Request, caller api.Caller) error {
	key, d, err := k.newest(r, caller)
	if err != nil {
		return err
	}
	if !d.keepsAll() {
		return api.Write(w, d.asAllowed().Call)
	}
	whole, err := k.read(r.Context(), key, d)
	if err != nil {
		return err
	}
	return api.Write(w, whole)
}

func (k *Keeper) getRecord(w http.ResponseWriter, r *http.Request, caller api.Caller) error {
	key, d, err := k.newest(r, caller)
	if err != nil {
		return err
	}
	number, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("leg"), "0"))
	if err != nil || number < 0 || number >= len(d.Legs) {
		return api.Invalid("leg counts the call's agents, from 0 to %d", len(d.Legs)-1)
	}
	parts, err := k.env.Store.Record(r.Context(), key)
	if err != nil {
		return err
	}
	branch := partsOf(parts, number)
	if !d.keepsAll() || branch.header == nil {
		return api.Errorf(http.StatusNotFound, "record_not_found", "the call has no record; its data_storage_setting is %s", d.Call.Storage)
	}
	record, err := recordOf(r.Context(), k.env.Store, branch)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(record) // a client that has left needs no answer
	return nil
}

// deleteCall removes every call that has had the id.
func (k *Keeper) deleteCall(w http.ResponseWriter, r *http.Request, caller api.Caller) error {
	rows, err := k.named(r, caller, maxPage)
	for _, row := range rows {
		err = cmp.Or(err, k.env.Store.DeleteCall(r.Context(), row))
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
