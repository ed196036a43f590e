package nodes

import (
	"context"
	"encoding/json"
)

// A Model answers the requests of any number of conversations at once.
type Model interface {
	// Complete passes each piece of the reply's text to onText, if that is not
	// nil, as it arrives and before Complete returns. Along with an error it
	// returns the text that it had already passed on.
	Complete(ctx context.Context, request *ModelRequest, onText func(string)) (ModelReply, error)
}

// Purpose says why the model is asked.
type Purpose string

// The purposes of a model request.
const (
	PurposeReply     Purpose = "reply"     // speak, or call one of the functions
	PurposeChoose    Purpose = "choose"    // call one of the functions, "none" among them
	PurposeExtract   Purpose = "extract"   // give values for variables
	PurposeArguments Purpose = "arguments" // give a tool's arguments
	PurposeAnnounce  Purpose = "announce"  // say the line that goes with an action
	PurposeRemind    Purpose = "remind"    // prompt a silent caller
	PurposeAnalyze   Purpose = "analyze"   // report on a call that is over
)

// Speaks reports whether the text of the reply is for the caller. Where it is
// not, the model must call a function.
func (p Purpose) Speaks() bool {
	return p == PurposeReply || p == PurposeAnnounce || p == PurposeRemind
}

// A ModelRequest is one chat completion. It holds no secret.
type ModelRequest struct {
	Purpose Purpose `json:"purpose"`
	Node    string  `json:"node"`
	// Model is the name that the node or else the flow asks for, if any.
	Model string `json:"model,omitempty"`
	// Pinned says that Model was chosen for this conversation, and so comes
	// before the host's default.
	Pinned      bool     `json:"pinned,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	// Patient says that nobody is on the line, so a rate limit may be waited out.
	Patient bool `json:"patient,omitempty"`
	// Speculative says that the request was started on a guess, and may well be
	// cancelled. If it fails it is made again when it is needed, so it wants no retries.
	Speculative bool `json:"speculative,omitempty"`
	// Messages starts with the one system message.
	Messages  []Message  `json:"messages"`
	Functions []Function `json:"functions,omitempty"`
	// StandIn is what the agent says when there is no model: a static node's
	// sentence, or else the node's id and variables in brackets.
	StandIn string `json:"stand_in,omitempty"`
}

// A Message is one entry of a chat. Each of its Calls is answered by a "tool"
// message straight after it.
type Message struct {
	Role    string         `json:"role"` // system, user, assistant or tool
	Content string         `json:"content,omitempty"`
	Calls   []FunctionCall `json:"calls,omitempty"`
	CallID  string         `json:"call_id,omitempty"`
}

// FunctionKind says what calling a function does.
type FunctionKind string

// The kinds of function that a model is offered.
const (
	FunctionEdge    FunctionKind = "edge"
	FunctionGlobal  FunctionKind = "global"
	FunctionBack    FunctionKind = "back"
	FunctionNone    FunctionKind = "none"
	FunctionTool    FunctionKind = "tool"
	FunctionExtract FunctionKind = "extract"
)

// A Function is an edge or a tool on offer. Only Name, Description and
// Parameters are meant for the model.
type Function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"` // a JSON Schema of an object
	Kind        FunctionKind    `json:"kind"`
	// Edge and To are the ids of an edge and of the node that it leads to.
	Edge string `json:"edge,omitempty"`
	To   string `json:"to,omitempty"`
	// Tool is the tool's name in the transcript.
	Tool string `json:"tool,omitempty"`
}

// A FunctionCall is the model's call of a function.
type FunctionCall struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Arguments is the text that the model wrote, which may not be valid JSON.
	Arguments string `json:"arguments,omitempty"`
}

// A ModelReply is the model's whole answer.
type ModelReply struct {
	Text  string         `json:"text,omitempty"`
	Calls []FunctionCall `json:"calls,omitempty"`
	Usage Usage          `json:"usage,omitzero"`
	// CutBy is "length" or "content_filter" if the server ended Text early.
	CutBy string `json:"cut_by,omitempty"`
	// Unchecked lets the calls pass without their required arguments. It is for
	// scripts that stand in for a model and leave the arguments out.
	Unchecked bool `json:"unchecked,omitempty"`
}

// Usage counts the tokens of one request, and names the model that served it.
type Usage struct {
	Model        string `json:"model,omitempty"`
	InputTokens  int    `json:"input_tokens,omitempty"`
	OutputTokens int    `json:"output_tokens,omitempty"`
	// CachedTokens are those of InputTokens that the server read from its cache.
	CachedTokens int `json:"cached_tokens,omitempty"`
}
