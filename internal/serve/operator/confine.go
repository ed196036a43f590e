package operator

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/adapter/sandbox"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// Confine returns a toolbox that sends a secret of these variables, or of the
// flow's file, only to a host that they or the file name.
func (v Variables) Confine(box nodes.Toolbox, f *flow.Flow) nodes.Toolbox {
	return confinedBox{box, policy{v, f}}
}

// ConfineTools is [Variables.Confine] for tools that are open already.
func (v Variables) ConfineTools(tools nodes.Tools, f *flow.Flow) nodes.Tools {
	return confinedTools{tools, policy{v, f}}
}

// Allows returns the refusal that a confined toolbox has for a request to a server's endpoint, if it has one.
func (v Variables) Allows(f *flow.Flow, server *graph.Server, endpoint *nodes.Endpoint) error {
	return policy{v, f}.checkEndpoint(&graph.Tool{Server: server}, endpoint, nil)
}

type confinedBox struct {
	box    nodes.Toolbox
	policy policy
}

func (c confinedBox) Open(warm []nodes.Endpoint) nodes.Tools {
	servers := graph.Of(c.policy.flow).Servers
	warm = slices.DeleteFunc(slices.Clone(warm), func(endpoint nodes.Endpoint) bool {
		return slices.ContainsFunc(servers, func(server *graph.Server) bool {
			return server.ID == endpoint.Server && c.policy.checkEndpoint(&graph.Tool{Server: server}, &endpoint, nil) != nil
		})
	})
	return confinedTools{c.box.Open(warm), c.policy}
}

type confinedTools struct {
	nodes.Tools
	policy policy
}

func (c confinedTools) Accepts(call *nodes.ToolCall) bool { return nodes.Accepts(c.Tools, call) }

func (c confinedTools) Call(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	if call.Endpoint != nil {
		tool := graph.Of(c.policy.flow).ToolOf(call.Node, call.Name)
		if err := c.policy.checkEndpoint(tool, call.Endpoint, call.Arguments); err != nil {
			return nodes.ToolResult{Failure: err.Error()}
		}
	}
	if call.Script != nil {
		ctx = sandbox.WithFetchCheck(ctx, func(request *sandbox.Request) error {
			return c.policy.checkFetch(call.Script.Code, request)
		})
	}
	return c.Tools.Call(ctx, call)
}

type policy struct {
	variables Variables
	flow      *flow.Flow
}

// own returns what the operator and the flow's file have set, and nothing of a call.
func (p policy) own() *variables.Vars {
	own := flowservers.Variables(p.flow, p.variables)
	own.Marked = p.variables.SecretIn(p.flow)
	return own
}

func (p policy) checkEndpoint(tool *graph.Tool, endpoint *nodes.Endpoint, arguments []byte) error {
	own, server := p.own(), tool.Server
	target, err := guard.ParseURL(endpoint.URL)
	if err != nil {
		return nil //nolint:nilerr // nothing is sent to it, and the adapter says why
	}
	withoutClient := server.URL.Render(func(name string) (string, bool) {
		value, _ := own.Lookup(name)
		return value, true
	})
	if sameOrigin(target, withoutClient) || liesUnderOwnURL(target, own) {
		return nil
	}
	if p.sendsOwnVariable(server) || p.sendsChangedSecret(tool, own) || holdsSecret(own, endpoint.URL, endpoint.Header, string(arguments)) {
		return refusal(target)
	}
	return nil
}

// sendsOwnVariable takes a value of the operator's in a header or a query for a
// credential, whatever its name, and so a copy of one.
func (p policy) sendsOwnVariable(server *graph.Server) bool {
	copied := copiesOf(graph.Of(p.flow), p.variables.readBy)
	return slices.ContainsFunc(placeholdersInPairs(server), func(placeholder string) bool {
		return p.variables.readBy(placeholder) || copied.has(placeholder)
	})
}

func placeholdersInPairs(server *graph.Server) (placeholders []string) {
	for _, pair := range slices.Concat(server.Headers, server.Query) {
		placeholders = append(placeholders, pair.Value.Names()...)
	}
	return placeholders
}

// sendsChangedSecret goes by the tool's templates, since a path, a filter or a copy may leave no secret to search for.
func (p policy) sendsChangedSecret(tool *graph.Tool, own *variables.Vars) bool {
	copied := p.copiesOfSecrets(own)
	placeholders := slices.Concat(
		tool.Server.URL.Names(), placeholdersInPairs(tool.Server), placeholdersIn(tool.Arguments), placeholdersIn(tool.Parameters))
	return slices.ContainsFunc(placeholders, func(placeholder string) bool {
		return copied.has(placeholder) || !template.IsPlain(placeholder) && givesSecret(own, placeholder)
	})
}

func (p policy) copiesOfSecrets(own *variables.Vars) copies {
	return copiesOf(graph.Of(p.flow), func(placeholder string) bool { return givesSecret(own, placeholder) })
}

var hostInText = regexp.MustCompile(`[\w.-]+(:\d+)?`)

func (p policy) checkFetch(code string, request *sandbox.Request) error {
	own := p.own()
	target, err := guard.ParseURL(request.URL)
	if err != nil {
		return nil //nolint:nilerr // as in checkEndpoint
	}
	if !holdsSecret(own, request.URL, request.Header, request.Body) && !p.copiesOfSecrets(own).namedIn(code) {
		return nil
	}
	named := hostInText.FindAllString(code, -1)
	for _, name := range own.Names() {
		value, _ := own.Lookup(name)
		named = append(named, value)
	}
	isTarget := func(host string) bool { return strings.EqualFold(host, target.Host) }
	if slices.ContainsFunc(named, isTarget) || liesUnderOwnURL(target, own) {
		return nil
	}
	return refusal(target)
}

func refusal(target *url.URL) error {
	return fmt.Errorf("the request holds a secret of the server's, and neither the flow nor --var names the host %s", target.Host)
}

func sameOrigin(target *url.URL, address string) bool {
	other, err := guard.ParseURL(address)
	return err == nil && other.Scheme == target.Scheme && strings.EqualFold(other.Host, target.Host)
}

// liesUnderOwnURL lets a client choose among the URLs that the operator has set.
func liesUnderOwnURL(target *url.URL, own *variables.Vars) bool {
	return slices.ContainsFunc(own.Names(), func(name string) bool {
		value, _ := own.Lookup(name)
		base, err := guard.ParseURL(value)
		if err != nil || !sameOrigin(target, value) {
			return false
		}
		path := "/" + strings.TrimPrefix(target.JoinPath().Path, "/") + "/"
		return strings.HasPrefix(path, strings.TrimSuffix(base.Path, "/")+"/")
	})
}

func holdsSecret(own *variables.Vars, address string, header map[string]string, body string) bool {
	texts := slices.AppendSeq([]string{address, body}, maps.Values(header))
	for _, value := range header {
		if decoded, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(value, "Basic ")); err == nil {
			texts = append(texts, string(decoded))
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool { return own.Redact(text) != text })
}
