package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/nodes"
)

const longestDescription = 100

// askPerson lets the person do the model's choosing. Prompt nodes say their stand-in lines.
func (c *Call) askPerson(ctx context.Context, request *nodes.ModelRequest) (nodes.ModelReply, error) {
	offered := slices.DeleteFunc(slices.Clone(request.Functions), func(f nodes.Function) bool { return f.Kind == nodes.FunctionNone })
	picked := 0
	if request.Purpose == nodes.PurposeReply || request.Purpose == nodes.PurposeChoose {
		var err error
		picked, err = c.pick(ctx, offered)
		if err != nil {
			return nodes.ModelReply{}, err
		}
	}
	if picked < 0 || picked >= len(offered) {
		return nomodel.Reply(request), nil
	}
	arguments, err := c.fill(ctx, offered[picked])
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: offered[picked].Name, Arguments: arguments}}, Unchecked: true}, err
}

// pick returns the index of the person's choice, or -1 for none.
func (c *Call) pick(ctx context.Context, offered []nodes.Function) (int, error) {
	if len(offered) == 0 {
		return -1, nil
	}
	for i, function := range offered {
		action := "go to " + function.To
		if function.Tool != "" {
			action = "call " + function.Tool
		}
		fmt.Fprintf(c.Prompts, "    %d) %s%s\n", i+1, golden.Text(action), brief(function.Description))
	}
	for {
		line, err := c.ask(ctx, "    number, or Enter for none> ")
		if err != nil || line == "" || line == "0" || line == "(none)" {
			return -1, err
		}
		if number, _ := strconv.Atoi(line); number >= 1 && number <= len(offered) {
			return number - 1, nil
		}
		if index := slices.IndexFunc(offered, func(f nodes.Function) bool { return line == f.To || line == f.Tool || line == f.Edge }); index >= 0 {
			return index, nil
		}
		fmt.Fprintf(c.Prompts, "    that is not on offer; type 1 to %d\n", len(offered))
	}
}

// fill asks for each of a function's arguments. A blank line leaves one out.
func (c *Call) fill(ctx context.Context, function nodes.Function) (string, error) {
	parameters, _ := document.ParseJSON(function.Parameters)
	arguments := nomodel.Blanks(function)
	for _, property := range cmp.Or(parameters.Get("properties"), document.Object()).Fields {
		line, err := c.ask(ctx, "    "+golden.Text(property.Key)+brief(property.Value.Get("description").String())+"> ")
		if err != nil {
			return "", err
		}
		if value, err := document.ParseJSON([]byte(line)); err == nil && property.Value.Get("type").String() != "string" {
			arguments = arguments.With(property.Key, value)
		} else if line != "" {
			arguments = arguments.With(property.Key, document.Text(line))
		}
	}
	return schema.Convert(parameters, arguments).String(), nil
}

func brief(description string) string {
	letters := []rune(strings.Join(strings.Fields(description), " "))
	if len(letters) == 0 {
		return ""
	}
	if len(letters) > longestDescription {
		letters = append(letters[:longestDescription], '…')
	}
	return " (" + golden.Text(string(letters)) + ")"
}
