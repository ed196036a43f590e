package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

func ExampleFunc() {
	box, err := tools.New(tools.Options{
		Funcs: map[string]tools.Func{
			"get_order": func(ctx context.Context, call *nodes.ToolCall) (string, error) {
				var args struct{ ID string }
				if err := json.Unmarshal(call.Arguments, &args); err != nil {
					return "", err
				}
				order, err := json.Marshal(map[string]string{"id": args.ID, "status": "shipped"})
				return string(order), err
			},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer box.Close()

	conversation := box.Open(nil)
	defer conversation.Close()
	result := conversation.Call(context.Background(), &nodes.ToolCall{
		Kind: nodes.ToolCustom, Name: "get_order", Arguments: json.RawMessage(`{"id":"A1234"}`),
	})
	fmt.Println(result.Text)
	// Output: {"id":"A1234","status":"shipped"}
}

func Example_code() {
	box, err := tools.New(tools.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer box.Close()

	conversation := box.Open(nil)
	defer conversation.Close()
	result := conversation.Call(context.Background(), &nodes.ToolCall{
		Kind: nodes.ToolCode, Name: "total",
		Script: &nodes.Script{
			Code: `const total = Number(dv.price) * Number(dv.quantity);
return { total: total.toFixed(2), free_shipping: total > 50 };`,
			Variables: map[string]string{"price": "19.90", "quantity": "3"},
		},
	})
	fmt.Println(result.Text)
	// Output: {"total":"59.70","free_shipping":true}
}
