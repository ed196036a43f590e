package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// ToolCheckAvailability is Retell's search for free times on Cal.com. The host must handle it.
const ToolCheckAvailability ToolKind = "check_availability_cal"

// ToolBookAppointment is Retell's booking on Cal.com. The host must handle it.
const ToolBookAppointment ToolKind = "book_appointment_cal"

func init() {
	calendar := catalog.ToolType{Fields: catalog.Fields{
		{Key: "cal_api_key", Kind: catalog.Any, Help: "A secret, passed to the host."},
		{Key: "event_type_id", Kind: catalog.Any, Help: passedToHost},
		{Key: "timezone", Kind: catalog.Any, Help: passedToHost},
	}}
	defineTool(ToolCheckAvailability, calendar)
	defineTool(ToolBookAppointment, calendar)
}
