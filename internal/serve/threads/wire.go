package threads

import (
	"encoding/json"
	"time"

	"github.com/callflow/callflow/internal/serve/api"
)

// The types in this file are sent to clients, and stored too: only add to them.

type agentStatus string

const (
	statusIdle             agentStatus = "AGENT_STATUS_IDLE"
	statusQueued           agentStatus = "AGENT_STATUS_QUEUED"
	statusRunning          agentStatus = "AGENT_STATUS_RUNNING"
	statusAwaitingClient   agentStatus = "AGENT_STATUS_AWAITING_CLIENT_TOOLS"
	statusAwaitingApproval agentStatus = "AGENT_STATUS_AWAITING_APPROVAL"
	statusCompleted        agentStatus = "AGENT_STATUS_COMPLETED"
	statusFailed           agentStatus = "AGENT_STATUS_FAILED"
	statusCancelled        agentStatus = "AGENT_STATUS_CANCELLED"
)

func (agentStatus) Values() []string {
	return texts(statusIdle, statusQueued, statusRunning, statusAwaitingClient, statusAwaitingApproval, statusCompleted, statusFailed, statusCancelled)
}

// working reports whether the run will move on without its client.
func (s agentStatus) working() bool { return s == statusQueued || s == statusRunning }
func (s agentStatus) paused() bool  { return s == statusAwaitingClient || s == statusAwaitingApproval }

// An interruptPolicy says what becomes of a message that arrives during a run.
type interruptPolicy string

const (
	policyQueue  interruptPolicy = "INTERRUPT_POLICY_QUEUE"
	policyCancel interruptPolicy = "INTERRUPT_POLICY_CANCEL"
	policyReject interruptPolicy = "INTERRUPT_POLICY_REJECT"
	policyIgnore interruptPolicy = "INTERRUPT_POLICY_IGNORE"
)

func (interruptPolicy) Values() []string {
	return texts(policyQueue, policyCancel, policyReject, policyIgnore)
}

type eventType string

const (
	eventRunQueued         eventType = "llm.run_queued"
	eventRunStarted        eventType = "llm.run_started"
	eventRunPaused         eventType = "llm.run_paused"
	eventRunResumed        eventType = "llm.run_resumed"
	eventRunCompleted      eventType = "llm.run_completed"
	eventRunFailed         eventType = "llm.run_failed"
	eventRunCancelled      eventType = "llm.run_cancelled"
	eventMessage           eventType = "llm.message_created"
	eventCallStarted       eventType = "llm.tool_call_started"
	eventCallCompleted     eventType = "llm.tool_call_completed"
	eventApprovalRequested eventType = "llm.approval_requested"
	eventToolsDiscovered   eventType = "llm.tools_discovered"
	eventNodeEntered       eventType = "llm.node_entered"
	eventProblem           eventType = "llm.problem"
	eventEnded             eventType = "llm.conversation_ended"
)

func (eventType) Values() []string {
	return texts(eventRunQueued, eventRunStarted, eventRunPaused, eventRunResumed, eventRunCompleted, eventRunFailed, eventRunCancelled,
		eventMessage, eventCallStarted, eventCallCompleted, eventApprovalRequested, eventToolsDiscovered, eventNodeEntered, eventProblem, eventEnded)
}

func texts[T ~string](values ...T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

const (
	roleUser      = "ROLE_USER"
	roleAssistant = "ROLE_ASSISTANT"
	roleTool      = "ROLE_TOOL"
	partText      = "CONTENT_PART_TYPE_TEXT"
	clientServer  = "client"
)

type contentPart struct {
	Type    string `json:"type,omitempty" jsonschema:"CONTENT_PART_TYPE_TEXT"`
	Content string `json:"content"`
}

type userMessage struct {
	Role    string        `json:"role,omitempty" jsonschema:"ROLE_USER"`
	Content []contentPart `json:"content"`
}

type message struct {
	Role         string        `json:"role" jsonschema:"ROLE_USER, ROLE_ASSISTANT or ROLE_TOOL"`
	Content      []contentPart `json:"content"`
	FinishReason string        `json:"finishReason,omitempty"`
	ToolCall     *toolCall     `json:"toolCall,omitempty" jsonschema:"The call that a ROLE_TOOL message is the result of."`
	IsError      bool          `json:"isError,omitempty"`
}

func newMessage(role, text string) *message {
	return &message{Role: role, Content: []contentPart{{partText, text}}}
}

// A loggedMessage is a message with its place in the thread.
type loggedMessage struct {
	Sequence  int64     `json:"sequence"`
	RunID     string    `json:"runId,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	message
}

type toolCall struct {
	ID                   string          `json:"id"`
	Name                 string          `json:"name"`
	ServerID             string          `json:"serverId,omitempty" jsonschema:"The MCP server, if the tool is on one."`
	ArgumentsJSON        json.RawMessage `json:"argumentsJson"`
	IsClientTool         bool            `json:"isClientTool"`
	ClientToolDeadlineAt time.Time       `json:"clientToolDeadlineAt,omitzero"`
	ApprovalDeadlineAt   time.Time       `json:"approvalDeadlineAt,omitzero"`
}

type discoveredTool struct {
	ServerID      string `json:"serverId"`
	Name          string `json:"name" jsonschema:"The name in this thread's calls."`
	RemoteName    string `json:"remoteName" jsonschema:"The name on the server."`
	NeedsApproval bool   `json:"needsApproval,omitempty"`
}

type event struct {
	Sequence         int64            `json:"sequence"`
	Type             eventType        `json:"type"`
	CreatedAt        time.Time        `json:"createdAt"`
	RunID            string           `json:"runId,omitempty"`
	Status           agentStatus      `json:"status,omitempty"`
	Message          *message         `json:"message,omitempty"`
	ToolCall         *toolCall        `json:"toolCall,omitempty"`
	ClientToolCursor int              `json:"clientToolCursor,omitempty"`
	Tools            []discoveredTool `json:"tools,omitempty"`
	Node             string           `json:"node,omitempty"`
	EndedReason      string           `json:"endedReason,omitempty"`
	Error            *api.Error       `json:"error,omitempty"`
}

type clientTool struct {
	Name                 string          `json:"name"`
	ServerID             string          `json:"serverId,omitempty" jsonschema:"client"`
	Description          string          `json:"description,omitempty"`
	ParametersJSONSchema json.RawMessage `json:"parametersJsonSchema,omitempty"`
}

// A generationConfig is laid over another one field by field: nil keeps what is below.
type generationConfig struct {
	SystemPrompt    *string      `json:"systemPrompt,omitzero" jsonschema:"For a thread without a flow. It may use {{variables}}."`
	Model           *string      `json:"model,omitzero"`
	Temperature     *float64     `json:"temperature,omitzero"`
	ClientTools     []clientTool `json:"clientTools,omitzero"`
	MCPServerIDs    []string     `json:"mcpServerIds,omitzero" jsonschema:"Servers whose tools are discovered on every turn."`
	RequireApproval []string     `json:"requireApproval,omitzero" jsonschema:"Names of tools that need approval even if their server's policy allows them, or * for all that the platform runs."`
}

type threadSettings struct {
	InterruptPolicy          interruptPolicy `json:"interruptPolicy,omitempty"`
	ClientToolTimeoutSeconds float64         `json:"clientToolTimeoutSeconds,omitempty"`
	ApprovalTimeoutSeconds   float64         `json:"approvalTimeoutSeconds,omitempty"`
}

type thread struct {
	ThreadID    string      `json:"threadId"`
	AgentID     string      `json:"agentId,omitempty"`
	FlowVersion string      `json:"flowVersion,omitempty"`
	Status      agentStatus `json:"status" jsonschema:"Of the latest run to start."`
	CreatedAt   time.Time   `json:"createdAt"`
	UpdatedAt   time.Time   `json:"updatedAt"`
}

// A runState is where one run stands.
type runState struct {
	RunID              string      `json:"runId,omitempty"`
	Status             agentStatus `json:"status"`
	ClientToolCursor   int         `json:"clientToolCursor,omitempty"`
	PendingClientTools []toolCall  `json:"pendingClientTools,omitempty"`
	PendingApprovals   []toolCall  `json:"pendingApprovals,omitempty"`
	Error              *api.Error  `json:"error,omitempty" jsonschema:"Why the run failed."`
	EndedReason        string      `json:"endedReason,omitempty" jsonschema:"Why the flow has ended. The thread takes no more messages."`
}

type runResponse struct {
	runState
	Messages []message `json:"messages,omitempty" jsonschema:"What the assistant has said in this run since it last paused."`
	Ignored  bool      `json:"ignored,omitempty" jsonschema:"The message was dropped, and the run is the one that was under way."`
}

type threadRef struct {
	ConversationKey string `json:"conversationKey"`
}

type waiting struct {
	WaitSeconds *float64 `json:"waitSeconds,omitempty" jsonschema:"The longest wait, for the routes that wait. The default is 30, and the limit 300."`
}
