package threads

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/callflow/callflow/flow"
)

const defaultPrompt = "You are a helpful assistant."

// assistant returns the flow of a thread without an agent. Whatever the prompt,
// it has the same one node, so a session fits them all.
func assistant(prompt string) (*flow.Flow, error) {
	source, err := json.Marshal(map[string]string{"general_prompt": prompt, "start_speaker": "user"})
	if err != nil {
		return nil, err
	}
	return flow.Parse("systemPrompt.json", source)
}

var defaultAssistant = sync.OnceValues(func() (*flow.Flow, error) { return assistant(defaultPrompt) })

// flowOf returns a stored version of a flow, or for "" the plain assistant.
func (s *service) flowOf(ctx context.Context, version string) (*flow.Flow, error) {
	if version == "" {
		return defaultAssistant()
	}
	return s.Versions.Load(ctx, version)
}
