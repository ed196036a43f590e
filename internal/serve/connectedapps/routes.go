package connectedapps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"slices"

	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
)

// Routes returns the platform's part of the API.
func (p *Platform) Routes() []api.Route {
	return []api.Route{
		{
			Method: http.MethodGet, Path: "/get-mcp-tools/{agent_id}", Summary: "List the tools of one of an agent's MCP servers",
			Query: []string{"mcp_id", "component_id"}, Response: reflect.TypeFor[[]agentMCPTool](), Handle: p.getAgentTools,
		},
		api.Post("list-mcp-servers", "List the MCP servers that a thread may select", p.listServers),
		api.Post("list-mcp-tools", "List the tools that a server has now", p.listTools),
		api.Post("call-mcp-tool", "Call a platform tool outside any thread", p.callTool),
		api.Post("create-connect-link", "Make a single-use link on which the user connects an app", p.createLink),
		api.Post("list-connected-accounts", "List the user's connected accounts with their health", p.listAccounts),
		api.Post("reconnect-account", "Make a single-use link on which the user renews an account", p.reconnect),
		api.Post("disconnect-account", "Remove a connected account and its credentials", p.disconnect),
	}
}

// agentMCPTool has Retell's shape.
type agentMCPTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

func unlistable(reason string) error {
	return api.Errorf(http.StatusBadGateway, "mcp_server_failed", "Couldn't list this server's tools: %s", reason)
}

func (p *Platform) getAgentTools(w http.ResponseWriter, r *http.Request, _ Caller) error {
	query := r.URL.Query()
	if query.Get("mcp_id") == "" {
		return api.Invalid("the query parameter mcp_id is required")
	}
	agent, err := p.options.Agents.Runnable(r.PathValue("agent_id"))
	if errors.Is(err, agents.ErrUnknown) {
		return api.Errorf(http.StatusNotFound, "agent_not_found", "%v", err)
	} else if err != nil {
		return api.Errorf(http.StatusConflict, "agent_broken", "%v", err)
	}
	server, err := flowservers.Find(agent.Flow, query.Get("mcp_id"), query.Get("component_id"))
	if err != nil {
		return unknownServer("%v", err)
	}
	vars := flowservers.Variables(agent.Flow, p.options.Variables)
	endpoint, err := flowservers.Form(server, vars)
	if err != nil {
		return api.Errorf(http.StatusConflict, "mcp_server_incomplete", "Couldn't list this server's tools: %v", err)
	}
	ctx, cancel := context.WithTimeout(r.Context(), server.Timeout)
	defer cancel()
	listed, err := p.mcp.ListTools(ctx, endpoint)
	if err != nil {
		return unlistable(vars.Redact(err.Error()))
	}
	tools := make([]agentMCPTool, len(listed))
	for i, tool := range listed {
		tools[i] = agentMCPTool{vars.Redact(tool.Name), vars.Redact(tool.Description), inputSchema(tool, vars)}
	}
	return api.Write(w, tools)
}

type listMCPServersRequest struct{}

type listMCPServersResponse struct {
	Servers  []mcpServer `json:"servers"`
	Failures []Failure   `json:"failures,omitempty" jsonschema:"Says why the user's connected apps may be missing."`
}

type mcpServer struct {
	ServerID    string `json:"serverId"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Connected   *bool  `json:"connected,omitempty" jsonschema:"For an app: whether the user has a healthy account of it."`
}

func (p *Platform) listServers(ctx context.Context, caller Caller, _ *listMCPServersRequest) (listMCPServersResponse, error) {
	response := listMCPServersResponse{Servers: []mcpServer{}}
	for _, s := range p.servers {
		if s.serves(caller) && (!s.needsUser || caller.User != "") {
			response.Servers = append(response.Servers, mcpServer{ServerID: s.id, Name: s.name, Description: s.description})
		}
	}
	if p.pipedream != nil && caller.User != "" {
		p.addApps(ctx, caller, &response)
	}
	return response, nil
}

// addApps adds the apps that the file names, and those that the user has connected.
func (p *Platform) addApps(ctx context.Context, caller Caller, response *listMCPServersResponse) {
	accounts, err := p.pipedream.Accounts(ctx, externalUser(caller), "")
	if err != nil {
		response.Failures = []Failure{{appPrefix + anyApp, err.Error()}}
	}
	var slugs []string
	names, connected := map[string]string{}, map[string]bool{}
	for _, app := range p.apps {
		slugs = append(slugs, app.app)
	}
	for _, account := range accounts {
		slug := account.App.Slug
		slugs = append(slugs, slug)
		names[slug] = account.App.Name
		connected[slug] = connected[slug] || healthOf(account) == healthy
	}
	slices.Sort(slugs)
	for _, slug := range slices.Compact(slugs) {
		if app, refusal := p.findApp(caller, slug); refusal == nil {
			listed := mcpServer{ServerID: app.id, Name: cmp.Or(names[slug], slug), Description: app.description}
			if err == nil {
				listed.Connected = new(connected[slug])
			}
			response.Servers = append(response.Servers, listed)
		}
	}
}

type listMCPToolsRequest struct {
	ServerID string `json:"serverId"`
}

type listMCPToolsResponse struct {
	Tools []Tool `json:"tools"`
}

func (p *Platform) listTools(ctx context.Context, caller Caller, request *listMCPToolsRequest) (listMCPToolsResponse, error) {
	if request.ServerID == "" {
		return listMCPToolsResponse{}, api.Invalid("serverId is required")
	}
	s, err := p.find(caller, request.ServerID)
	if err != nil {
		return listMCPToolsResponse{}, err
	}
	tools, err := p.list(ctx, caller, s)
	if err != nil {
		return listMCPToolsResponse{}, unlistable(err.Error())
	}
	giveAliases(tools, nil)
	return listMCPToolsResponse{append([]Tool{}, tools...)}, nil
}

type callMCPToolRequest struct {
	ServerID  string          `json:"serverId"`
	Name      string          `json:"name" jsonschema:"The tool's name on its server."`
	Arguments json.RawMessage `json:"argumentsJson,omitempty" jsonschema:"A JSON object, sent as it is."`
	Approved  bool            `json:"approved,omitempty" jsonschema:"Must be true for a tool that needs approval."`
}

type callMCPToolResponse struct {
	IsError    bool            `json:"isError" jsonschema:"Whether content is the tool's own error."`
	Content    string          `json:"content"`
	Structured json.RawMessage `json:"structuredContent,omitempty"`
}

func (p *Platform) callTool(ctx context.Context, caller Caller, request *callMCPToolRequest) (none callMCPToolResponse, _ error) {
	arguments, err := document.ParseJSON(request.Arguments)
	switch {
	case request.Name == "":
		return none, api.Invalid("name is required")
	case len(request.Arguments) == 0 || err == nil && arguments.Kind == document.Null:
		arguments = document.Object()
	case err != nil || arguments.Kind != document.Map:
		return none, api.Invalid("argumentsJson must be an object")
	}
	listed, err := p.listTools(ctx, caller, &listMCPToolsRequest{request.ServerID})
	if err != nil {
		return none, err
	}
	names := make([]string, len(listed.Tools))
	for i, tool := range listed.Tools {
		names[i] = tool.Name
	}
	index := slices.Index(names, request.Name)
	if index < 0 {
		hint := spell.Hint(request.Name[:min(len(request.Name), 100)], names)
		return none, api.Errorf(http.StatusNotFound, "tool_not_found", "%s%s", noSuchTool(request.ServerID, request.Name), hint)
	}
	tool := listed.Tools[index]
	if err := schema.Validate(tool.InputSchema, arguments, false); err != nil {
		return none, api.Errorf(http.StatusBadRequest, "invalid_arguments", "argumentsJson does not fit the tool's schema: %v", err)
	}
	if tool.NeedsApproval && !request.Approved {
		return none, api.Errorf(http.StatusForbidden, "approval_required", `tool %q needs approval: send "approved": true to run it`, tool.Name)
	}
	sessions := p.mcp.Open(nil)
	defer sessions.Close()
	// A dropped connection must not cut off a tool that has started.
	result := p.Call(context.WithoutCancel(ctx), sessions, caller, tool.ServerID, tool.Name, arguments.JSON())
	p.options.Logger.Info("tool called directly", "tenant", caller.Tenant, "user", caller.User,
		"server", tool.ServerID, "tool", tool.Name, "failed", result.IsError || result.Failure != "")
	if result.Failure != "" {
		return none, api.Errorf(http.StatusBadGateway, "mcp_call_failed", "%s; the tool may have run", result.Failure)
	}
	return callMCPToolResponse{IsError: result.IsError, Content: result.Text, Structured: result.Structured}, nil
}
