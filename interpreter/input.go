package interpreter

import (
	"encoding/json"
	"time"

	"github.com/callflow/callflow/nodes"
)

// InputKind says what has happened outside the session.
type InputKind string

// The kinds of input, and the fields of [Input] that each one uses.
const (
	// InputStart begins the call. It comes first, and once.
	InputStart InputKind = "start"
	// InputUser is a turn of the caller, in Text. While the last turn is still
	// unanswered, the words join it; with Replace they take its place.
	InputUser InputKind = "user"
	// InputKeypad is key presses, in Text. They make a turn when the node's collect or
	// the flow's user_dtmf_options say so, or at once with Complete.
	InputKeypad InputKind = "keypad"
	// InputSilence says that the agent's lines have played out, and that nobody has spoken for a further Duration.
	InputSilence InputKind = "silence"
	// InputSpeaking says that the caller has begun to speak, cutting nothing
	// off. The session holds still until the turn, or a silence, arrives.
	InputSpeaking InputKind = "speaking"
	// InputInterrupted says that the agent was cut off. Text is all that the
	// caller heard of it since the last turn, silence or interruption, as the
	// host's transcript has it. A host that knows better gives the ID of the line
	// that was playing, and the Offset that it had reached. The session takes back
	// the rest, and holds still as for InputSpeaking.
	InputInterrupted InputKind = "interrupted"
	// InputVoicemail says that a machine has answered. The node's on_voicemail is taken,
	// or else the agent's voicemail_option ends the call. A flow with neither goes on.
	InputVoicemail InputKind = "voicemail"
	// InputModel answers the EffectAskModel with this ID: Reply, and Failure if
	// the request failed, with any text that was spoken before it did.
	InputModel InputKind = "model"
	// InputTool answers the EffectCallTool with this ID: Result.
	InputTool InputKind = "tool"
	// InputVariables sets Variables, above all other values.
	InputVariables InputKind = "variables"
	// InputOffer replaces the Tools that every talking node offers beside its own.
	InputOffer InputKind = "offer"
	// InputHangUp says that the line is gone. Text may give another reason than user_hangup.
	InputHangUp InputKind = "hang_up"
)

// An Input is one thing that has happened.
type Input struct {
	Kind InputKind `json:"kind"`
	// At is the time. The session reads no clock; zero means that none has passed.
	At        time.Time         `json:"at,omitzero"`
	Text      string            `json:"text,omitempty"`
	Replace   bool              `json:"replace,omitempty"`
	Complete  bool              `json:"complete,omitempty"`
	Duration  time.Duration     `json:"duration,omitempty"`
	ID        int               `json:"id,omitempty"`
	Reply     nodes.ModelReply  `json:"reply,omitzero"`
	Failure   string            `json:"failure,omitempty"`
	Result    nodes.ToolResult  `json:"result,omitzero"`
	Variables map[string]string `json:"variables,omitempty"`
	Tools     []OfferedTool     `json:"tools,omitempty"`
	// Offset counts the bytes of the line's text that were heard. A line that the
	// model is still writing needs them in Text too, which a [Call] sees to.
	Offset int `json:"offset,omitempty"`
	// Unstarted goes with an interruption, a turn or keys. It has the IDs of tool
	// calls that the host has not begun, such as a transfer that waits for its
	// line. Those that came after all that was heard are taken back, each with an
	// EventToolError. The others stand, and need their answer.
	Unstarted []int `json:"unstarted,omitempty"`
}

// An OfferedTool is a tool that the host adds to a call. Its text is never read
// as a template.
type OfferedTool struct {
	// Kind is the kind of its calls: nodes.ToolHost or nodes.ToolClient.
	Kind        nodes.ToolKind  `json:"kind"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}
