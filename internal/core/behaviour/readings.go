package behaviour

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/nodes"
)

// readingsOf returns what response paths read, in the order to try. The first is
// the result as it was sent. The others undo what MCP frameworks do to a
// function's value: they wrap one that is no object in {"result": …}, and send a
// list as a block for each item, so that a list of one looks like its item.
func readingsOf(result nodes.ToolResult, fromMCP bool) []*document.Node {
	sent, err := document.ParseJSON(result.Structured)
	blocks := result.Blocks
	if err == nil && sent.Kind != document.Null {
		blocks = nil
	} else {
		sent = fromText(result.Text)
	}
	readings := []*document.Node{sent}
	if !fromMCP {
		return readings
	}
	if len(blocks) > 0 {
		return append(readings, fromBlocks(blocks)...)
	}
	value := sent
	if wrapped := sent.Field("result"); wrapped != nil && len(sent.Fields) == 1 {
		value = wrapped.Value
		if value.Kind == document.String {
			value = fromText(value.Text)
			readings = append(readings, sent.With("result", orNull(value)))
		}
	}
	switch echoed := echoedBlocks(value); {
	case value == nil:
		return readings
	case len(echoed) > 0:
		return slices.Concat(readings, fromBlocks(echoed), []*document.Node{value})
	case value.Kind == document.List:
		return append(readings, value)
	default:
		return append(readings, value, document.ListOf(value))
	}
}

// fromText reads JSON. Other text matches only $.
func fromText(text string) *document.Node {
	if parsed, err := document.ParseJSON([]byte(strings.TrimPrefix(text, "\uFEFF"))); err == nil {
		return parsed
	}
	if text == "" {
		return nil
	}
	return document.Text(strings.ToValidUTF8(text, "\uFFFD"))
}

func orNull(value *document.Node) *document.Node {
	if value == nil {
		return document.Scalar("null")
	}
	return value
}

// fromBlocks returns the list of the blocks, and then each alone.
func fromBlocks(blocks []string) []*document.Node {
	list := document.ListOf()
	for _, block := range blocks {
		list.Items = append(list.Items, orNull(fromText(block)))
	}
	if len(blocks) == 1 && list.Items[0].Kind == document.List {
		return list.Items
	}
	// A path's matches are ordered by their places, which must be in one text.
	whole, _ := document.ParseJSON(list.JSON())
	return append([]*document.Node{whole}, list.Items...)
}

// echoedBlocks returns the texts of a value that is content blocks itself, as
// version 1 of the Python SDK repeats them in structuredContent.
func echoedBlocks(value *document.Node) (texts []string) {
	blocks := []*document.Node{value}
	if value != nil && value.Kind == document.List {
		blocks = value.Items
	}
	for _, block := range blocks {
		kind := block.Get("type").String()
		if kind == "resource" {
			block = block.Get("resource")
		}
		if text := block.Get("text"); text != nil && (kind == "text" || kind == "resource") {
			texts = append(texts, text.Text)
		}
	}
	return texts
}
