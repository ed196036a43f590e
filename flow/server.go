package flow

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

func (c *compiler) servers(source *document.Node) []*graph.Server {
	var servers []*graph.Server
	firstUse := map[string]int{}
	for _, definition := range bounded(c, c.Maps(source, "mcps"), maxServers, source, "mcps") {
		c.unknown(definition, serverFields)
		server := c.endpoint(definition, "an MCP server", defaultServerTimeout)
		server.ID = cmp.Or(c.Text(definition, "id"), c.Text(definition, "name"))
		server.Name = cmp.Or(c.Text(definition, "name"), server.ID)
		if line, repeated := firstUse[server.ID]; repeated {
			c.Warnf(definition.Pos, "duplicate-server", "MCP server %q is also defined on line %d; the first is used", server.ID, line)
		} else if server.ID == "" {
			c.Warnf(definition.Pos, "missing-field", "an MCP server needs an id or a name before a tool can use it")
		}
		firstUse[server.ID] = definition.Pos.Line
		servers = append(servers, server)
	}
	c.g.Servers = append(c.g.Servers, servers...)
	return servers
}

// findServer matches an id, then a name, in the component and then in the flow.
func (c *compiler) findServer(id *document.Node, in *scope) *graph.Server {
	var ids []string
	for ; in != nil; in = in.outer {
		index := slices.IndexFunc(in.servers, func(server *graph.Server) bool { return server.ID == id.Text })
		if index < 0 {
			index = slices.IndexFunc(in.servers, func(server *graph.Server) bool { return server.Name == id.Text })
		}
		if index >= 0 {
			return in.servers[index]
		}
		for _, server := range in.servers {
			ids = append(ids, server.ID)
		}
	}
	c.Warnf(id.Pos, "unknown-server", "MCP server %q is not under mcps, so calling it gives an Error: result%s", id.Text, c.Hint(id.Text, ids))
	return nil
}

var urlPassword = regexp.MustCompile(`^\w+://[^/?#:@]*:([^/?#]+)@`)

// endpoint reads the address of an MCP server or a custom function.
func (c *compiler) endpoint(source *document.Node, what string, timeout time.Duration) *graph.Server {
	address := strings.TrimSpace(c.Text(source, "url"))
	server := &graph.Server{
		URL: template.New(address), Source: source,
		Headers: c.pairs(source, "headers"), Query: c.pairs(source, "query_params"),
		Timeout: c.timeout(source, timeout),
	}
	parsed, err := url.Parse(address)
	valid := err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !valid && !strings.Contains(address, "{{") {
		// The text is left out: it may hold a token.
		c.Warnf(cmp.Or(source.Get("url"), source).Pos, "bad-url", "the url of %s is not an http or https URL, so a live call to it fails", what)
	}
	if password := urlPassword.FindStringSubmatch(address); password != nil {
		c.credential(template.New(password[1]))
	}
	_, query, _ := strings.Cut(address, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(parameter, "="); variables.Authenticates(name) {
			c.credential(template.New(value))
		}
	}
	return server
}

func (c *compiler) timeout(source *document.Node, fallback time.Duration) time.Duration {
	return c.duration(source, "timeout_ms", fallback, time.Second, 600*time.Second)
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

func (c *compiler) pairs(source *document.Node, key string) []graph.Pair {
	var pairs []graph.Pair
	for _, field := range c.Fields(source, key) {
		name := strings.TrimSpace(field.Key)
		if name == "" {
			continue // a blank row of the editor's form
		}
		if key != "query_params" && !headerName.MatchString(name) {
			c.Warnf(field.Pos, "bad-value", "%q is not a header name, so a live call fails; use letters, digits and -", name)
		}
		pair := graph.Pair{Name: name, Value: template.New(field.Value.String()), Pos: field.Value.Pos}
		if variables.Authenticates(name) {
			c.credential(pair.Value)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// credential marks a value that authenticates as secret: its variables, or else its text.
func (c *compiler) credential(value *template.Template) {
	declared := &c.g.Declared
	names := value.Names()
	if len(names) == 0 && c.first("credential", value.Source()) {
		declared.Credentials = append(declared.Credentials, value.Source())
	}
	for _, name := range names {
		if c.first("secret", name) {
			declared.SecretNames = append(declared.SecretNames, name)
		}
	}
}

// first reports whether this is the first time that it is asked about the name.
func (c *compiler) first(kind, name string) bool {
	was := c.marked[[2]string{kind, name}]
	c.marked[[2]string{kind, name}] = true
	return !was
}
