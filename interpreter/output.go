package interpreter

import (
	"encoding/json"
	"time"

	"github.com/callflow/callflow/nodes"
)

// An Output is the outcome of one step. It belongs to the caller.
type Output struct {
	// Events are what happened, in order. But for the caller's own words, they hold no secret.
	Events []Event
	// Effects are what the host must do, in order.
	Effects []Effect
}

// EventKind says what an event reports.
type EventKind string

// The kinds of event, and the fields of [Event] that each one uses.
const (
	// EventEntered: the call went along Edge to Node.
	EventEntered EventKind = "entered"
	// EventUser: the caller said Text. EventKeypad: the caller pressed it, or *** for a secret.
	EventUser   EventKind = "user"
	EventKeypad EventKind = "keypad"
	// EventAmended: the caller's turn with this ID now reads Text.
	EventAmended EventKind = "amended"
	// EventAgent: the agent says Text.
	EventAgent EventKind = "agent"
	// EventToolCall: tool Name is called with the JSON in Text.
	EventToolCall EventKind = "tool_call"
	// EventToolResult: the call with this ID gave Text. EventToolError: it
	// failed, and Text starts with "Error: ". Each call has exactly one of the two.
	EventToolResult EventKind = "tool_result"
	EventToolError  EventKind = "tool_error"
	// EventSet: variable Name is now Text. EventUnset: it has no value any more.
	EventSet   EventKind = "set"
	EventUnset EventKind = "unset"
	// EventKnowledge: the source in Name gave the passages in Text for the caller's turn.
	EventKnowledge EventKind = "knowledge"
	// EventSilence: nobody spoke for the duration in Text.
	EventSilence EventKind = "silence"
	// EventInterrupted: the caller cut in, having heard Text.
	EventInterrupted EventKind = "interrupted"
	// EventCut: of the agent's line with this ID only Text was heard, which may be nothing.
	EventCut EventKind = "cut"
	// EventRolledBack: all from this ID on is undone, but for the caller's words,
	// and the call is at Node again.
	EventRolledBack EventKind = "rolled_back"
	// EventProblem: something went wrong, as Text says.
	EventProblem EventKind = "problem"
	// EventEnded: the call is over, for the reason in Text.
	EventEnded EventKind = "ended"
)

// An Event is one thing that a session did.
type Event struct {
	Kind EventKind `json:"kind"`
	// ID rises through the call, and ties an event to its effect and to later
	// events about the same thing.
	ID   int    `json:"id,omitempty"`
	Node string `json:"node,omitempty"`
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`
	// Edge is shared with other sessions: do not change it.
	Edge *Edge `json:"edge,omitempty"`
}

// An Edge says how a call came to a node.
type Edge struct {
	// Kind is start, equation, when, prompt, else, next, always, on_error,
	// success, on_silence, on_voicemail, global, back, component or return.
	Kind string `json:"kind"`
	// Key is unique in the flow, unlike the ID from the file, which may be absent.
	Key  string `json:"key"`
	ID   string `json:"id,omitempty"`
	From string `json:"from,omitempty"`
	To   string `json:"to"`
	// Condition is the equation or `when` that held.
	Condition string `json:"condition,omitempty"`
}

// EffectKind says what an effect asks for.
type EffectKind string

// The kinds of effect, and the fields of [Effect] that each one uses.
const (
	// EffectSay: say Text with the Speech settings. FromModel says that it is the
	// reply to the request with this ID, which a streaming host has said already.
	EffectSay EffectKind = "say"
	// EffectAskModel: send Request, and answer with InputModel. Where its purpose
	// speaks, its text may be said as it arrives, with the Speech settings.
	EffectAskModel EffectKind = "ask_model"
	// EffectCancelModel: the request with this ID needs no answer any more.
	EffectCancelModel EffectKind = "cancel_model"
	// EffectCallTool: carry out Call, once, and answer with InputTool. One that
	// acts on the line waits until what came before it has been said. One with
	// Describe set must not run: answer with the tool's schema, or with nothing.
	// If its ID is negative, it repeats one that failed, and nothing waits for it.
	EffectCallTool EffectKind = "call_tool"
	// EffectHangUp: hang up, for the reason in Text, once all has been said.
	EffectHangUp EffectKind = "hang_up"
)

// An Effect is one thing that the host must do.
type Effect struct {
	Kind      EffectKind
	ID        int
	Text      string
	FromModel bool
	// Speech is shared with other sessions: do not change it.
	Speech  *Speech
	Request *nodes.ModelRequest
	Call    *nodes.ToolCall
}

// Speech is how a node's words are to be spoken and listened after: the
// agent's settings, with the node's laid over them. Nil means not set.
type Speech struct {
	InterruptionSensitivity *float64
	Responsiveness          *float64
	VoiceSpeed              *float64
	AllowDTMFInterruption   bool
	TypingSound             bool
	STTMode                 string
	CustomSTT               json.RawMessage
	ReminderAfter           time.Duration
	ReminderCount           int
}
