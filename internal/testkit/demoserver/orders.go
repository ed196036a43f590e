package demoserver

import (
	"context"
	"fmt"
	"strings"
)

type orderQuery struct {
	OrderID string `json:"order_id" jsonschema:"Order number, such as A1234"`
}

type order struct {
	OrderID string  `json:"order_id"`
	Status  string  `json:"status" jsonschema:"processing, shipped or delivered"`
	Total   float64 `json:"total" jsonschema:"In dollars"`
	ZIP     string  `json:"zip"`
	Carrier string  `json:"carrier,omitempty"`
	ETA     string  `json:"eta,omitempty" jsonschema:"Expected day of delivery, as YYYY-MM-DD"`
}

var orders = []order{
	{OrderID: "A1234", Status: "shipped", Total: 120, ZIP: "94107", Carrier: "UPS", ETA: "2026-01-08"},
	{OrderID: "B2345", Status: "processing", Total: 45.5, ZIP: "10001"},
	{OrderID: "C3456", Status: "delivered", Total: 89.99, ZIP: "60614", Carrier: "FedEx"},
	{OrderID: "D4567", Status: "shipped", Total: 30, ZIP: "05467", Carrier: "USPS", ETA: "2026-01-09"},
}

func (*shop) getOrder(_ context.Context, in orderQuery) (order, error) {
	id := spoken(in.OrderID)
	for _, o := range orders {
		if o.OrderID == id {
			return o, nil
		}
	}
	return order{}, fmt.Errorf("order %s not found", in.OrderID)
}

// spoken undoes what transcription does to an id: "a 12-34" is A1234.
func spoken(id string) string {
	return strings.ToUpper(strings.NewReplacer(" ", "", "-", "").Replace(id))
}
