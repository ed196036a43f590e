package graph

import (
	"time"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/jsonpath"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/nodes"
)

// MissingTool is the type of a stand-in for a tool or component that the file does not hold.
var MissingTool = &catalog.ToolType{Name: "missing"}

// ToolType returns a type from the catalog.
func ToolType(kind nodes.ToolKind) *catalog.ToolType {
	of, _ := catalog.Tool(string(kind))
	return of
}

// NewMissingTool returns a tool that fails for this reason.
func NewMissingTool(key, name, why string) *Tool {
	return &Tool{Type: MissingTool, Name: name, Key: key, Missing: why}
}

// A Tool is a function that the model may call, or the action of a node.
type Tool struct {
	Type *catalog.ToolType
	// Name is the tool's name in transcripts.
	Name string
	// Key is unique to the function or node, and marks the values that it stored.
	Key         string
	Description *template.Template
	Source      *document.Node
	// Missing says why a tool cannot be called at all.
	Missing string

	// Parameters is the author's schema; Arguments, if set, replace the model.
	Parameters, Arguments *JSON
	Outputs               []Output
	// StatusVariable is set to success or failure after each call.
	StatusVariable string
	Timeout        time.Duration
	// Instruction is its node's prompt, which also guides the values that the model gives it.
	Instruction *template.Template
	// Announce is said as the tool starts.
	Announce   *Line
	SpeakAfter bool
	// Background is wait_for_result: false.
	Background bool

	// Server is an MCP tool's server, or a custom function's endpoint.
	Server     *Server
	Remote     string
	Method     string
	ArgsAtRoot bool
	Retries    int

	Code      string
	Variables []Variable
	// Settings are the fields that the host needs to carry the tool out.
	Settings *JSON
}

// Kind returns the name of the tool's type.
func (t *Tool) Kind() nodes.ToolKind { return nodes.ToolKind(t.Type.Name) }

// EndsCall reports whether the tool's success ends the call.
func (t *Tool) EndsCall() bool { return t.Type.Ends != "" }

// CanFail reports whether the tool leaves the session, where it may fail.
func (t *Tool) CanFail() bool { return !t.Type.InSession }

// InBackground reports whether the call goes on before the tool's result is in.
func (t *Tool) InBackground() bool { return t.Background && !t.EndsCall() }

// An Output stores part of a result in a variable.
type Output struct {
	Name string
	Path *jsonpath.Path
	Pos  document.Pos
}

// A Variable is a value for the model to extract.
type Variable struct {
	Name, Type  string
	Description *template.Template
	Choices     []string
	// ChoicesFrom, in place of Choices, gives a list as the call goes.
	ChoicesFrom *template.Template
	Examples    []string
	Required    bool
	// BlankTested: a condition compares it with "", so its author expects that for a value that was not found.
	BlankTested bool
}

// A Server is a URL with the headers and query parameters to send to it.
type Server struct {
	ID, Name       string
	URL            *template.Template
	Headers, Query []Pair
	Timeout        time.Duration
	Source         *document.Node
}

// A Pair is a header or a query parameter.
type Pair struct {
	Name  string
	Value *template.Template
	Pos   document.Pos
}

// JSON is a value whose strings are templates.
type JSON struct {
	Root      *document.Node
	templates map[string]*template.Template
}

// NewJSON compiles the templates in a value. It returns nil for nil.
func NewJSON(root *document.Node) *JSON {
	if root == nil {
		return nil
	}
	value := &JSON{root, map[string]*template.Template{}}
	root.Transform(func(scalar *document.Node) *document.Node {
		if scalar.Kind == document.String {
			value.templates[scalar.Text] = template.New(scalar.Text)
		}
		return scalar
	})
	return value
}

// Render fills in every template.
func (j *JSON) Render(lookup func(name string) (string, bool)) *document.Node {
	if j == nil {
		return nil
	}
	return j.RenderPart(j.Root, lookup)
}

// RenderPart fills in the templates of one part of the value.
func (j *JSON) RenderPart(part *document.Node, lookup func(name string) (string, bool)) *document.Node {
	return part.Transform(func(scalar *document.Node) *document.Node {
		if scalar.Kind != document.String {
			return scalar
		}
		return document.Text(j.templates[scalar.Text].Render(lookup))
	})
}

// FindBlankTests sets BlankTested on the variables that the flow's tools extract.
func (g *Graph) FindBlankTests() {
	tested := map[string]bool{}
	for _, node := range g.Nodes {
		for _, edge := range node.Exits() {
			for _, name := range edge.Test.ComparedWithBlank() {
				tested[name] = true
			}
		}
	}
	for _, node := range g.Nodes {
		for _, tool := range node.AllTools() {
			for i, variable := range tool.Variables {
				tool.Variables[i].BlankTested = tested[variable.Name]
			}
		}
	}
}

// SwapTargets returns the ids of the agents that the flow's swaps name.
func (g *Graph) SwapTargets() (ids []string) {
	for _, node := range g.Nodes {
		for _, tool := range node.AllTools() {
			if tool.Kind() == nodes.ToolAgentSwap && tool.Missing == "" {
				ids = append(ids, tool.Source.Get("agent_id").String())
			}
		}
	}
	return ids
}
