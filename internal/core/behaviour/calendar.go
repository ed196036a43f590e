package behaviour

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() {
	toolBehaviours[nodes.ToolCheckAvailability] = toolBehaviour{load: loadCheckAvailability}
	toolBehaviours[nodes.ToolBookAppointment] = toolBehaviour{load: loadBookAppointment}
}

func loadCheckAvailability(l *loader.Loader, tool *graph.Tool) {
	loadHosted(l, tool)
	tool.Parameters = askedArguments(
		"start_time", "The start of the period to search, in ISO 8601.",
		"end_time", "The end of that period, in ISO 8601.")
}

func loadBookAppointment(l *loader.Loader, tool *graph.Tool) {
	loadHosted(l, tool)
	tool.Parameters = askedArguments(
		"start_time", "The start of the appointment, in ISO 8601.",
		"name", "The attendee's name.",
		"email", "The attendee's e-mail address.")
}
