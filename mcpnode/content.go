package mcpnode

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/callflow/callflow/nodes"
)

// A callReply is the result of tools/call.
type callReply struct {
	ResultType string            `json:"resultType"`
	Content    []json.RawMessage `json:"content"`
	Structured json.RawMessage   `json:"structuredContent"`
	IsError    bool              `json:"isError"`
}

func (r *callReply) result() nodes.ToolResult {
	var texts, readable []string
	for _, raw := range r.Content {
		kind, text := readBlock(raw)
		if kind == "text" {
			texts = append(texts, text)
		}
		if kind != "" {
			readable = append(readable, text)
		}
	}
	result := nodes.ToolResult{Structured: notNull(r.Structured), IsError: r.IsError}
	if len(texts) == 0 && result.Structured == nil {
		texts = readable
	}
	result.Text = strings.Join(texts, "\n")
	if len(readable) > 1 && result.Structured == nil && !r.IsError {
		result.Blocks = readable
	}
	return result
}

// readBlock returns no kind for a block without text, such as an image. A link's
// text is its JSON.
func readBlock(raw json.RawMessage) (kind, text string) {
	var block struct {
		Type, Text string
		Resource   struct {
			Text           *string
			Blob, MIMEType string
		}
	}
	if json.Unmarshal(raw, &block) != nil {
		return "", ""
	}
	switch resource := block.Resource; {
	case block.Type == "text":
		return block.Type, block.Text
	case block.Type == "resource_link":
		return block.Type, string(raw)
	case block.Type == "resource" && resource.Text != nil:
		return block.Type, *resource.Text
	case block.Type == "resource" && (strings.HasPrefix(resource.MIMEType, "text/") || strings.Contains(resource.MIMEType, "json")):
		if data, err := base64.StdEncoding.DecodeString(resource.Blob); err == nil && utf8.Valid(data) {
			return block.Type, string(data)
		}
	}
	return "", ""
}
