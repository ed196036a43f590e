// Package flow loads conversation flows: Retell's JSON exports, and the same in
// short YAML. Loading checks and compiles a flow once; the result is immutable
// and serves any number of calls at a time.
package flow

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// A Flow is a compiled flow, or a single- or multi-prompt agent.
type Flow struct{ handle }

type handle = graph.Handle

// Load reads the flow in a JSON or YAML file. A shared component that the file
// lacks is read from ID.json beside it. If the flow cannot run, the error is a
// [Problems].
func Load(path string) (*Flow, error) {
	return load(path, func(name string) (fs.File, error) { return os.Open(name) })
}

// LoadFS is [Load] for a file system, such as an embed.FS.
func LoadFS(fsys fs.FS, path string) (*Flow, error) {
	return load(path, func(name string) (fs.File, error) { return fsys.Open(filepath.ToSlash(name)) })
}

func load(path string, open func(string) (fs.File, error)) (*Flow, error) {
	data, err := document.ReadFile(open, path)
	if err != nil {
		return nil, err
	}
	return compile(path, data, open)
}

// Parse is [Load] for a flow in memory. Problems carry name as their file.
func Parse(name string, data []byte) (*Flow, error) {
	return compile(name, data, func(string) (fs.File, error) { return nil, fs.ErrNotExist })
}

// Warnings returns what looks wrong in a flow that runs all the same.
func (f *Flow) Warnings() Problems { return export(graph.Of(f.handle).Warnings) }

// A Problem is a fault at one place in a file.
type Problem struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Severity is "error" or "warning".
	Severity string `json:"severity"`
	// Code names the kind of problem, and does not change with its wording.
	Code    string `json:"code"`
	Node    string `json:"node"`
	Message string `json:"message"`

	// NodeName is the node's display name, and Component that of the component
	// node which it is inside. Each is empty where the id says as much.
	NodeName  string `json:"node_name,omitempty"`
	Component string `json:"component,omitempty"`
}

// String returns FILE:LINE:COL: SEVERITY: MESSAGE.
func (p Problem) String() string { return document.Problem(p).String() }

// Problems holds every error and warning in a file, in the file's order.
type Problems []Problem

// Error lists the errors, one a line.
func (ps Problems) Error() string {
	var lines []string
	for _, problem := range ps {
		if problem.Severity == document.Error {
			lines = append(lines, problem.String())
		}
	}
	return strings.Join(lines, "\n")
}

func export(found []document.Problem) Problems {
	var problems Problems
	for _, problem := range found {
		problems = append(problems, Problem(problem))
	}
	return problems
}
