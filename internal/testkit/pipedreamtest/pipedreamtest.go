// Package pipedreamtest is a stand-in, on loopback, for Pipedream's API, its
// Connect page and its MCP server. It refuses what Pipedream would refuse.
package pipedreamtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Secret is the client secret that the stand-in takes.
const Secret = "pd-client-secret"

const (
	project  = "proj_test"
	pageSize = 2
)

// A Server is a running stand-in. Getting a Connect link's URL connects the account.
// The app google_calendar has the tools google_calendar-list-events, which is
// read-only, and google_calendar-create-event.
type Server struct {
	URL string

	mu       sync.Mutex
	token    string
	signIns  int
	links    map[string]*link
	accounts []*account
	lastID   int
	events   map[string][]string // by user
}

type link struct {
	User      string `json:"external_user_id"`
	Success   string `json:"success_redirect_uri"`
	Error     string `json:"error_redirect_uri"`
	ExpiresIn int    `json:"expires_in"`
	Scope     string `json:"scope"`
	expires   time.Time
}

type account struct {
	ID        string            `json:"id"`
	Name      string            `json:"name"`
	User      string            `json:"external_id"`
	Healthy   bool              `json:"healthy"`
	Dead      *bool             `json:"dead"`
	Error     *string           `json:"error"`
	App       map[string]string `json:"app"`
	CreatedAt string            `json:"created_at"`
	UpdatedAt string            `json:"updated_at"`
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{links: map[string]*link{}, events: map[string][]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/oauth/token", s.locked(s.signIn))
	mux.HandleFunc("GET /_static/connect.html", s.locked(s.connect))
	mux.HandleFunc("POST /v1/connect/"+project+"/tokens", s.signedIn(s.locked(s.createLink)))
	mux.HandleFunc("GET /v1/connect/"+project+"/accounts", s.signedIn(s.locked(s.listAccounts)))
	mux.HandleFunc("DELETE /v1/connect/"+project+"/accounts/{id}", s.signedIn(s.locked(s.deleteAccount)))
	mux.HandleFunc("/v3", s.signedIn(s.calendar()))
	listening := httptest.NewServer(mux)
	t.Cleanup(listening.Close)
	s.URL = listening.URL
	return s
}

// Env returns the variables that point callflow at the stand-in.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"PIPEDREAM_CLIENT_ID": "pd-client", "PIPEDREAM_CLIENT_SECRET": Secret, "PIPEDREAM_PROJECT_ID": project,
		"PIPEDREAM_ENVIRONMENT": "development", "PIPEDREAM_BASE_URL": s.URL, "PIPEDREAM_MCP_URL": s.URL + "/v3",
	}
}

// Break makes an account unhealthy, or dead.
func (s *Server) Break(id string, dead bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.accounts {
		if a.ID == id {
			a.Healthy = false
			a.Dead = &dead
			a.Error = new("invalid_grant")
		}
	}
}

// Revoke ends the access token early, and returns how many have been issued.
func (s *Server) Revoke() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.token = ""
	return s.signIns
}

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func refuse(w http.ResponseWriter, status int, why string) {
	reply(w, status, map[string]string{"error": why})
}

func (s *Server) locked(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		next(w, r)
	}
}

func (s *Server) signedIn(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		token := s.token
		s.mu.Unlock()
		switch {
		case token == "" || r.Header.Get("Authorization") != "Bearer "+token:
			refuse(w, http.StatusUnauthorized, "Unauthorized")
		case r.Header.Get("X-Pd-Environment") != "development":
			refuse(w, http.StatusBadRequest, "Environment missing")
		default:
			next(w, r)
		}
	}
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	var grant map[string]string
	_ = json.NewDecoder(r.Body).Decode(&grant)
	if grant["grant_type"] != "client_credentials" || grant["client_id"] != "pd-client" || grant["client_secret"] != Secret {
		refuse(w, http.StatusUnauthorized, "invalid_client "+grant["client_secret"]) // echoed, to see it masked
		return
	}
	s.signIns++
	s.token = cmp.Or(s.token, "pd-access-"+rand.Text())
	reply(w, http.StatusOK, map[string]any{"access_token": s.token, "token_type": "Bearer", "expires_in": 3600})
}

func (s *Server) createLink(w http.ResponseWriter, r *http.Request) {
	l := &link{ExpiresIn: 14400}
	body := json.NewDecoder(r.Body)
	body.DisallowUnknownFields()
	if body.Decode(l) != nil || l.User == "" || len(l.User) > 250 || l.ExpiresIn > 14400 {
		refuse(w, http.StatusBadRequest, "Invalid parameters")
		return
	}
	token := "ctok_" + rand.Text()
	s.links[token] = l
	l.expires = time.Now().Add(time.Duration(l.ExpiresIn) * time.Second)
	reply(w, http.StatusOK, map[string]any{
		"token": token, "expires_at": l.expires.UTC(),
		"connect_link_url": s.URL + "/_static/connect.html?token=" + token + "&connectLink=true",
	})
}

// connect answers with what the link was made with, in place of a redirect.
func (s *Server) connect(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	l, app := s.links[query.Get("token")], query.Get("app")
	delete(s.links, query.Get("token"))
	if l == nil || time.Now().After(l.expires) || app == "" || query.Get("connectLink") != "true" {
		refuse(w, http.StatusUnauthorized, "This link has expired")
		return
	}
	index := slices.IndexFunc(s.accounts, func(a *account) bool { return a.ID == query.Get("accountId") && a.User == l.User })
	if index < 0 {
		const now = "2026-01-05T09:00:00.000Z"
		s.lastID++
		index = len(s.accounts)
		s.accounts = append(s.accounts, &account{
			ID: fmt.Sprint("apn_", s.lastID), Name: "someone@example.com", User: l.User,
			App: map[string]string{"name_slug": app, "name": "App " + app}, CreatedAt: now, UpdatedAt: now,
		})
	}
	a := s.accounts[index]
	a.Healthy = true
	a.Dead = nil
	a.Error = nil
	reply(w, http.StatusOK, l)
}

func (s *Server) listAccounts(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	all := slices.DeleteFunc(append([]*account{}, s.accounts...), func(a *account) bool {
		return query.Has("external_user_id") && a.User != query.Get("external_user_id") || query.Has("app") && a.App["name_slug"] != query.Get("app")
	})
	page := all[slices.IndexFunc(all, func(a *account) bool { return a.ID == query.Get("after") })+1:]
	page = page[:min(len(page), pageSize)]
	info := map[string]any{"total_count": len(all), "count": len(page), "end_cursor": nil}
	if len(page) > 0 {
		info["end_cursor"] = page[len(page)-1].ID
	}
	reply(w, http.StatusOK, map[string]any{"data": page, "page_info": info})
}

func (s *Server) deleteAccount(w http.ResponseWriter, r *http.Request) {
	s.accounts = slices.DeleteFunc(s.accounts, func(a *account) bool { return a.ID == r.PathValue("id") })
	w.WriteHeader(http.StatusNoContent)
}

func (s *Server) calendar() http.HandlerFunc {
	const app = "google_calendar"
	run := func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		user := request.Header.Get("X-Pd-External-User-Id")
		if !slices.ContainsFunc(s.accounts, func(a *account) bool { return a.User == user && a.App["name_slug"] == app && a.Healthy }) {
			return mcp.NewToolResultError("no account is connected"), nil
		}
		if summary := request.GetString("summary", ""); summary != "" {
			s.events[user] = append(s.events[user], summary)
		}
		return mcp.NewToolResultText(fmt.Sprintf("events: %q", s.events[user])), nil
	}
	tools := server.NewMCPServer("pipedream-stand-in", "1")
	tools.AddTool(mcp.NewTool(app+"-list-events", mcp.WithReadOnlyHintAnnotation(true)), run)
	tools.AddTool(mcp.NewTool(app+"-create-event", mcp.WithString("summary", mcp.Required())), run)
	handler := server.NewStreamableHTTPServer(tools, server.WithStateLess(true))
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Pd-Project-Id") != project || r.Header.Get("X-Pd-External-User-Id") == "" || r.Header.Get("X-Pd-App-Slug") != app {
			refuse(w, http.StatusBadRequest, "Unknown project, user or app")
			return
		}
		handler.ServeHTTP(w, r)
	}
}
