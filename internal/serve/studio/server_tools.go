package studio

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/mcpnode"
	"github.com/callflow/callflow/nodes"
)

// A toolListing has a server's tools, or else the variables that it cannot be reached without.
type toolListing struct {
	Tools []mcpnode.Tool `json:"tools"`
	Needs []string       `json:"needs"`
}

// listServerTools uses the variables from the page for this one request, and keeps none.
func (s *studio) listServerTools(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		Server    string            `json:"server"`
		Variables map[string]string `json:"variables"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	agent, err := s.agentOf(r)
	if err != nil {
		return nil, err
	}
	if agent.Flow == nil {
		return nil, refused("the flow must be mended first")
	}
	server, err := flowservers.Find(agent.Flow, request.Server, "")
	if err != nil {
		return nil, notFound("%v", err)
	}
	given := map[string]string{}
	maps.Copy(given, request.Variables)
	maps.Copy(given, s.Variables)
	vars := flowservers.Variables(agent.Flow, given)
	if needs := flowservers.Unset(server, vars); len(needs) > 0 {
		return toolListing{Tools: []mcpnode.Tool{}, Needs: slices.Compact(slices.Sorted(slices.Values(needs)))}, nil
	}
	endpoint, err := flowservers.Form(server, vars)
	if err == nil {
		err = s.Variables.Allows(agent.Flow, server, &endpoint)
	}
	if err != nil {
		return nil, refused("%s", vars.Redact(err.Error()))
	}
	tools, err := s.toolsAt(r.Context(), server, endpoint)
	if err != nil {
		return nil, refused("%s", vars.Redact(err.Error()))
	}
	return toolListing{Tools: redacted(tools, vars), Needs: []string{}}, nil
}

func (s *studio) toolsAt(ctx context.Context, server *graph.Server, endpoint nodes.Endpoint) ([]mcpnode.Tool, error) {
	client, err := mcpnode.New(mcpnode.Options{AllowHosts: s.AllowHosts, Logger: s.Log})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, server.Timeout)
	defer cancel()
	return client.ListTools(ctx, endpoint)
}

func redacted(tools []mcpnode.Tool, vars *variables.Vars) []mcpnode.Tool {
	shown := make([]mcpnode.Tool, len(tools))
	for i, tool := range tools {
		shown[i] = mcpnode.Tool{
			Name: vars.Redact(tool.Name), Description: vars.Redact(tool.Description), InputSchema: flowservers.MaskJSON(tool.InputSchema, vars),
		}
	}
	return shown
}
