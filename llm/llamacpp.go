package llm

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// checkTemplate fails if the server is llama.cpp, and its chat template leaves
// tools out of the prompt. llama.cpp answers such a request without a word of
// warning, and the flow would never take a prompt edge.
func (c *Client) checkTemplate(ctx context.Context, sent *completion, answer http.Header) error {
	if len(sent.Tools) == 0 || answer.Get("Server") != "llama.cpp" {
		return nil
	}
	if _, checked := c.showsTools.Load(sent.Model); checked {
		return nil
	}
	const probe = "callflow_probe"
	prompt := c.renderPrompt(ctx, &completion{
		Model:    sent.Model,
		Messages: []message{{Role: "user", Content: new("Hello.")}},
		Tools:    []tool{{Type: "function", Function: function{Name: probe, Description: "A test.", Parameters: json.RawMessage(noParameters)}}},
	})
	if prompt != "" && !strings.Contains(prompt, probe) {
		return &failure{reason: "llama.cpp does not show this model the functions, because its chat template ignores tools; " +
			"give llama-server one that does not with --chat-template-file, or use another model"}
	}
	if ctx.Err() == nil {
		c.showsTools.Store(sent.Model, true)
	}
	return nil
}

// renderPrompt returns the text that llama.cpp would give the model, or "" if it does not tell.
func (c *Client) renderPrompt(ctx context.Context, sample *completion) string {
	body, err := sample.encode()
	if err != nil {
		return ""
	}
	response, err := c.post(ctx, strings.TrimSuffix(c.options.BaseURL, "/v1")+"/apply-template", body)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	rendered, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	return gjson.GetBytes(rendered, "prompt").Str
}
