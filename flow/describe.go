package flow

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/usage"
	"github.com/callflow/callflow/nodes"
)

// A Node is one step of a flow.
type Node struct {
	// ID is as events give it: "outer/inner" for a node inside the component that the node outer runs.
	ID string
	// Name is the display name, or else the id.
	Name string
	Kind nodes.NodeKind
	// Start marks the node at which calls begin, and Global those that can be reached from anywhere.
	Start, Global bool
}

// Nodes lists the nodes. A component's are there once for each node that runs it.
func (f *Flow) Nodes() []Node {
	g := graph.Of(f.handle)
	list := make([]Node, len(g.Nodes))
	for i, node := range g.Nodes {
		list[i] = Node{ID: node.ID, Name: node.Name, Kind: node.Kind(), Start: node.ID == g.Start.To, Global: node.Global != nil}
	}
	return list
}

// Inputs returns the sorted names of the variables that the host must give: the
// flow reads them, no node sets them, and they have no default.
func (f *Flow) Inputs() (names []string) {
	for _, read := range usage.Inputs(graph.Of(f.handle)) {
		names = append(names, read.Name)
	}
	slices.Sort(names)
	return names
}

// Agent holds the settings that apply to a whole call.
type Agent struct {
	// UserStarts says that the agent waits for the caller to speak first.
	UserStarts bool
	// MaxSilence and MaxDuration end a call. They are those in force, defaults included.
	MaxSilence, MaxDuration time.Duration
	// Settings is a JSON object of the agent's fields as the file has them, also those
	// that only a host can apply, such as voice_id and language. It is not masked, so do not log it.
	Settings json.RawMessage
}

// Agent returns the settings of the export round the flow, or those under its key agent.
func (f *Flow) Agent() Agent {
	g := graph.Of(f.handle)
	settings := g.Agent.Without("conversationFlow", "retellLlmData", "response_engine")
	if g.Agent == g.Source {
		settings = g.Agent.Only(graph.AgentFields...)
	}
	settings = settings.Filter(func(field document.Field) bool { return settings.Field(field.Key).Value == field.Value }) // the last of a key wins
	return Agent{UserStarts: g.UserStarts, MaxSilence: g.MaxSilence, MaxDuration: g.MaxDuration, Settings: settings.JSON()}
}
