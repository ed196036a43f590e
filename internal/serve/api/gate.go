package api

import (
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/serve/auth"
)

const maxNameBytes = 256

// Limits apply to each tenant, on each replica. Zero means no limit.
type Limits struct {
	// Rate is requests a second, and also the size of a burst.
	Rate int
	// Concurrent counts requests under way, waits and streams included.
	Concurrent int
}

// A Gate lets requests through to routes once their key and limits allow it.
type Gate struct {
	Keys   auth.Keys
	Limits Limits
	Log    *slog.Logger

	mu      sync.Mutex
	tenants map[string]*usage
}

type usage struct {
	rate   *rate.Limiter
	active int
}

// A Router is an [http.ServeMux], or one like it.
type Router interface {
	HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request))
}

// Mount serves the routes and their OpenAPI document, and answers any other
// path under /api/v1/ with an error in the API's shape.
func (g *Gate) Mount(mux Router, routes []Route) error {
	document, err := OpenAPI(routes)
	if err != nil {
		return err
	}
	mux.HandleFunc("GET /api/v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document)
	})
	methods := map[string][]string{}
	for _, route := range routes {
		g.Add(mux, route)
		methods[route.Path] = append(methods[route.Path], route.Method)
	}
	var names []string
	for _, pattern := range slices.Sorted(maps.Keys(methods)) {
		names = append(names, path.Base(pattern))
		allowed := strings.Join(methods[pattern], ", ")
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", allowed)
			WriteError(w, Errorf(http.StatusMethodNotAllowed, "method_not_allowed", "this route takes %s", allowed))
		})
	}
	mux.HandleFunc("/api/v1/", func(w http.ResponseWriter, r *http.Request) {
		WriteError(w, Errorf(http.StatusNotFound, "unknown_route", "there is no such route%s", spell.Hint(path.Base(r.URL.Path), names)))
	})
	return nil
}

// Add serves one route, which the OpenAPI document need not have.
func (g *Gate) Add(mux Router, route Route) {
	mux.HandleFunc(route.Method+" "+route.Path, func(w http.ResponseWriter, r *http.Request) { g.serve(w, r, route) })
}

func (g *Gate) serve(w http.ResponseWriter, r *http.Request, route Route) {
	err := g.pass(w, r, route)
	if err == nil {
		return
	}
	refusal, meant := errors.AsType[*Error](err)
	if !meant {
		refusal = Errorf(http.StatusInternalServerError, "internal", "the server could not finish the request; its log says why")
	}
	if !meant && r.Context().Err() == nil {
		g.Log.Error("a request failed", "route", route.Path, "error", err)
	}
	if route.Refusal != nil {
		refuse(w, refusal, route.Refusal(refusal))
	} else {
		WriteError(w, refusal)
	}
}

func (g *Gate) pass(w http.ResponseWriter, r *http.Request, route Route) error {
	caller, err := Authenticate(g.Keys, r)
	if err != nil {
		return err
	}
	if err := g.enter(caller.Tenant); err != nil {
		return err
	}
	defer g.leave(caller.Tenant)
	return route.Handle(w, r, caller)
}

// Authenticate returns whom a request acts for.
func Authenticate(keys auth.Keys, r *http.Request) (Caller, error) {
	key, err := keys.Check(r.Context(), auth.Secret(r))
	users := r.Header.Values("X-On-Behalf-Of")
	switch {
	case errors.Is(err, auth.ErrUnknown):
		return Caller{}, Errorf(http.StatusUnauthorized, "unauthenticated", "%v; send it as X-API-Key", err)
	case err != nil:
		return Caller{}, err
	case key.VoiceOnly:
		return Caller{}, Errorf(http.StatusForbidden, "voice_only_key", "this key is for the voice endpoints only")
	case len(users) == 0:
		return Caller{Tenant: key.Tenant}, nil
	case len(users) > 1 || !IsName(users[0]):
		// An empty header is a client's lost user id, and must not pool users together.
		return Caller{}, Invalid("X-On-Behalf-Of must name one user, in 1 to %d bytes of text", maxNameBytes)
	}
	return Caller{Tenant: key.Tenant, User: users[0]}, nil
}

// IsName reports whether text can serve as an id: short, printable and not empty.
func IsName(text string) bool {
	return text != "" && len(text) <= maxNameBytes && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func (g *Gate) enter(tenant string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	used := g.tenants[tenant]
	if used == nil {
		if g.tenants == nil {
			g.tenants = map[string]*usage{}
		}
		used = &usage{rate: rate.NewLimiter(rate.Limit(g.Limits.Rate), g.Limits.Rate)}
		g.tenants[tenant] = used
	}
	switch {
	case g.Limits.Concurrent > 0 && used.active >= g.Limits.Concurrent:
		return Errorf(http.StatusTooManyRequests, "too_many_concurrent_requests", "the limit is %d requests at once", g.Limits.Concurrent)
	case g.Limits.Rate > 0 && !used.rate.Allow():
		return Errorf(http.StatusTooManyRequests, "rate_limited", "the limit is %d requests a second", g.Limits.Rate)
	}
	used.active++
	return nil
}

func (g *Gate) leave(tenant string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tenants[tenant].active--
}
