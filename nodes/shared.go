package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// Fields and slots that several types have.

const (
	keptForRetell = "Kept for Retell; it has no effect on a call."
	passedToHost  = "Passed to the host."
)

var (
	waitForResult = catalog.Field{
		Key: "wait_for_result", Kind: catalog.Switch, Label: "Wait for the result", Default: true, RetellNeeds: []byte("true"),
		Help: "Wait for the result before trying the edges. Otherwise it sets its variables when it comes.",
	}
	responseVariables = catalog.Field{
		Key: "response_variables", Kind: catalog.Paths, Label: "Response variables",
		Help: "Variables to set from the result: each name, and a path such as items[0].id.",
	}
	statusVariable = catalog.Field{
		Key: "execution_status_variable", Kind: catalog.Text,
		Help: "A variable to set to success or failure.",
	}
	parameters = catalog.Field{
		Key: "parameters", Kind: catalog.Schema, Label: "Parameters",
		Help: "A JSON Schema of the arguments. A property with const is fixed, and the model never sees it.",
	}
	nodeParameters = catalog.Field{
		Key: "parameters", Kind: catalog.Schema, Label: "Parameters",
		Help:        "A JSON Schema of the arguments, in place of the function's or the server's.",
		NotInRetell: "give them on the function, or let the MCP server list them",
	}
	arguments = catalog.Field{
		Key: "arguments", Kind: catalog.Object, Label: "Arguments",
		Help:        "Fixed arguments, with templates. Without them, the model fills them in.",
		NotInRetell: "its model fills them, but for the const values in a custom function's parameters",
	}
	address     = catalog.Field{Key: "url", Kind: catalog.Text, Help: "The address. Variables in it are escaped."}
	headers     = catalog.Field{Key: "headers", Kind: catalog.TextMap, Help: "Headers, with templates."}
	queryParams = catalog.Field{Key: "query_params", Kind: catalog.TextMap, Help: "Query parameters, with templates."}
)

var (
	// actionSlots suit a node whose tool may fail. Retell has only else on those.
	actionSlots = []catalog.Slot{catalog.Else, catalog.Next.In(catalog.Absent), catalog.OnError}

	// handOverFailed is the only way on from a node that ends the call if it succeeds.
	handOverFailed = catalog.Slot{
		Kind: catalog.EdgeError, Short: "on_error", Long: "edge", Prompt: "Transfer failed",
		Label: "On error", When: "it fails", Retell: catalog.Mandatory,
	}
)
