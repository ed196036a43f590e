package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net/textproto"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/mcpnode"
	"github.com/callflow/callflow/nodes"
)

// An mcpTarget is the server that an mcp command speaks to.
type mcpTarget struct {
	client   *mcpnode.Client
	endpoint nodes.Endpoint
	timeout  time.Duration
	vars     *variables.Vars
}

// mcpTargetFlags adds the flags that choose a server. The function that it
// returns takes a URL or a flow's file.
func mcpTargetFlags(cmd *cobra.Command) func(string) (*mcpTarget, error) {
	id := cmd.Flags().String("server", "", "use the flow's server of this `ID` or name; needed if it has several")
	headers := cmd.Flags().StringArrayP("header", "H", nil, "send a header, as `'NAME: VALUE'` (repeatable)")
	timeout := cmd.Flags().Duration("timeout", 0, "give up after this long, from 1s to 10m (default: the server's timeout_ms, or 30s)")
	given, allowHosts := varFlag(cmd), allowHostFlag(cmd)
	return func(place string) (*mcpTarget, error) {
		values, err := given()
		if err != nil {
			return nil, err
		}
		server, declared, err := findMCPServer(place, *id)
		if err != nil {
			return nil, err
		}
		if cmd.Flags().Changed("timeout") {
			server.Timeout = *timeout
			if *timeout < time.Second || *timeout > 10*time.Minute {
				return nil, usagef("--timeout must be from 1s to 10m")
			}
		}
		if err := setMCPHeaders(&server, *headers); err != nil {
			return nil, err
		}
		target := &mcpTarget{timeout: server.Timeout, vars: &variables.Vars{Host: values}}
		target.vars.Bind(&declared, flowservers.NoSystem{})
		target.endpoint, err = flowservers.Form(&server, target.vars)
		if err != nil {
			return nil, err
		}
		address, _ := guard.ParseURL(target.endpoint.URL) // Form has checked it
		declared.Credentials = slices.Concat(declared.Credentials, guard.Credentials(address, target.endpoint.Header, variables.Authenticates))
		target.client, err = mcpnode.New(mcpnode.Options{AllowHosts: *allowHosts})
		if err != nil {
			return nil, usageError{err}
		}
		return target, nil
	}
}

func findMCPServer(place, id string) (server graph.Server, declared variables.Declared, err error) {
	if strings.Contains(place, "://") {
		if id != "" {
			return server, declared, usagef("--server goes with a flow, not with a URL")
		}
		return graph.Server{URL: template.New(strings.TrimSpace(place)), Timeout: 30 * time.Second}, declared, nil
	}
	f, err := flow.Load(place)
	if errors.Is(err, fs.ErrNotExist) {
		name, _, _ := strings.Cut(place, "?") // it may be a URL with a token
		return server, declared, usagef("%s is neither a file nor a URL that starts with http:// or https://", name)
	} else if err != nil {
		return server, declared, err
	}
	g := graph.Of(f)
	if id == "" {
		var ids []string
		for _, server := range g.Servers {
			ids = append(ids, server.ID)
		}
		switch len(ids) {
		case 0:
			return server, declared, fmt.Errorf("%s has no server under mcps", place)
		case 1:
			id = ids[0]
		default:
			return server, declared, usagef("choose a server with --server: %s", strings.Join(ids, ", "))
		}
	}
	found, err := flowservers.Find(f, id, "")
	if err != nil {
		return server, declared, usageError{err}
	}
	return *found, g.Declared, nil
}

// setMCPHeaders lets a header of the command line replace the flow's.
func setMCPHeaders(server *graph.Server, headers []string) error {
	for _, header := range headers {
		name, value, found := strings.Cut(header, ":")
		name = textproto.TrimString(name)
		if !found || name == "" || strings.ContainsAny(name, " =") {
			return usagef("--header takes 'NAME: VALUE'") // not quoted, since it may be a token
		}
		others := slices.DeleteFunc(slices.Clone(server.Headers), func(pair graph.Pair) bool { return strings.EqualFold(pair.Name, name) })
		server.Headers = append(others, graph.Pair{Name: name, Value: template.New(value)})
	}
	return nil
}
