// Package livecheck compares a flow's MCP tools with what their servers list
// now. It calls no tool.
package livecheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/mcpnode"
)

// The codes of the problems.
const (
	CodeServer     = "live-server"
	CodeTool       = "live-tool"
	CodeArguments  = "live-arguments"
	CodeParameters = "live-parameters"
	CodeResponse   = "live-response-path"
)

const maxAtOnce = 8

type listing struct {
	tools    []mcpnode.Tool
	err      error
	reported bool
}

// Check lists each server that a tool uses, once. A server that cannot be listed
// is an error, since nothing could be checked.
func Check(ctx context.Context, f *flow.Flow, variables map[string]string, allowHosts []string) flow.Problems {
	g, vars := graph.Of(f), flowservers.Variables(f, variables)
	client, err := mcpnode.New(mcpnode.Options{AllowHosts: allowHosts})
	if err != nil {
		return flow.Problems{{File: g.File, Line: 1, Column: 1, Severity: document.Error, Code: CodeServer, Message: err.Error()}}
	}
	listings := listAll(ctx, client, g, vars)
	ending, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	client.Flush(ending)

	var problems flow.Problems
	seen := map[flow.Problem]bool{} // a tool may serve many nodes
	for _, node := range g.Nodes {
		for _, tool := range flowservers.Tools(node) {
			c := &comparison{tool: tool, vars: vars, report: func(pos document.Pos, severity, code, message string) {
				problem := flow.Problem{File: cmp.Or(node.File, g.File), Line: pos.Line, Column: pos.Column, Severity: severity, Code: code, Message: vars.Redact(message)}
				if !seen[problem] {
					seen[problem], problem.Node = true, node.ID
					problems = append(problems, problem)
				}
			}}
			c.compare(listings[tool.Server])
		}
	}
	slices.SortStableFunc(problems, func(a, b flow.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return problems
}

func listAll(ctx context.Context, client *mcpnode.Client, g *graph.Graph, vars *variables.Vars) map[*graph.Server]*listing {
	listings, byAddress := map[*graph.Server]*listing{}, map[string]*listing{}
	var asking sync.WaitGroup
	turns := make(chan struct{}, maxAtOnce)
	for _, node := range g.Nodes {
		for _, tool := range flowservers.Tools(node) {
			endpoint, err := flowservers.Form(tool.Server, vars)
			address := fmt.Sprintf("%q %q %v", endpoint.URL, endpoint.Header, err)
			if byAddress[address] == nil {
				l := &listing{err: err}
				byAddress[address] = l
				if err == nil {
					turns <- struct{}{}
					asking.Go(func() {
						defer func() { <-turns }()
						ctx, cancel := context.WithTimeout(ctx, tool.Server.Timeout)
						defer cancel()
						l.tools, l.err = client.ListTools(ctx, endpoint)
					})
				}
			}
			listings[tool.Server] = byAddress[address]
		}
	}
	asking.Wait()
	return listings
}

// A comparison sets one tool of the flow beside its server's.
type comparison struct {
	tool   *graph.Tool
	vars   *variables.Vars
	report func(pos document.Pos, severity, code, message string)
}

func (c *comparison) errorf(pos document.Pos, code, format string, args ...any) {
	c.report(pos, document.Error, code, fmt.Sprintf(format, args...))
}

func (c *comparison) warnf(pos document.Pos, code, format string, args ...any) {
	c.report(pos, document.Warning, code, fmt.Sprintf(format, args...))
}

func (c *comparison) compare(l *listing) {
	source, server := c.tool.Source, "its MCP server"
	if c.tool.Server.ID != "" {
		server = fmt.Sprintf("MCP server %q", c.tool.Server.ID)
	}
	if l.err != nil {
		if !l.reported {
			c.errorf(cmp.Or(source.Get("mcp_id"), source.Get("url"), source).Pos, CodeServer, "cannot list the tools of %s: %v", server, l.err)
		}
		l.reported = true
		return
	}
	names := make([]string, len(l.tools))
	for i, tool := range l.tools {
		names[i] = tool.Name
	}
	index := slices.Index(names, c.tool.Remote)
	if index < 0 {
		c.errorf(cmp.Or(source.Get("mcp_tool_name"), source.Get("name"), source).Pos, CodeTool, "%s has no tool %q%s", server, c.tool.Remote, offer(c.tool.Remote, names))
		return
	}
	input := shapeOf(l.tools[index].InputSchema)
	var parameters *document.Node
	if c.tool.Parameters != nil {
		parameters = c.tool.Parameters.Root
	}
	if c.tool.Arguments != nil {
		c.argument("", c.tool.Arguments.Root, parameters, input)
	} else if parameters != nil {
		c.parameter("", parameters, input)
	}
	output := shapeOf(l.tools[index].OutputSchema)
	for _, variable := range c.tool.Outputs {
		c.responsePath(variable, output)
	}
}

// offer names the nearest of the names that exist, or else the first few.
func offer(wanted string, names []string) string {
	const most = 8
	if hint := spell.Hint(wanted, names); hint != "" || len(names) == 0 {
		return hint
	}
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.100q", name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return "; it has " + strings.Join(quoted, ", ")
}

// responsePath reads a path as a call does: in the result, or else in a value that
// is wrapped in {"result": …}, which may be JSON in a string.
func (c *comparison) responsePath(variable graph.Output, at shape) {
	steps, plain := variable.Path.Steps()
	if !plain || slices.Contains(at.names(), variable.Path.String()) { // a key may itself hold a dot
		return
	}
	step, advice, missing := missingStep(at, steps)
	if missing && slices.Equal(at.names(), []string{"result"}) {
		wrapped, _ := at.property("result")
		if slices.Contains(wrapped.types(), "string") {
			return
		}
		if steps[0] != "result" {
			step, advice, missing = missingStep(wrapped, steps)
		}
	}
	if missing {
		c.errorf(variable.Pos, CodeResponse, "%s reads %s, but the output schema of %s has no %q there%s", variable.Name, variable.Path, c.tool.Remote, step, advice)
	}
}

func missingStep(at shape, steps []string) (step, advice string, missing bool) {
	for _, step := range steps {
		if _, err := strconv.Atoi(step); err == nil && slices.Contains(at.types(), "array") {
			at = at.items()
			continue
		}
		next, found := at.property(step)
		if types := at.types(); !found && len(types) > 0 && !slices.Contains(types, "object") {
			return step, ", since what comes before it is " + describe(types), true
		} else if !found {
			return step, offer(step, at.names()), true
		}
		at = next
	}
	return "", "", false
}
