package convert

import (
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
)

var (
	longSlots = catalog.LongSlots()
	// exitKeys are all the keys of a node that hold edges, in the order that they are written.
	exitKeys = func() []string {
		keys := []string{"edges"}
		for _, kind := range catalog.SlotKinds {
			keys = append(keys, catalog.SlotKeys()[kind]...)
		}
		return keys
	}()
)

// labelOf returns the fixed prompt that Retell gives a single edge.
func labelOf(slot catalog.Slot) *document.Node {
	return document.Texts("type", "prompt", "prompt", slot.Prompt)
}

// hasSlot reports whether Retell has this slot on a type of node.
func hasSlot(of *catalog.NodeType, slot catalog.Slot) bool {
	own, has := of.RetellSlot(slot.Kind)
	return has && own.Long == slot.Long
}

func needsSlot(of *catalog.NodeType, slot catalog.Slot) bool {
	own, _ := of.RetellSlot(slot.Kind)
	return hasSlot(of, slot) && own.Retell == catalog.Mandatory
}

// leavesByOutcome reports whether Retell's node has only the edges for how its action went.
func leavesByOutcome(of *catalog.NodeType) bool {
	_, onFailure := of.RetellSlot(catalog.EdgeError)
	return onFailure && !hasSlot(of, catalog.Else)
}

func wiredAt(node *document.Node, slot catalog.Slot) bool {
	edge := node.Get(slot.Long)
	return isText(edge) || edge.HasAny("to", "destination_node_id")
}

// slotsFor returns Retell's slots that a short key becomes on a node.
func slotsFor(node *document.Node, short catalog.Slot) (slots []catalog.Slot) {
	of := typeOf(node)
	for _, slot := range longSlots {
		own := hasSlot(of, slot) && slot.Kind == short.Kind
		borrowed := short.Kind == catalog.EdgeNext && takesNext(node, slot) || standsFor(node, short, slot)
		if own || borrowed && !wiredAt(node, slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// takesNext reports whether next fills a slot of a node that has one for success.
// The call goes on whether or not the action worked, unless on_error says otherwise.
func takesNext(node *document.Node, slot catalog.Slot) bool {
	of := typeOf(node)
	if _, onSuccess := of.RetellSlot(catalog.EdgeSuccess); !onSuccess || !hasSlot(of, slot) {
		return false
	}
	return slot.Kind == catalog.EdgeSuccess || slot.Kind == catalog.EdgeError && !node.HasAny(catalog.OnError.Short)
}

// cameFromNext undoes takesNext: it reports whether such a slot can be written as next again.
func cameFromNext(node *document.Node, slot catalog.Slot) bool {
	of := typeOf(node)
	if _, onSuccess := of.RetellSlot(catalog.EdgeSuccess); !onSuccess || !hasSlot(of, slot) {
		return false
	}
	if slot.Kind == catalog.EdgeSuccess {
		failure, _ := of.RetellSlot(catalog.EdgeError)
		return wiredAt(node, failure)
	}
	return node.Get(catalog.Next.Short).String() == node.Get(slot.Long).Get("destination_node_id").String()
}

// standsFor reports whether a slot does all that next or else would on this node,
// although it is not that key's own slot: where it is the node's only way on.
func standsFor(node *document.Node, short, slot catalog.Slot) bool {
	of := typeOf(node)
	if short.Kind != catalog.EdgeNext && short.Kind != catalog.EdgeElse || !hasSlot(of, slot) {
		return false
	}
	others := node.Without(short.Short, slot.Long).Only(exitKeys...).Filter(func(field document.Field) bool {
		value := field.Value
		return isText(value) && value.Kind != document.Null || len(value.Items) > 0 || value.HasAny("to", "destination_node_id")
	})
	if len(others.Fields) > 0 || len(items(node.Get("global_node_setting"), "go_back_conditions")) > 0 {
		return false
	}
	if tool, _ := catalog.Tool(of.Tool); tool.Ends != "" {
		return slot.Kind == catalog.EdgeError // after a success the call is over
	}
	waits := of.Role == catalog.Talks || of.Role == catalog.Listens
	return slot.Kind == catalog.EdgeElse && !waits
}
