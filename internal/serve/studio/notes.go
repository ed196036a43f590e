package studio

import (
	"cmp"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
)

// A note is a line on a node's card. Its kind picks the icon.
type note struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// notesOf says what a node stores, what it waits for and where it sends the call.
// It reads the source, so that a flow which does not compile shows them too.
func notesOf(node *document.Node) (notes []note) {
	add := func(kind, text string) {
		if text != "" {
			notes = append(notes, note{kind, text})
		}
	}
	add("sets", assignmentsOf(node))
	add("keys", entryOf(node.Get("collect")))
	if node.Get("wait_until_heard").String() == "true" {
		add("heard", "Waits until heard")
	}
	add("transfer", cmp.Or(destinationOf(node.Get("transfer_destination")), firstText(node, "number")))
	add("swap", firstText(node, "agent_id"))
	return notes
}

func assignmentsOf(node *document.Node) string {
	var assignments []string
	for _, table := range node.Only("set", "compute").Fields {
		for _, field := range table.Value.Fields {
			if field.Value.Kind == document.Null {
				assignments = append(assignments, "unset "+field.Key)
			} else {
				assignments = append(assignments, field.Key+" = "+cmp.Or(field.Value.String(), `""`))
			}
		}
	}
	return strings.Join(assignments, "; ")
}

func entryOf(collect *document.Node) string {
	into := firstText(collect, "into")
	if into == "" {
		return ""
	}
	keys := "Keys"
	if digits := firstText(collect, "digits"); digits == "1" {
		keys = "1 key"
	} else if digits != "" {
		keys = digits + " keys"
	}
	if collect.Get("secret").String() == "true" {
		into += ", secret"
	}
	return keys + " into " + into
}

func destinationOf(destination *document.Node) string {
	switch number := firstText(destination, "number"); {
	case destination == nil:
		return ""
	case destination.Kind != document.Map:
		return destination.Text
	case firstText(destination, "type") == "inferred" || number == "" && destination.HasAny("prompt"):
		return "The model picks: " + firstText(destination, "prompt")
	case firstText(destination, "extension") != "":
		return number + " ext. " + firstText(destination, "extension")
	default:
		return cmp.Or(number, "No number")
	}
}
