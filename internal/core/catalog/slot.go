package catalog

import "slices"

// The kinds of edge that can stand in a slot, as transcripts spell them.
const (
	EdgeElse      = "else"
	EdgeNext      = "next"
	EdgeAlways    = "always"
	EdgeSuccess   = "success"
	EdgeError     = "on_error"
	EdgeSilence   = "on_silence"
	EdgeVoicemail = "on_voicemail"
)

// SlotKinds has them in the order that files list them.
var SlotKinds = []string{EdgeElse, EdgeNext, EdgeAlways, EdgeSuccess, EdgeError, EdgeSilence, EdgeVoicemail}

// A Presence says whether Retell has a slot on a type of node.
type Presence uint8

// The presences.
const (
	Optional  Presence = iota
	Mandatory          // wired or not
	Absent
)

// A Slot is an edge that has a key of its own on the node, and no condition.
type Slot struct {
	// Kind says when it is taken.
	Kind string `json:"kind"`
	// Short is its key in the short form, and Long in Retell's. Either may be empty.
	Short string `json:"short,omitempty"`
	Long  string `json:"long,omitempty"`
	// Prompt is the fixed label that Retell's form carries.
	Prompt string `json:"prompt,omitempty"`
	// Label names it in the studio, and When says in a few words when it is taken.
	Label  string   `json:"label"`
	When   string   `json:"when"`
	Retell Presence `json:"-"`
	// NotInRetell is convert's advice where Retell has no such edge.
	NotInRetell string `json:"-"`
}

// The slots that every node may use.
var (
	Else = Slot{
		Kind: EdgeElse, Short: "else", Long: "else_edge", Prompt: "Else",
		Label: "Else", When: "no edge matches", NotInRetell: "use on_error for a failure",
	}
	Next = Slot{
		Kind: EdgeNext, Short: "next", Long: "skip_response_edge", Prompt: "Skip response",
		Label: "Next", When: "at once", NotInRetell: "remove the other edges, or make this one else",
	}
	Always = Slot{
		Kind: EdgeAlways, Short: "always", Long: "always_edge", Prompt: "Always",
		Label: "Always", When: "after any answer", NotInRetell: "lead to a conversation node that has it",
	}
	OnError = Slot{
		Kind: EdgeError, Short: "on_error", Retell: Absent,
		Label: "On error", When: "the tool fails", NotInRetell: "test for a response variable that only a success sets",
	}

	CommonSlots = []Slot{Else, Next, Always, OnError}
)

// In returns the slot with another presence in Retell.
func (s Slot) In(retell Presence) Slot {
	s.Retell = retell
	return s
}

// Keys returns the keys that the slot may stand under.
func (s Slot) Keys() []string {
	return slices.DeleteFunc([]string{s.Short, s.Long}, func(key string) bool { return key == "" })
}

// OwnSlots returns the type's slots that are not common ones.
func (t *NodeType) OwnSlots() (own []Slot) {
	for _, slot := range t.Slots {
		sameKeys := func(common Slot) bool { return common.Short == slot.Short && common.Long == slot.Long }
		if !slices.ContainsFunc(CommonSlots, sameKeys) {
			own = append(own, slot)
		}
	}
	return own
}

// RetellSlot returns the slot that Retell has on this type for a kind of edge.
func (t *NodeType) RetellSlot(kind string) (slot Slot, has bool) {
	for _, slot := range t.Slots {
		if slot.Kind == kind && slot.Retell != Absent {
			return slot, true
		}
	}
	return Slot{}, false
}

func allSlots() []Slot {
	slots := slices.Clone(CommonSlots)
	for _, t := range Nodes() {
		slots = append(slots, t.OwnSlots()...)
	}
	return slots
}

// LongSlots returns one slot for each key that Retell's form has on any type of node.
func LongSlots() (slots []Slot) {
	for _, slot := range allSlots() {
		listed := slices.ContainsFunc(slots, func(other Slot) bool { return other.Long == slot.Long })
		if slot.Long != "" && !listed {
			slots = append(slots, slot)
		}
	}
	return slots
}

// SlotKeys returns, for each kind of edge, every key that it has on any type of node.
func SlotKeys() map[string][]string {
	keys := map[string][]string{}
	for _, slot := range allSlots() {
		for _, key := range slot.Keys() {
			if !slices.Contains(keys[slot.Kind], key) {
				keys[slot.Kind] = append(keys[slot.Kind], key)
			}
		}
	}
	return keys
}
