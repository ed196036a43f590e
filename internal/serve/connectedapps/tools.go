package connectedapps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/mcpnode"
	"github.com/callflow/callflow/nodes"
)

const (
	discoveryTimeout = 10 * time.Second
	maxTools         = 500 // what a session takes
	maxAlias         = 64  // what models take
)

// A Tool is one tool of a selected server. It holds no secret.
type Tool struct {
	ServerID string `json:"serverId"`
	// Name is the tool's name on its server.
	Name string `json:"name"`
	// Alias is the name to offer a model: unique, and of the characters that models take.
	Alias         string          `json:"alias"`
	Description   string          `json:"description,omitempty"`
	InputSchema   json.RawMessage `json:"parametersJsonSchema"`
	NeedsApproval bool            `json:"needsApproval"`
}

// A Failure says why a server gave no tools.
type Failure struct {
	ServerID string `json:"serverId"`
	Message  string `json:"message"`
}

// Discover asks the servers, all at once, for the tools that they have now. One
// that fails costs only its own tools. No alias is among the taken names.
func (p *Platform) Discover(ctx context.Context, caller Caller, serverIDs, taken []string) (tools []Tool, failures []Failure) {
	type listing struct {
		tools []Tool
		err   error
	}
	listings := map[string]*listing{}
	var order []string
	var asking sync.WaitGroup
	for _, id := range serverIDs {
		if listings[id] != nil {
			continue
		}
		l := &listing{}
		listings[id] = l
		order = append(order, id)
		asking.Go(func() {
			var s *server
			s, l.err = p.find(caller, id)
			if l.err == nil {
				l.tools, l.err = p.list(ctx, caller, s)
			}
		})
	}
	asking.Wait()
	for _, id := range order {
		l := listings[id]
		if len(taken)+len(tools)+len(l.tools) > maxTools {
			l.err = fmt.Errorf("its %d tools would take the thread past %d", len(l.tools), maxTools)
		}
		if l.err != nil {
			p.options.Logger.Warn("cannot list a server's tools", "server", id, "error", l.err)
			failures = append(failures, Failure{id, l.err.Error()})
		} else {
			tools = append(tools, l.tools...)
		}
	}
	giveAliases(tools, taken)
	return tools, failures
}

func (p *Platform) list(ctx context.Context, caller Caller, s *server) ([]Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, min(s.timeout, discoveryTimeout))
	defer cancel()
	listed, vars, err := p.ask(ctx, caller, s)
	if err != nil && p.dropRefusedToken(s, err.Error()) {
		listed, vars, err = p.ask(ctx, caller, s)
	}
	if err != nil {
		return nil, err
	}
	var tools []Tool
	seen := map[string]bool{}
	for _, tool := range listed {
		if policy := s.policy(tool.Name); policy != hidden && !seen[tool.Name] {
			tools = append(tools, Tool{
				ServerID: s.id, Name: tool.Name, Description: vars.Redact(tool.Description), InputSchema: inputSchema(tool, vars),
				NeedsApproval: policy == always || policy == unlessReadOnly && !readOnly(tool),
			})
		}
		seen[tool.Name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(s.tools)) {
		if !seen[name] && s.app == "" {
			if _, warned := p.warned.LoadOrStore(s.id+" "+name, true); !warned {
				p.options.Logger.Warn("the platform file has a policy for a tool that its server does not list", "server", s.id, "tool", name)
			}
		}
	}
	return tools, nil
}

func (p *Platform) ask(ctx context.Context, caller Caller, s *server) ([]mcpnode.Tool, *variables.Vars, error) {
	endpoint, vars, err := p.endpoint(ctx, caller, s)
	if err != nil {
		return nil, nil, err
	}
	listed, err := p.mcp.ListTools(ctx, endpoint)
	if err != nil {
		return nil, nil, errors.New(vars.Redact(err.Error()))
	}
	return listed, vars, nil
}

func readOnly(tool mcpnode.Tool) bool {
	var hints struct{ ReadOnlyHint bool }
	return json.Unmarshal(tool.Annotations, &hints) == nil && hints.ReadOnlyHint
}

func inputSchema(tool mcpnode.Tool, vars *variables.Vars) json.RawMessage {
	if masked := flowservers.MaskJSON(tool.InputSchema, vars); len(masked) > 0 && masked[0] == '{' {
		return masked
	}
	return schema.Any
}

var notInAlias = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// giveAliases leaves a tool its own name where no other has it, and puts the
// server's id before each of those that clash, so that the model can tell them apart.
func giveAliases(tools []Tool, taken []string) {
	fit := func(name, suffix string) string {
		name = notInAlias.ReplaceAllString(name, "_")
		return name[:min(len(name), maxAlias-len(suffix))] + suffix
	}
	claims := map[string]int{}
	for _, name := range taken {
		claims[name]++
	}
	for _, tool := range tools {
		claims[fit(tool.Name, "")]++
	}
	for i, tool := range tools {
		alias := fit(tool.Name, "")
		if claims[alias] > 1 {
			alias = fit(tool.ServerID+"_"+tool.Name, "")
			for n := 2; claims[alias] > 0; n++ {
				alias = fit(tool.ServerID+"_"+tool.Name, fmt.Sprint("_", n))
			}
			claims[alias]++
		}
		tools[i].Alias = alias
	}
}

// Call runs a tool once, through the sessions of tools. Getting approval first
// is the caller's duty. The arguments go as they are.
func (p *Platform) Call(ctx context.Context, tools nodes.Tools, caller Caller, serverID, name string, arguments json.RawMessage) nodes.ToolResult {
	const failed = "MCP call failed: "
	s, err := p.find(caller, serverID)
	if err != nil {
		return nodes.ToolResult{Failure: failed + err.Error()}
	}
	if s.policy(name) == hidden {
		return nodes.ToolResult{Failure: failed + noSuchTool(s.id, name)}
	}
	endpoint, vars, err := p.endpoint(ctx, caller, s)
	if err != nil {
		return nodes.ToolResult{Failure: failed + err.Error()}
	}
	result := tools.Call(ctx, &nodes.ToolCall{
		Kind: nodes.ToolMCP, Name: name, Remote: name, Arguments: arguments, Timeout: s.timeout, Endpoint: &endpoint,
	})
	if result.Failure != "" {
		p.dropRefusedToken(s, result.Failure)
		return nodes.ToolResult{Failure: failed + vars.Redact(result.Failure)}
	}
	return nodes.ToolResult{Text: vars.Redact(result.Text), Structured: flowservers.MaskJSON(result.Structured, vars), IsError: result.IsError}
}

func noSuchTool(serverID, name string) string {
	return fmt.Sprintf("server %q has no tool %.100q", serverID, name)
}

// endpoint returns where the server is for this caller, and what masks its credentials.
func (p *Platform) endpoint(ctx context.Context, caller Caller, s *server) (nodes.Endpoint, *variables.Vars, error) {
	if s.app == "" {
		vars := s.variables(caller)
		endpoint, err := behaviour.EndpointOf(s.address, vars)
		return *cmp.Or(endpoint, &nodes.Endpoint{}), vars, err
	}
	endpoint, err := p.pipedream.Endpoint(ctx, externalUser(caller), s.app)
	endpoint.Server = s.id
	vars := &variables.Vars{}
	vars.Bind(&variables.Declared{Credentials: []string{endpoint.Header["Authorization"]}}, flowservers.NoSystem{})
	return endpoint, vars, err
}

// dropRefusedToken lets the next request recover from a token that was revoked early.
func (p *Platform) dropRefusedToken(s *server, failure string) bool {
	refused := s.app != "" && strings.HasPrefix(failure, "HTTP 401")
	if refused {
		p.pipedream.ForgetToken()
	}
	return refused
}
