package loader

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

const (
	defaultServerTimeout = 30 * time.Second
	maxServers           = 500
)

// ServerKeys are the fields of an MCP server.
var ServerKeys = []string{"id", "name", "url", "headers", "query_params", "timeout_ms"}

// Servers reads the MCP servers of a flow or a component.
func (l *Loader) Servers(source *document.Node) []*graph.Server {
	var servers []*graph.Server
	firstUse := map[string]int{}
	for _, definition := range Bounded(l, l.Maps(source, "mcps"), maxServers, source, "mcps") {
		l.WarnUnknown(definition, ServerKeys)
		server := l.Server(definition, "an MCP server")
		server.ID = cmp.Or(l.Text(definition, "id"), l.Text(definition, "name"))
		server.Name = cmp.Or(l.Text(definition, "name"), server.ID)
		if line, repeated := firstUse[server.ID]; repeated {
			l.Warnf(definition.Pos, "duplicate-server", "MCP server %q is also defined on line %d; the first is used", server.ID, line)
		} else if server.ID == "" {
			l.Warnf(definition.Pos, "missing-field", "an MCP server needs an id or a name before a tool can use it")
		}
		firstUse[server.ID] = definition.Pos.Line
		servers = append(servers, server)
	}
	l.Graph.Servers = append(l.Graph.Servers, servers...)
	return servers
}

// LookUpServer matches an id, then a name, in the component and then in the flow. It may return nil.
func (l *Loader) LookUpServer(id string) *graph.Server {
	for in := l.Scope; in != nil; in = in.Outer {
		index := slices.IndexFunc(in.Servers, func(server *graph.Server) bool { return server.ID == id })
		if index < 0 {
			index = slices.IndexFunc(in.Servers, func(server *graph.Server) bool { return server.Name == id })
		}
		if index >= 0 {
			return in.Servers[index]
		}
	}
	return nil
}

// FindServer is LookUpServer with a warning.
func (l *Loader) FindServer(id *document.Node) *graph.Server {
	if server := l.LookUpServer(id.Text); server != nil {
		return server
	}
	var ids []string
	for in := l.Scope; in != nil; in = in.Outer {
		for _, server := range in.Servers {
			ids = append(ids, server.ID)
		}
	}
	l.Warnf(id.Pos, "unknown-server", "MCP server %q is not under mcps, so calling it gives an Error: result%s", id.Text, l.Hint(id.Text, ids))
	return nil
}

var urlPassword = regexp.MustCompile(`^\w+://[^/?#:@]*:([^/?#]+)@`)

// Server reads the address and the time limit of an MCP server.
func (l *Loader) Server(source *document.Node, what string) *graph.Server {
	return l.Endpoint(source, what, l.Timeout(source, defaultServerTimeout))
}

// Endpoint reads the address of an MCP server or a custom function.
func (l *Loader) Endpoint(source *document.Node, what string, timeout time.Duration) *graph.Server {
	address := strings.TrimSpace(l.Text(source, "url"))
	server := &graph.Server{
		URL: template.New(address), Source: source,
		Headers: l.Pairs(source, "headers"), Query: l.Pairs(source, "query_params"),
		Timeout: timeout,
	}
	parsed, err := url.Parse(address)
	valid := err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !valid && !strings.Contains(address, "{{") {
		// The text is left out: it may hold a token.
		l.Warnf(cmp.Or(source.Get("url"), source).Pos, "bad-url", "the url of %s is not an http or https URL, so a live call to it fails", what)
	}
	if password := urlPassword.FindStringSubmatch(address); password != nil {
		l.Credential(template.New(password[1]))
	}
	_, query, _ := strings.Cut(address, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(parameter, "="); variables.Authenticates(name) {
			l.Credential(template.New(value))
		}
	}
	return server
}

// Timeout reads the time limit of something that is reached over a network.
func (l *Loader) Timeout(source *document.Node, fallback time.Duration) time.Duration {
	return l.Duration(source, "timeout_ms", fallback, time.Second, 600*time.Second)
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// Pairs reads headers or query parameters, and marks the credentials among them.
func (l *Loader) Pairs(source *document.Node, key string) []graph.Pair {
	var pairs []graph.Pair
	for _, field := range l.Fields(source, key) {
		name := strings.TrimSpace(field.Key)
		if name == "" {
			continue // a blank row of the editor's form
		}
		if key != "query_params" && !headerName.MatchString(name) {
			l.Warnf(field.Pos, "bad-value", "%q is not a header name, so a live call fails; use letters, digits and -", name)
		}
		pair := graph.Pair{Name: name, Value: template.New(field.Value.String()), Pos: field.Value.Pos}
		if variables.Authenticates(name) {
			l.Credential(pair.Value)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// Credential marks a value that authenticates as secret: its variables, or else its text.
func (l *Loader) Credential(value *template.Template) {
	declared := &l.Graph.Declared
	names := value.Names()
	if len(names) == 0 && !l.credentials[value.Source()] {
		l.credentials[value.Source()] = true
		declared.Credentials = append(declared.Credentials, value.Source())
	}
	for _, name := range names {
		l.MarkSecret(template.ParseReference(name).Name)
	}
}

// MarkSecret makes a variable secret, or a part of one such as session.token.
func (l *Loader) MarkSecret(name string) {
	if !l.secretNames[name] {
		l.secretNames[name] = true
		l.Graph.Declared.SecretNames = append(l.Graph.Declared.SecretNames, name)
	}
}
