// Package graph is the compiled form of a flow. Package flow builds it; after
// that it is immutable, and shared by every session of the flow.
package graph

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// A Handle is embedded in flow.Flow, so that [Of] reaches its graph and the
// public API does not.
type Handle struct{ graph *Graph }

func (h Handle) unwrap() *Graph { return h.graph }

func (h *Handle) set(g *Graph) { h.graph = g }

// Set gives a new *flow.Flow its graph.
func Set(flow interface{ set(*Graph) }, g *Graph) { flow.set(g) }

// Of returns the graph of a *flow.Flow.
func Of(flow interface{ unwrap() *Graph }) *Graph { return flow.unwrap() }

// A Graph is a whole flow, or a single- or multi-prompt agent in the same form.
type Graph struct {
	// File is the name that problems carry.
	File string
	// Files holds every file that was read, by base name. flow.LoadFS on them
	// and the base of File gives the same flow again.
	Files map[string][]byte
	// Source is the flow or Retell LLM object; Agent holds the fields of the export
	// round it and those under "agent", or is the same object when there are none.
	Source, Agent *document.Node
	// Siblings are the shared components that the file lists beside the flow.
	Siblings []*document.Node
	Warnings []document.Problem
	// PromptAgent is set for a Retell LLM, whose states are the nodes.
	PromptAgent bool

	// Nodes holds a copy of a component's nodes for each node that uses it.
	Nodes   []*Node
	ByID    map[string]*Node
	Globals []*Node
	// Start is the edge into the start node.
	Start   *Edge
	Servers []*Server

	Declared variables.Declared
	Prompt   *template.Template
	// Style is how the agent speaks at every node.
	Style []StyleRule
	// Greeting replaces the start node's first words.
	Greeting *template.Template
	// ModelErrorLine is said when the model gives no usable answer.
	ModelErrorLine *template.Template
	// HoldingLine, if not nil, is said when the model has been silent for HoldAfter.
	HoldingLine *template.Template
	HoldAfter   time.Duration
	// LateFillers has a fixed filler wait for its tool's arguments, as in records of format 1.
	LateFillers bool
	// RoutesOnSilence: some node has on_silence or wait_until_heard.
	RoutesOnSilence bool
	UserStarts      bool
	// BeginAfter is the silence after which the agent opens although the user
	// should; zero waits for ever.
	BeginAfter  time.Duration
	MaxSilence  time.Duration
	MaxDuration time.Duration
	Keypad      Keypad
	// Voicemail is what to leave on a machine before hanging up, which may be no words. Nil goes on with the call.
	Voicemail *Line
	Report    Report
}

// HasKnowledge reports whether any node has a knowledge base.
func (g *Graph) HasKnowledge() bool {
	return slices.ContainsFunc(g.Nodes, func(node *Node) bool { return len(node.Knowledge) > 0 })
}

// HasEdgeOnVoicemail reports whether any node has on_voicemail.
func (g *Graph) HasEdgeOnVoicemail() bool {
	return slices.ContainsFunc(g.Nodes, func(node *Node) bool { return node.OnVoicemail != nil })
}

// HeedsVoicemail reports whether the report of a machine can change a call.
func (g *Graph) HeedsVoicemail() bool { return g.Voicemail != nil || g.HasEdgeOnVoicemail() }

// A StyleRule is one sentence of every prompt. A Spoken one is left out of written conversations.
type StyleRule struct {
	Text   string
	Spoken bool
}

// A Node is one step of a flow.
type Node struct {
	// ID is "componentNode/inner" inside a component.
	ID     string
	Name   string
	Type   *catalog.NodeType
	Index  int // in Graph.Nodes
	File   string
	Source *document.Node
	// Rank orders the nodes so that only an edge which closes a cycle leads to an earlier one.
	Rank int
	// Parent is the component node that this node is inside.
	Parent *Node

	// Component is the id, as written, of the component that the node runs.
	Component *document.Node

	// Instruction is what a node that talks or listens says or does.
	Instruction *Line
	// Action is the tool that the node runs on entry.
	Action *Tool
	// Tools are the tools that the model may call here.
	Tools []*Tool
	// Knowledge are the sources to search before a reply. In a session that does, the model is not offered the search.
	Knowledge []*Tool

	// Edges are the wired equation, when and prompt edges, in order.
	Edges []*Edge
	// The single edges; nil where absent or unwired.
	Else, Next, Always, OnError, OnSuccess, OnSilence, OnVoicemail *Edge
	// WaitUntilHeard holds Next back until the line has played out.
	WaitUntilHeard bool
	// Assignments are made on entry, in order.
	Assignments []Assignment
	Collect     *Collect
	// Inward leads from a component node to the component's start node, and
	// Outward from an end node inside it back to the component node.
	Inward, Outward *Edge

	Global      *Global
	Model       string
	Temperature *float64
	Speech      *Speech
	Examples    []Example
}

// NodeType returns a type from the catalog.
func NodeType(kind nodes.NodeKind) *catalog.NodeType {
	of, _ := catalog.Node(string(kind))
	return of
}

// Kind returns the name of the node's type.
func (n *Node) Kind() nodes.NodeKind { return nodes.NodeKind(n.Type.Name) }

// Named reports whether the node's name says more than its id. An export's ids tell a reader nothing.
func (n *Node) Named() bool { return !strings.HasSuffix(n.ID, n.Name) }

// Mention returns the node as a message names it.
func (n *Node) Mention() string {
	if n.Named() {
		return fmt.Sprintf("%q (%q)", n.ID, n.Name)
	}
	return strconv.Quote(n.ID)
}

// Locate adds to a problem the name and the component of its node.
func (g *Graph) Locate(problem *document.Problem) {
	node := g.ByID[problem.Node]
	if node != nil && node.Named() {
		problem.NodeName = node.Name
	}
	if node != nil && node.Parent != nil && node.Parent.Named() {
		problem.Component = node.Parent.Name
	}
}

// MeantBy returns the node with this id or, since exports have ids that nobody can remember, those with this name.
func (g *Graph) MeantBy(text string) []*Node {
	if node := g.ByID[text]; node != nil {
		return []*Node{node}
	}
	return slices.DeleteFunc(slices.Clone(g.Nodes), func(node *Node) bool { return node.Name != text })
}

// Is reports whether the node has this role.
func (n *Node) Is(role catalog.Role) bool { return n.Type.Role == role }

// Talks reports whether the node converses over any number of turns.
func (n *Node) Talks() bool { return n.Is(catalog.Talks) }

// Slot returns where the node keeps its single edge of a kind in [catalog.SlotKinds].
func (n *Node) Slot(kind string) **Edge {
	switch kind {
	case EdgeElse:
		return &n.Else
	case EdgeNext:
		return &n.Next
	case EdgeAlways:
		return &n.Always
	case EdgeSuccess:
		return &n.OnSuccess
	case EdgeSilence:
		return &n.OnSilence
	case EdgeVoicemail:
		return &n.OnVoicemail
	default:
		return &n.OnError
	}
}

// Exits returns the edges that the author drew from the node, go-back
// conditions included.
func (n *Node) Exits() []*Edge {
	exits := append([]*Edge(nil), n.Edges...)
	for _, edge := range []*Edge{n.Else, n.Next, n.Always, n.OnError, n.OnSuccess, n.OnSilence, n.OnVoicemail} {
		if edge != nil {
			exits = append(exits, edge)
		}
	}
	if n.Global != nil {
		exits = append(exits, n.Global.Back...)
	}
	return exits
}

// Drawn returns the node's exits, and the jump to it if it is global.
func (n *Node) Drawn() []*Edge {
	if n.Global != nil {
		return append(n.Exits(), n.Global.Jump)
	}
	return n.Exits()
}

// Tool returns the node's action, or else its tool of this name. Any other name
// is one that the host offered.
func (n *Node) Tool(name string) *Tool {
	if n.Action != nil {
		return n.Action
	}
	if tool := n.ToolNamed(name); tool != nil {
		return tool
	}
	if source := n.KnowledgeNamed(name); source != nil {
		return source
	}
	return &Tool{Type: ToolType(nodes.ToolHost), Name: name, SpeakAfter: true}
}

// ToolNamed returns nil for a name that the flow does not give, unlike [Node.Tool].
func (n *Node) ToolNamed(name string) *Tool {
	for _, tool := range n.AllTools() {
		if tool.Name == name {
			return tool
		}
	}
	return nil
}

// KnowledgeNamed returns one of the node's sources, or nil.
func (n *Node) KnowledgeNamed(name string) *Tool {
	if i := slices.IndexFunc(n.Knowledge, func(source *Tool) bool { return source.Name == name }); i >= 0 {
		return n.Knowledge[i]
	}
	return nil
}

// AllTools returns the node's action, or else the tools that the model may call
// there. The caller must not change the slice.
func (n *Node) AllTools() []*Tool {
	if n.Action != nil {
		return []*Tool{n.Action}
	}
	return n.Tools
}

// A Line is a sentence to say word for word, or an instruction to the model.
type Line struct {
	Static bool
	Text   *template.Template
}

// Global makes a node reachable from anywhere.
type Global struct {
	// Jump leads to the node, and holds the condition.
	Jump *Edge
	// Back are the conditions for returning; they have no Target.
	Back     []*Edge
	CoolDown int
	// Flex: the author made no global node of it, but flex mode does.
	Flex     bool
	Examples []Example
}

// An Example is a sample conversation for the model, and what follows from it.
type Example struct {
	Transcript string
	// Transition is set where the example shows a choice: To is then the id of
	// the node to go to, or empty to stay.
	Transition bool
	To         string
}

// Speech has the fields of interpreter.Speech.
type Speech struct {
	InterruptionSensitivity *float64
	Responsiveness          *float64
	VoiceSpeed              *float64
	AllowDTMFInterruption   bool
	TypingSound             bool
	STTMode                 string
	CustomSTT               json.RawMessage
	ReminderAfter           time.Duration
	ReminderCount           int
}

// The kinds of edge, as transcripts spell them.
const (
	EdgeStart     = "start"
	EdgeEquation  = "equation"
	EdgeWhen      = "when"
	EdgePrompt    = "prompt"
	EdgeElse      = catalog.EdgeElse
	EdgeNext      = catalog.EdgeNext
	EdgeAlways    = catalog.EdgeAlways
	EdgeError     = catalog.EdgeError
	EdgeSuccess   = catalog.EdgeSuccess
	EdgeSilence   = catalog.EdgeSilence
	EdgeVoicemail = catalog.EdgeVoicemail
	EdgeGlobal    = "global"
	EdgeBack      = "back"
	EdgeInward    = "component"
	EdgeOutward   = "return"
)

// Enters reports whether an edge of this kind begins a node afresh. A call that comes
// back from a global node or a component only goes on where it was.
func Enters(kind string) bool { return kind != EdgeBack && kind != EdgeOutward }

// An EdgeInfo describes an edge to the outside. It has the fields of interpreter.Edge.
type EdgeInfo struct {
	Kind      string `json:"kind"`
	Key       string `json:"key"`
	ID        string `json:"id,omitempty"`
	From      string `json:"from,omitempty"`
	To        string `json:"to"`
	Condition string `json:"condition,omitempty"`
}

// An Edge leads from one node to another.
type Edge struct {
	EdgeInfo
	Target *Node
	Source *document.Node
	// An edge with a condition has either a Test or a Prompt.
	Test   *condition.Condition
	Prompt *template.Template
	// Parameters are what the model gives on leaving a state; they become variables.
	Parameters *JSON
}

// FixedEdge makes an edge with no condition. from is nil for one that can start anywhere.
func FixedEdge(kind string, from, to *Node) *Edge {
	edge := &Edge{EdgeInfo: EdgeInfo{Kind: kind, Key: to.ID + "#" + kind, To: to.ID}, Target: to}
	if from != nil {
		edge.From = from.ID
		edge.Key = from.ID + "#" + kind
	}
	return edge
}

// SpeechFields may stand on an agent or a node. AgentFields are all the fields
// of an agent that bear on a call; a bare flow may hold them too.
var (
	SpeechFields = []string{
		"interruption_sensitivity", "responsiveness", "voice_speed", "allow_dtmf_interruption",
		"reminder_trigger_ms", "reminder_max_count", "stt_mode", "custom_stt_config", "enable_typing_sound",
	}
	AgentFields = slices.Concat([]string{
		"timezone", "language", "handbook_config", "end_call_after_silence_ms", "max_call_duration_ms", "allow_user_dtmf", "user_dtmf_options",
		"voicemail_option", "enable_voicemail_detection", "voicemail_message",
	}, SpeechFields, ReportFields)
)
