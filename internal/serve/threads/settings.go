package threads

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/interpreter"
)

const (
	maxClientTools   = 128
	maxWindowSeconds = 30 * 24 * 60 * 60
	maxVariables     = 1000
	maxVariableBytes = 1 << 20
)

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (c generationConfig) with(over generationConfig) generationConfig {
	return generationConfig{
		SystemPrompt: cmp.Or(over.SystemPrompt, c.SystemPrompt), Model: cmp.Or(over.Model, c.Model), Temperature: cmp.Or(over.Temperature, c.Temperature),
		ClientTools: given(over.ClientTools, c.ClientTools), MCPServerIDs: given(over.MCPServerIDs, c.MCPServerIDs),
		RequireApproval: given(over.RequireApproval, c.RequireApproval),
	}
}

// given returns a list that was given, even an empty one, or else the other.
func given[T any](list, otherwise []T) []T {
	if list == nil {
		return otherwise
	}
	return list
}

// checkConfig checks the generation config in a request's field of this name.
func (s *service) checkConfig(caller api.Caller, field string, config generationConfig, agent string) error {
	if config.SystemPrompt != nil {
		if agent != "" {
			return api.Invalid("%s.systemPrompt is for a thread without agentId; a flow has its own prompts", field)
		}
		if _, err := assistant(*config.SystemPrompt); err != nil {
			return api.Invalid("%s.systemPrompt: %v", field, err)
		}
	}
	if t := config.Temperature; t != nil && (*t < 0 || *t > 2) {
		return api.Invalid("%s.temperature must be from 0 to 2", field)
	}
	if slices.Contains(config.RequireApproval, "") {
		return api.Invalid("%s.requireApproval has an empty name", field)
	}
	if len(config.ClientTools) > maxClientTools {
		return api.Invalid("%s.clientTools has %d tools; the limit is %d", field, len(config.ClientTools), maxClientTools)
	}
	for i := range config.ClientTools {
		if err := checkClientTool(&config.ClientTools[i], config.ClientTools[:i]); err != nil {
			return api.Errorf(http.StatusBadRequest, "invalid_client_tool", "%s.clientTools[%d]: %v", field, i, err)
		}
	}
	return s.platform.Check(caller, config.MCPServerIDs)
}

func checkClientTool(tool *clientTool, earlier []clientTool) error {
	switch {
	case !toolName.MatchString(tool.Name):
		return fmt.Errorf("the name %.80q must be 1 to 64 letters, digits, _ or -", tool.Name)
	case slices.ContainsFunc(earlier, func(other clientTool) bool { return other.Name == tool.Name }):
		return fmt.Errorf("the name %q is used twice", tool.Name)
	case tool.ServerID != "" && tool.ServerID != clientServer:
		return fmt.Errorf("the serverId of %s must be %q", tool.Name, clientServer)
	case absent(tool.ParametersJSONSchema):
		tool.ParametersJSONSchema = nil
		return nil
	}
	root, err := document.ParseJSON(tool.ParametersJSONSchema)
	if err == nil && root.Kind == document.Map {
		err = schema.Check(tool.ParametersJSONSchema)
	}
	if err != nil {
		return fmt.Errorf("the parametersJsonSchema of %s is not a valid schema: %w", tool.Name, err)
	}
	if kind := root.Get("type"); root.Kind != document.Map || kind != nil && kind.Text != "object" {
		return fmt.Errorf(`the parametersJsonSchema of %s must be a schema with "type": "object"`, tool.Name)
	}
	return nil
}

func absent(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

func (s threadSettings) with(over threadSettings) threadSettings {
	return threadSettings{
		cmp.Or(over.InterruptPolicy, s.InterruptPolicy),
		cmp.Or(over.ClientToolTimeoutSeconds, s.ClientToolTimeoutSeconds),
		cmp.Or(over.ApprovalTimeoutSeconds, s.ApprovalTimeoutSeconds),
	}
}

func (s threadSettings) check() error {
	window := func(name string, seconds float64) error {
		if seconds != 0 && (seconds < 0.001 || seconds > maxWindowSeconds) {
			return api.Invalid("settings.%s must be from 0.001 to %d", name, maxWindowSeconds)
		}
		return nil
	}
	return cmp.Or(s.InterruptPolicy.check(),
		window("clientToolTimeoutSeconds", s.ClientToolTimeoutSeconds), window("approvalTimeoutSeconds", s.ApprovalTimeoutSeconds))
}

func (p interruptPolicy) check() error {
	if p != "" && !slices.Contains(p.Values(), string(p)) {
		return api.Invalid("interruptPolicy is %.80q; want one of %s", p, strings.Join(p.Values(), ", "))
	}
	return nil
}

// variables are strings, numbers or booleans, each kept as it was spelt.
type variables map[string]json.RawMessage

func (given variables) texts() (map[string]string, error) {
	values := map[string]string{}
	for name, raw := range given {
		value, err := document.ParseJSON(raw)
		if err != nil || !api.IsName(name) || value.Kind == document.Null || value.Kind == document.List || value.Kind == document.Map {
			return nil, api.Invalid("variable %.80q needs a short name, and a string, number or boolean as its value", name)
		}
		values[name] = value.Text
	}
	return values, nil
}

// countVariables bounds what the client has set. What tools store has a limit of its own.
func (e *edit) countVariables(given map[string]string) error {
	if e.Given == nil {
		e.Given = map[string]int{}
	}
	for name, value := range given {
		e.Given[name] = len(value)
	}
	size := 0
	for _, bytes := range e.Given {
		size += bytes
	}
	if len(e.Given) > maxVariables || size > maxVariableBytes {
		return api.Invalid("the thread would have %d variables of %d bytes; the limits are %d and %d", len(e.Given), size, maxVariables, maxVariableBytes)
	}
	return nil
}

// configuration is what create-thread and update-settings both take.
type configuration struct {
	DefaultGenerationConfig generationConfig `json:"defaultGenerationConfig,omitzero"`
	Settings                threadSettings   `json:"settings,omitzero"`
	Variables               variables        `json:"variables,omitempty" jsonschema:"Strings, numbers or booleans."`
}

func (s *service) checkConfiguration(caller api.Caller, c configuration, agent string) (map[string]string, error) {
	values, err := c.Variables.texts()
	return values, cmp.Or(err, c.Settings.check(), s.checkConfig(caller, "defaultGenerationConfig", c.DefaultGenerationConfig, agent))
}

type updateSettingsRequest struct {
	threadRef
	configuration
}

type settingsResponse struct {
	Thread                  thread           `json:"thread"`
	DefaultGenerationConfig generationConfig `json:"defaultGenerationConfig"`
	Settings                threadSettings   `json:"settings"`
}

func (s *service) settingsOf(t *snapshot) settingsResponse {
	defaults := threadSettings{policyQueue, s.ClientToolTimeout.Seconds(), s.ApprovalTimeout.Seconds()}
	return settingsResponse{describe(t.row), t.Defaults, defaults.with(t.Settings)}
}

func (s *service) updateSettings(ctx context.Context, caller api.Caller, r *updateSettingsRequest) (settingsResponse, error) {
	t, err := s.updateOwn(ctx, caller, r.ConversationKey, func(e *edit) error {
		values, err := s.checkConfiguration(caller, r.configuration, e.row.Agent)
		if err := cmp.Or(err, e.checkOpen()); err != nil {
			return err
		}
		e.Defaults = e.Defaults.with(r.DefaultGenerationConfig)
		e.Settings = e.Settings.with(r.Settings)
		e.changed = true
		if len(values) == 0 {
			return nil
		}
		e.step(interpreter.Input{Kind: interpreter.InputVariables, Variables: values})
		return e.countVariables(values)
	})
	if err != nil {
		return settingsResponse{}, err
	}
	return s.settingsOf(t), nil
}
