// Package studio serves the browser's view of the agents: their graphs, test
// calls, scenarios and settings. The page's source is in web, and its built
// files in assets.
package studio

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/internal/serve/ledger"
	"github.com/callflow/callflow/internal/serve/server"
)

//go:embed assets
var assets embed.FS

// Nothing runs or loads but the studio's own files, and no string becomes markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Options are what the studio needs beside the server's own.
type Options struct {
	// RecordDir holds the recorded calls, if there are any.
	RecordDir string
	// LinkKey, if set, goes into the link that is printed.
	LinkKey string
}

type studio struct {
	*server.Env
	recordDir string
	ledger    *ledger.Ledger
	drawings  *drawingCache
	calls     callSet
	history   history
	reaches   reachCache
	jobs      jobSet
	findings  findingCache
	vaults    vaultSet
	// writing makes checking a file and writing it one step.
	writing sync.Mutex
}

// Start mounts the studio and prints its link.
func Start(env *server.Env, options Options) server.Stop {
	s := &studio{Env: env, recordDir: options.RecordDir}
	s.vaults.numbering = rand.Text()
	s.drawings = newDrawingCache()
	s.ledger = ledger.New(env.Agents, env.Store, options.RecordDir)
	for _, group := range []routes{s.agentRoutes(), s.creationRoutes(), s.planRoutes(), s.recordRoutes(), s.scenarioRoutes(), s.testCallRoutes()} {
		for pattern, handle := range group {
			env.Mux.Handle(pattern, confined(s.forEditors(handle)))
		}
	}
	page := confined(func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/index.html") })
	env.Mux.Handle("GET /studio/{$}", page)
	env.Mux.Handle("GET /studio/{agent}", page)
	// Any pattern with /calls in it would clash with that of the assets.
	env.Mux.Handle("GET /studio/{agent}/{place...}", confined(atCalls(page)))
	env.Mux.Handle("GET /studio/assets/types.json", confined(serveTypes))
	env.Mux.Handle("GET /studio/assets/{file}", confined(http.StripPrefix("/studio", http.FileServerFS(assets)).ServeHTTP))

	link := env.BaseURL + "/studio/"
	if all := env.Agents.List(); len(all) == 1 {
		link += url.PathEscape(all[0].ID)
	}
	if options.LinkKey != "" {
		link += "#key=" + url.PathEscape(options.LinkKey)
	}
	fmt.Fprintln(env.Out, "studio:", link)
	return server.Stop{Close: s.close}
}

func (s *studio) close() error {
	s.jobs.close()
	return s.calls.close()
}

func confined(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		next(w, r)
	}
}

// A handler returns the value to answer with.
type handler func(w http.ResponseWriter, r *http.Request) (any, error)

// routes are handlers by their patterns.
type routes map[string]handler

func (s *studio) forEditors(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var reply any
		tenant, err := s.admit(r.Context(), auth.Secret(r))
		if err == nil {
			reply, err = handle(w, r.WithContext(context.WithValue(r.Context(), tenantKey{}, tenant)))
		}
		if err == nil {
			err = api.Write(w, reply)
		}
		if refusal, ok := errors.AsType[*api.Error](err); ok {
			api.WriteError(w, refusal)
		} else if err != nil {
			// An editor may know of the server's files, and needs the cause: a full disk, a read-only folder.
			api.WriteError(w, api.Errorf(http.StatusInternalServerError, "failed", "%v", err))
		}
	}
}

type tenantKey struct{}

func tenantOf(r *http.Request) string { return r.Context().Value(tenantKey{}).(string) }

func (s *studio) admit(ctx context.Context, secret string) (tenant string, err error) {
	switch key, err := s.Keys.Check(ctx, secret); {
	case errors.Is(err, auth.ErrUnknown):
		return "", api.Errorf(http.StatusUnauthorized, "unauthorized", "%v", err)
	case err != nil:
		return "", api.Errorf(http.StatusServiceUnavailable, "unavailable", "the key cannot be checked now")
	case !key.Edit || key.VoiceOnly:
		return "", api.Errorf(http.StatusForbidden, "forbidden", "the studio needs a key that may edit agents")
	default:
		return key.Tenant, nil
	}
}

func (s *studio) agentOf(r *http.Request) (*agents.Agent, error) {
	if agent := s.Agents.Get(r.PathValue("agent")); agent != nil {
		return agent, nil
	}
	return nil, notFound("there is no agent %.100q", r.PathValue("agent"))
}

func notFound(format string, args ...any) error {
	return api.Errorf(http.StatusNotFound, "not_found", format, args...)
}

func refused(format string, args ...any) error {
	return api.Errorf(http.StatusUnprocessableEntity, "refused", format, args...)
}
