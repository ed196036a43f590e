package behaviour

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// EndpointOf fills in a server's URL, query and headers.
func EndpointOf(server *graph.Server, vars *variables.Vars) (*nodes.Endpoint, error) {
	address, err := vars.URL(server.URL)
	if err != nil {
		return nil, err
	}
	endpoint := &nodes.Endpoint{Server: server.ID, ServerName: server.Name, URL: address}
	for _, parameter := range server.Query {
		addQuery(endpoint, parameter.Name, parameter.Value.Render(vars.Lookup))
	}
	for _, header := range server.Headers {
		value := strings.TrimSpace(header.Value.Render(vars.Lookup))
		if strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
			return nil, fmt.Errorf("the value of header %s holds a line break or another control character", header.Name)
		}
		if endpoint.Header == nil {
			endpoint.Header = map[string]string{}
		}
		endpoint.Header[header.Name] = value
	}
	return endpoint, nil
}

// addQuery works on the text, since the URL may be a placeholder that does not parse.
func addQuery(e *nodes.Endpoint, name, value string) {
	address, _, _ := strings.Cut(e.URL, "#")
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	e.URL = address + separator + url.QueryEscape(name) + "=" + url.QueryEscape(value)
}
