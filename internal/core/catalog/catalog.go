// Package catalog is the table of node and tool types. Package nodes fills it
// as it starts, one file for each type. The loader, convert, diagrams, checks,
// the editor schema, the manual and the studio all read it.
package catalog

import (
	"cmp"
	"maps"
	"slices"
)

// DefaultNode is the type of a node that names none.
const DefaultNode = "conversation"

// A Role is what a node does in a call.
type Role string

// The roles, in the order that lists give them.
const (
	// Talks: it converses over any number of turns.
	Talks Role = "talks"
	// Decides: it only tries its edges.
	Decides Role = "decides"
	// Acts: it does one thing on entry, and then tries its edges.
	Acts Role = "acts"
	// Listens: it waits for the far side in silence, and the model may use its tool.
	Listens Role = "listens"
	// Ends: it ends the call or the component, and has no edges.
	Ends Role = "ends"
)

var roles = []Role{Talks, Decides, Acts, Listens, Ends}

// A LineUse is what a node does with its say, prompt or instruction.
type LineUse string

// The uses of a line.
const (
	// LineIgnored is for a node that is silent.
	LineIgnored LineUse = ""
	// LineInstruction is what the node says or does.
	LineInstruction LineUse = "instruction"
	// LineMessage is what the node sends.
	LineMessage LineUse = "message"
	// LineAnnouncement is spoken as the action starts, if speak_during_execution allows.
	LineAnnouncement LineUse = "announcement"
)

// A NodeType describes one value of a node's type field.
type NodeType struct {
	Name string `json:"name"`
	// Aliases are what Retell's editor calls it. They are refused, with a hint.
	Aliases []string `json:"-"`
	Role    Role     `json:"role"`
	Line    LineUse  `json:"line"`
	// LineNotInRetell is convert's warning where Retell would not speak the line.
	LineNotInRetell string `json:"-"`
	// NotInRetell is convert's advice for a type that Retell lacks.
	NotInRetell string `json:"-"`
	// Tool is the type of the tool that it calls, if that is always the same.
	Tool string `json:"-"`
	// Fields are its own, and then [CommonFields].
	Fields Fields `json:"fields,omitempty"`
	// Slots are the single edges that suit it. It may use [CommonSlots] too.
	Slots []Slot `json:"slots,omitempty"`
	Look  Look   `json:"look"`
}

// A Look is how diagrams and the studio show a type of node.
type Look struct {
	Label string `json:"label"`
	// Icon and Hue name one of the studio's icons and colours.
	Icon string `json:"icon"`
	Hue  string `json:"hue"`
	// Caption stands for the type's name in a diagram.
	Caption string `json:"-"`
	// NamesTool has a diagram say which tool the node calls.
	NamesTool bool `json:"-"`
}

// A ToolType describes one value of a tool's type field. A node that acts runs
// a tool at a fixed step, so such nodes share these.
type ToolType struct {
	Name string
	// Fields are those that it has beside every tool's. With MoreFields it may have any.
	Fields     Fields
	MoreFields bool
	// Announces is the default of speak_during_execution, and Mute makes that of
	// speak_after_execution false.
	Announces, Mute bool
	// Ends is how the call ends when the tool succeeds.
	Ends string
	// OnLine: it acts on the phone line. InSession: the interpreter carries it
	// out itself, so it cannot fail.
	OnLine, InSession bool
	// Implied: the loader adds it, and a file cannot.
	Implied bool
	// NotInRetell is convert's advice for a type that Retell lacks.
	NotInRetell string
}

var (
	nodeTypes = map[string]*NodeType{}
	toolTypes = map[string]*ToolType{}
)

// AddNode adds a type. Like [AddTool], it is for the start of package nodes alone.
func AddNode(t NodeType) { nodeTypes[t.Name] = &t }

// AddTool adds a type.
func AddTool(t ToolType) { toolTypes[t.Name] = &t }

// Node returns the type that a node's type field names. For an unknown one it
// returns a stand-in that acts, so that a broken flow can still be read and drawn.
func Node(name string) (t *NodeType, known bool) {
	if t := nodeTypes[cmp.Or(name, DefaultNode)]; t != nil {
		return t, true
	}
	return &NodeType{Name: name, Role: Acts, Line: LineAnnouncement, Slots: []Slot{Else}}, false
}

// Tool returns a type by its name, or else a stand-in that has only the name.
func Tool(name string) (t *ToolType, known bool) {
	if t := toolTypes[name]; t != nil {
		return t, true
	}
	return &ToolType{Name: name}, false
}

// Nodes returns every type of node, by role and then by name.
func Nodes() []*NodeType {
	return slices.SortedFunc(maps.Values(nodeTypes), func(a, b *NodeType) int {
		byRole := cmp.Compare(slices.Index(roles, a.Role), slices.Index(roles, b.Role))
		return cmp.Or(byRole, cmp.Compare(a.Name, b.Name))
	})
}

// Tools returns the types of tool that a file may name, by name.
func Tools() (types []*ToolType) {
	for _, name := range slices.Sorted(maps.Keys(toolTypes)) {
		if !toolTypes[name].Implied {
			types = append(types, toolTypes[name])
		}
	}
	return types
}

func (t *NodeType) String() string { return t.Name }

// OwnFields returns the fields that not every type has.
func (t *NodeType) OwnFields() Fields { return t.Fields[:len(t.Fields)-len(CommonFields)] }

// Keys returns the keys of the type's fields, and of the slots that are its own.
func (t *NodeType) Keys() []string {
	keys := t.Fields.Keys()
	for _, slot := range t.OwnSlots() {
		keys = append(keys, slot.Keys()...)
	}
	return keys
}

// AllFields returns the fields of every type. A key may come more than once.
func AllFields() (fields Fields) {
	for _, t := range Nodes() {
		fields = append(fields, t.Fields...)
	}
	for _, t := range Tools() {
		fields = append(fields, t.Fields...)
	}
	return fields
}
