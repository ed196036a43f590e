// Package flowservers reaches a flow's MCP servers from outside any call.
package flowservers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// Find returns the server of this id, or else of this name, as a node would.
// With a component's id it looks only among that component's servers.
func Find(f *flow.Flow, id, component string) (*graph.Server, error) {
	g := graph.Of(f)
	servers, owner := g.Servers, "the flow"
	if component != "" {
		servers = serversOf(g, component)
		owner = fmt.Sprintf("component %.100q", component)
	}
	var ids []string
	var named *graph.Server
	for _, server := range servers {
		if server.ID == id {
			return server, nil
		}
		if server.Name == id {
			named = cmp.Or(named, server)
		}
		ids = append(ids, server.ID)
	}
	if named != nil {
		return named, nil
	}
	return nil, fmt.Errorf("%s has no MCP server %.100q; it has %s", owner, id, cmp.Or(strings.Join(ids, ", "), "none"))
}

func serversOf(g *graph.Graph, component string) (servers []*graph.Server) {
	var definitions []*document.Node
	for _, local := range cmp.Or(g.Source.Get("components"), &document.Node{}).Items {
		for _, key := range []string{"conversation_flow_component_id", "id", "name"} {
			if mcps := local.Get("mcps"); mcps != nil && local.Get(key).String() == component {
				definitions = append(definitions, mcps.Items...)
			}
		}
	}
	used := map[*graph.Server]bool{} // a shared component is known only by its nodes
	for _, node := range g.Nodes {
		if node.Parent != nil && node.Parent.Source.Get("component_id").String() == component {
			for _, tool := range Tools(node) {
				used[tool.Server] = true
			}
		}
	}
	for _, server := range g.Servers {
		if used[server] || slices.Contains(definitions, server.Source) {
			servers = append(servers, server)
		}
	}
	return servers
}

// Tools returns the MCP tools of a node whose servers the flow holds.
func Tools(node *graph.Node) []*graph.Tool {
	return slices.DeleteFunc(slices.Clone(node.AllTools()), func(tool *graph.Tool) bool {
		return tool.Kind() != nodes.ToolMCP || tool.Server == nil
	})
}

// NoSystem stands for the system variables where there is no call.
type NoSystem struct{}

// Lookup implements [condition.Scope].
func (NoSystem) Lookup(string) (string, bool) { return "", false }

// Variables returns the flow's defaults under the given values.
func Variables(f *flow.Flow, values map[string]string) *variables.Vars {
	vars := &variables.Vars{Host: maps.Clone(values)} // Bind drops those that the flow has fixed
	vars.Bind(&graph.Of(f).Declared, NoSystem{})
	return vars
}

// Unset returns the variables of a server's URL, and its credentials, that have no value.
func Unset(server *graph.Server, vars *variables.Vars) []string {
	names := slices.Clone(server.URL.Names())
	for _, pair := range slices.Concat(server.Headers, server.Query) {
		names = append(names, slices.DeleteFunc(slices.Clone(pair.Value.Names()), func(name string) bool { return !vars.Secret(name) })...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, set := vars.Lookup(name)
		return set
	})
}

// Form fills in a server's address. Unlike a call, it refuses an unset
// credential, since the server's 401 would not name the cause.
func Form(server *graph.Server, vars *variables.Vars) (nodes.Endpoint, error) {
	if unset := Unset(server, vars); len(unset) > 0 {
		return nodes.Endpoint{}, fmt.Errorf("variable %q is not set; give it with --var %[1]s=VALUE", unset[0])
	}
	endpoint, err := behaviour.EndpointOf(server, vars)
	if err != nil {
		return nodes.Endpoint{}, err
	}
	_, err = guard.ParseURL(endpoint.URL)
	return *endpoint, err
}

// MaskJSON masks the secrets in a JSON value's scalars, and keeps it JSON. It
// returns nil for what is not JSON.
func MaskJSON(value []byte, vars *variables.Vars) []byte {
	root, err := document.ParseJSON(value)
	if err != nil {
		return nil
	}
	return root.Transform(func(scalar *document.Node) *document.Node {
		if masked := vars.Redact(scalar.Text); masked != scalar.Text {
			return document.Text(masked)
		}
		return scalar
	}).JSON()
}
