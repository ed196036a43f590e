// Package connectedapps holds the MCP servers that threads may select: those of the
// operator's file, and users' connected apps. It finds their tools, says which
// need approval, and calls them without letting a credential out.
package connectedapps

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/adapter/pipedream"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/mcpnode"
)

const (
	appPrefix   = "pipedream:"
	maxSelected = 20
	// maxExternalUser is the longest id of a user that Pipedream takes.
	maxExternalUser = 250
)

// defaultApp asks before anything that may change a user's own account.
var defaultApp = server{approval: unlessReadOnly, timeout: 2 * time.Minute}

var errAppsOff = api.Errorf(http.StatusConflict, "connected_apps_off",
	"connected apps are off on this server: they need PIPEDREAM_CLIENT_ID, PIPEDREAM_CLIENT_SECRET, PIPEDREAM_PROJECT_ID and PIPEDREAM_ENVIRONMENT")

func unknownServer(format string, args ...any) error {
	return api.Errorf(http.StatusNotFound, "mcp_server_not_found", format, args...)
}

func needsUser(why string) error {
	return api.Errorf(http.StatusBadRequest, "user_required", "%s: send the header X-On-Behalf-Of", why)
}

// Options configure a [Platform].
type Options struct {
	// ConfigFile lists the servers and their approval policies.
	ConfigFile string
	AllowHosts []string
	// Agents and Variables, the values of serve's --var, serve get-mcp-tools.
	Agents    *agents.Catalog
	Variables map[string]string
	// Getenv is os.Getenv unless set.
	Getenv func(string) string
	Logger *slog.Logger
}

// A Caller is who a request acts for. User may be empty.
type Caller = api.Caller

// externalUser names the caller to Pipedream, so that two tenants' users of one
// name stay apart. Stored accounts hang on it, so it can never change.
func externalUser(c Caller) string {
	name := url.QueryEscape(c.Tenant) + ":" + url.QueryEscape(c.User)
	if len(name) > maxExternalUser {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return name
}

// A Platform is safe for concurrent use.
type Platform struct {
	config
	options   Options
	http      *http.Client
	mcp       *mcpnode.Client
	pipedream *pipedream.Client // nil while connected apps are off
	warned    sync.Map          // the servers whose policy was found to name a missing tool
}

// New reads the file and the environment, and contacts nothing. The faults of
// the file come as flow.Problems.
func New(options Options) (*Platform, error) {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	p := &Platform{options: options}
	var err error
	if options.ConfigFile != "" {
		p.config, err = loadConfig(options.ConfigFile, options.Getenv)
		if err != nil {
			return nil, err
		}
	}
	p.http, err = guard.NewClient(options.AllowHosts)
	if err != nil {
		return nil, err
	}
	p.mcp, err = mcpnode.New(mcpnode.Options{HTTPClient: p.http, Logger: options.Logger})
	if err != nil {
		return nil, err
	}
	p.pipedream, err = pipedream.FromEnv(options.Getenv, p.http)
	if err != nil {
		return nil, err
	}
	if p.pipedream == nil && len(p.apps) > 0 {
		options.Logger.Warn(errAppsOff.Error())
	}
	return p, nil
}

// Close waits briefly for MCP sessions to end, and drops idle connections.
func (p *Platform) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	p.mcp.Flush(ctx)
	p.http.CloseIdleConnections()
}

// Check says why the caller cannot select these servers. It contacts nothing,
// and its error is an [*api.Error].
func (p *Platform) Check(caller Caller, serverIDs []string) error {
	if len(serverIDs) > maxSelected {
		return api.Invalid("%d MCP servers are selected; the limit is %d", len(serverIDs), maxSelected)
	}
	for _, id := range serverIDs {
		if _, err := p.find(caller, id); err != nil {
			return err
		}
	}
	return nil
}

// find treats another tenant's server as none.
func (p *Platform) find(caller Caller, id string) (*server, error) {
	if slug, ok := strings.CutPrefix(id, appPrefix); ok {
		return p.findApp(caller, slug)
	}
	var known []string
	for _, s := range p.servers {
		switch {
		case !s.serves(caller):
		case s.id != id:
			known = append(known, s.id)
		case s.needsUser && caller.User == "":
			return nil, needsUser(fmt.Sprintf("MCP server %q acts for a user", id))
		default:
			return s, nil
		}
	}
	return nil, unknownServer("there is no MCP server %.100q%s", id, spell.Hint(id[:min(len(id), 100)], known))
}

func (p *Platform) checkApps(caller Caller) error {
	switch {
	case p.pipedream == nil:
		return errAppsOff
	case caller.User == "":
		return needsUser("connected apps belong to a user")
	}
	return nil
}

func (p *Platform) findApp(caller Caller, slug string) (*server, error) {
	if err := p.checkApps(caller); err != nil {
		return nil, err
	}
	if !appSlug.MatchString(slug) {
		return nil, unknownServer("there is no MCP server %.100q: an app's slug looks like google_calendar", appPrefix+slug)
	}
	app := defaultApp
	if p.apps != nil {
		index := slices.IndexFunc(p.apps, func(s *server) bool { return s.app == slug })
		// Pipedream takes an app's id for its slug, which must not get round the app's own entry.
		if index < 0 && !strings.HasPrefix(slug, "app_") {
			index = slices.IndexFunc(p.apps, func(s *server) bool { return s.app == anyApp })
		}
		if index < 0 || !p.apps[index].serves(caller) {
			return nil, unknownServer("there is no MCP server %q: the app is not among this server's connected_apps", appPrefix+slug)
		}
		app = *p.apps[index]
	}
	app.id = appPrefix + slug
	app.name = slug
	app.app = slug
	return &app, nil
}
