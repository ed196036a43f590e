package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// ToolCustom is an HTTP request. It is the default type of a tool that has a url.
//
//	tools:
//	  - name: get_order
//	    description: Look an order up.
//	    url: https://shop.example.com/order
//	    headers: {Authorization: "Bearer {{shop_token}}"}
//	    parameters: {properties: {order_id: {type: string}}, required: [order_id]}
//	nodes: [{id: help, prompt: Help with orders., tool_ids: [get_order]}]
const ToolCustom ToolKind = "custom"

func init() {
	defineTool(ToolCustom, catalog.ToolType{Fields: catalog.Fields{
		address,
		{Key: "method", Kind: catalog.Text, Default: "POST", Choices: []string{"GET", "POST", "PUT", "PATCH", "DELETE"}, Help: "The HTTP method."},
		headers, queryParams, parameters,
		{Key: "args_at_root", Kind: catalog.Switch, Default: false, Help: "Send the bare arguments as the body."},
		{Key: "max_retry", Kind: catalog.Number, Default: 0, Max: 5, Help: "Further attempts after a failure."},
		{Key: "parameter_type", Kind: catalog.Any, Help: keptForRetell},
		{Key: "timeout_ms", Kind: catalog.Number, Default: 120_000, Min: 1000, Max: 600_000, Help: "The time limit of one attempt."},
	}})
}
