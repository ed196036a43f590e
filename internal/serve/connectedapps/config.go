package connectedapps

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

// What may be said of a tool, under approval and tools.
const (
	never          = "never"
	always         = "always"
	unlessReadOnly = "unless_read_only"
	hidden         = "hidden"
)

const (
	configVersion  = "1"
	anyApp         = "*"
	envPrefix      = "env."
	userVariable   = "user_id"
	tenantVariable = "tenant_id"
)

var (
	policies     = []string{never, always, unlessReadOnly, hidden}
	accessFields = []string{"description", "timeout_ms", "tenants", "approval", "tools"}
	serverID     = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	appSlug      = regexp.MustCompile(`^[a-z0-9_-]{1,100}$`)
	headerName   = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
)

type config struct {
	servers []*server
	// apps is nil where the file has no list of them, which allows every app.
	apps []*server
}

// A server is a configured MCP server, or one app of Pipedream.
type server struct {
	id, name, description string
	timeout               time.Duration
	tenants               []string // nil for all
	approval              string
	tools                 map[string]string

	app string

	address   *graph.Server
	declared  variables.Declared // the environment's values, and which are secret
	needsUser bool
}

func (s *server) serves(caller Caller) bool {
	return s.tenants == nil || slices.Contains(s.tenants, caller.Tenant)
}

func (s *server) policy(tool string) string { return cmp.Or(s.tools[tool], s.approval) }

// variables are what the server's templates read. A caller's names count as
// collected values, which cannot choose a URL's host.
func (s *server) variables(caller Caller) *variables.Vars {
	vars := &variables.Vars{Collected: map[string]variables.Value{userVariable: {Text: caller.User}, tenantVariable: {Text: caller.Tenant}}}
	vars.Bind(&s.declared, flowservers.NoSystem{})
	return vars
}

// A configReader treats every doubt as an error, since a misspelt policy would
// let a tool run unapproved.
type configReader struct {
	document.Reader
	getenv func(string) string
}

// loadConfig reports the faults of a file as [flow.Problems].
func loadConfig(path string, getenv func(string) string) (config, error) {
	data, err := document.ReadFile(disk.Open, path)
	if err != nil {
		return config{}, err
	}
	r := &configReader{Reader: document.Reader{File: path}, getenv: getenv}
	var c config
	if root := r.Parse(data); root != nil && r.Expect(root, document.Map, "a platform file") {
		c = r.config(root)
	}
	var problems flow.Problems
	for _, problem := range r.Problems() {
		problem.Severity = document.Error
		problems = append(problems, flow.Problem(problem))
	}
	if problems != nil {
		return config{}, problems
	}
	return c, nil
}

func (r *configReader) config(root *document.Node) (c config) {
	r.Unknown(root, []string{"version", "mcps", "connected_apps"}, r.Errorf)
	if version := root.Get("version"); version != nil && version.Text != configVersion {
		r.Errorf(version.Pos, "version", "this callflow reads version %s of the platform file", configVersion)
	}
	firstUse := map[string]int{}
	add := func(list []*server, source *document.Node, s *server) []*server {
		if line, repeated := firstUse[s.id]; repeated {
			r.Errorf(source.Pos, "duplicate-server", "%q is also defined on line %d", s.id, line)
		}
		firstUse[s.id] = source.Pos.Line
		return append(list, s)
	}
	for _, source := range r.Maps(root, "mcps") {
		c.servers = add(c.servers, source, r.server(source))
	}
	if root.Field("connected_apps") != nil {
		c.apps = []*server{}
	}
	for _, source := range r.Maps(root, "connected_apps") {
		c.apps = add(c.apps, source, r.app(source))
	}
	return c
}

func (r *configReader) app(source *document.Node) *server {
	r.Unknown(source, append([]string{"app"}, accessFields...), r.Errorf)
	s := r.access(source, defaultApp)
	s.app = r.Required(source, "app", "a connected app")
	if s.app != "" && s.app != anyApp && !appSlug.MatchString(s.app) {
		r.Errorf(source.Get("app").Pos, "bad-value", "app must be Pipedream's slug, such as google_calendar, or %q", anyApp)
	}
	s.id, s.name = appPrefix+s.app, s.app
	return s
}

func (r *configReader) server(source *document.Node) *server {
	r.Unknown(source, append([]string{"id", "name", "url", "headers", "query_params"}, accessFields...), r.Errorf)
	s := r.access(source, server{approval: never, timeout: 30 * time.Second})
	s.id = r.Required(source, "id", "an MCP server")
	if s.id != "" && (!serverID.MatchString(s.id) || s.id == "client") {
		r.Errorf(source.Get("id").Pos, "bad-value", `id takes up to 64 letters, digits, "_", "-" and ".", and cannot be "client"`)
	}
	s.name = cmp.Or(r.Text(source, "name"), s.id)
	s.declared.Defaults = map[string]string{}
	s.address = &graph.Server{ID: s.id, Name: s.name, Headers: r.pairs(s, source, "headers"), Query: r.pairs(s, source, "query_params")}
	for _, header := range s.address.Headers {
		if !headerName.MatchString(header.Name) {
			r.Errorf(header.Pos, "bad-value", "%q is not the name of a header", header.Name)
		}
	}
	if address := strings.TrimSpace(r.Required(source, "url", "an MCP server")); address != "" {
		place := source.Get("url").Pos
		s.address.URL = r.template(s, address, place)
		if !r.Failed() {
			r.tryAddress(s, place)
		}
	}
	return s
}

// tryAddress forms a request for a made-up caller, and notes the credentials in it.
func (r *configReader) tryAddress(s *server, place document.Pos) {
	vars := s.variables(Caller{Tenant: "tenant", User: "user"})
	_, untrusted := vars.URL(s.address.URL)
	vars.Override(userVariable, "user")
	vars.Override(tenantVariable, "tenant")
	endpoint, err := behaviour.EndpointOf(s.address, vars)
	if err == nil && untrusted != nil {
		err = errors.New("only {{env.NAME}} may form the URL's host")
	}
	var target *url.URL
	if err == nil {
		target, err = guard.ParseURL(endpoint.URL)
	}
	if err != nil {
		r.Errorf(place, "bad-url", "server %q: %v", s.id, err)
		return
	}
	s.declared.Credentials = append(s.declared.Credentials, guard.Credentials(target, endpoint.Header, variables.Authenticates)...)
}

func (r *configReader) pairs(s *server, source *document.Node, key string) (pairs []graph.Pair) {
	for _, field := range r.Fields(source, key) {
		value := r.template(s, r.Text(source.Get(key), field.Key), field.Value.Pos)
		pairs = append(pairs, graph.Pair{Name: field.Key, Value: value, Pos: field.Pos})
	}
	return pairs
}

func (r *configReader) template(s *server, text string, place document.Pos) *template.Template {
	template := template.New(text)
	for _, name := range template.Names() {
		switch variable, fromEnv := strings.CutPrefix(name, envPrefix); {
		case strings.Contains(name, "|"):
			r.Errorf(place, "unknown-variable", "{{%s}} has a filter, which a platform file does not take", name)
		case fromEnv && strings.TrimSpace(r.getenv(variable)) == "":
			r.Errorf(place, "unset-variable", "the environment variable %s is not set", variable)
		case fromEnv:
			s.declared.Defaults[name] = strings.TrimSpace(r.getenv(variable))
		case name == userVariable:
			s.needsUser = true
		case name != tenantVariable:
			r.Errorf(place, "unknown-variable", "{{%s}} means nothing here; use {{env.NAME}}, {{%s}} or {{%s}}", name, userVariable, tenantVariable)
		}
	}
	if strings.Contains(text, "${") {
		r.Errorf(place, "unknown-variable", "${NAME} is not expanded; write {{env.NAME}}")
	}
	return template
}

// access reads the fields that servers and apps share.
func (r *configReader) access(source *document.Node, s server) *server {
	s.description = r.Text(source, "description")
	s.timeout = time.Duration(r.Int(source, "timeout_ms", int(s.timeout.Milliseconds()), 1000, 600_000)) * time.Millisecond
	s.approval = cmp.Or(r.policy(source, "approval"), s.approval)
	if source.Field("tenants") != nil {
		s.tenants = []string{}
	}
	for _, tenant := range r.List(source, "tenants") {
		s.tenants = append(s.tenants, tenant.String())
	}
	s.tools = map[string]string{}
	if tools := r.Map(source, "tools"); tools != nil {
		for _, field := range tools.Fields {
			s.tools[field.Key] = r.policy(tools, field.Key)
		}
	}
	return &s
}

func (r *configReader) policy(in *document.Node, key string) string {
	if field := in.Field(key); field != nil && (in.Get(key) == nil || field.Value.String() == "") {
		r.Errorf(field.Pos, "bad-value", "%s needs one of %s", key, strings.Join(policies, ", "))
		return ""
	}
	return r.OneOf(in, key, policies...)
}
