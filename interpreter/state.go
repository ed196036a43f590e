package interpreter

import (
	"encoding/json"
	"time"

	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/nodes"
)

// The types in this file are the saved form of a session. A change that an
// older reader cannot ignore needs a new formatVersion, a migration in Restore and a fixture.
const formatVersion = 1

type state struct {
	Version  int             `json:"version"`
	CallID   string          `json:"call_id,omitempty"`
	Chat     bool            `json:"chat,omitempty"`
	Retrieve bool            `json:"retrieve,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	// Started and Now are Unix milliseconds.
	Started int64          `json:"started,omitempty"`
	Now     int64          `json:"now,omitempty"`
	LastID  int            `json:"last_id"`
	Vars    variables.Vars `json:"variables,omitzero"`
	Place   place          `json:"place"`
	Ended   string         `json:"ended,omitempty"`

	// Earlier is the conversation with the agents that had the call before this one.
	Earlier   []message `json:"earlier,omitempty"`
	History   []message `json:"history,omitempty"`
	LastUser  string    `json:"last_user,omitempty"`
	ToolError string    `json:"tool_error,omitempty"`

	// What the session is waiting for.
	Asking  *question `json:"asking,omitempty"`
	Running []run     `json:"running,omitempty"`
	// Held: the caller is speaking. Stalled: the model failed, and the next turn tries again.
	Held    bool `json:"held,omitempty"`
	Stalled bool `json:"stalled,omitempty"`
	// Machine: the host has reported voicemail, and no talking node has acted on that yet.
	Machine bool `json:"machine,omitempty"`
	// AwaitsSecret lasts from a node that collects one until the caller answers another.
	AwaitsSecret bool `json:"awaits_secret,omitempty"`

	// What an interruption can take back: the agent's lines after SpeechFrom.
	SpeechFrom int    `json:"speech_from,omitempty"`
	Marks      []mark `json:"marks,omitempty"`
	MarkDue    bool   `json:"mark_due,omitempty"`
	Undo       []undo `json:"undo,omitempty"`
	// Launched are the turn's calls that went to the host, by ID. A saved session
	// has only the marks after the last, since any of them may have started.
	Launched []int `json:"-"`
	// Unsaid is where the lines begin that a live call had yet to give its host.
	Unsaid *position `json:"unsaid,omitempty"`

	Quiet     quiet                `json:"quiet,omitzero"`
	Keys      string               `json:"keys,omitempty"`
	Spill     spill                `json:"spill,omitzero"`
	Offered   []OfferedTool        `json:"offered,omitempty"`
	Listed    map[string]listing   `json:"listed,omitempty"`    // by the tool's key
	Knowledge map[string]retrieved `json:"knowledge,omitempty"` // likewise
}

// A phase is what the session does next at its node.
type phase string

const (
	phaseNew    phase = "new"    // wait for the call to start
	phaseEnter  phase = "enter"  // do what the node does on entry
	phaseTurn   phase = "turn"   // take in the caller's turn
	phaseDecide phase = "decide" // pick an edge, or speak
	phaseListen phase = "listen" // wait for the caller
)

// A place is where a call stands in its flow. It is copied for every mark, so
// its slices are replaced and never changed.
type place struct {
	Node     string `json:"node"`
	Previous string `json:"previous,omitempty"`
	Phase    phase  `json:"phase"`
	// Origins are the nodes that global nodes were entered from, latest last.
	Origins []origin  `json:"origins,omitempty"`
	Cooling []cooling `json:"cooling,omitempty"`
	// GlobalsOpen: the caller has just spoken, and global nodes are on offer.
	GlobalsOpen bool `json:"globals_open,omitempty"`
	// Returns are the nodes that backward edges led to since the last turn, and
	// Trail all nodes entered since a loop has been suspected.
	Returns []string `json:"returns,omitempty"`
	Trail   []string `json:"trail,omitempty"`
	Visit   visit    `json:"visit,omitzero"`
}

// A visit is what has happened since the node was entered.
type visit struct {
	Deferred  bool `json:"deferred,omitempty"` // the start node waits for the caller to speak first
	Heard     bool `json:"heard,omitempty"`    // the caller has had a turn
	Spoke     bool `json:"spoke,omitempty"`
	Announced bool `json:"announced,omitempty"` // an action node has said its line, before it asks the model
	Used      bool `json:"used,omitempty"`      // a tool has given its result
	Failed    bool `json:"failed,omitempty"`    // and that was an error
	Mute      bool `json:"mute,omitempty"`      // and it wants no reply
	Rounds    int  `json:"rounds,omitempty"`    // model replies with tool calls in this turn
	// Correction tells the model what was wrong with its last answer.
	Correction string `json:"correction,omitempty"`
}

type origin struct {
	Global string `json:"global"`
	From   string `json:"from"`
}

type cooling struct {
	Node string `json:"node"`
	Left int    `json:"left"`
}

// A message is an entry of what the model is shown: the agent's words, a tool's
// exchange, or else the caller's turn.
type message struct {
	ID     int       `json:"id"`
	Agent  string    `json:"agent,omitempty"`
	Tool   *exchange `json:"tool,omitempty"`
	User   string    `json:"user,omitempty"`
	Keypad bool      `json:"keypad,omitempty"`
	Aside  aside     `json:"aside,omitempty"`
}

// An aside is a line that only covers a wait. To have heard it commits the caller to nothing.
type aside string

const (
	asideFiller  aside = "filler"
	asideHolding aside = "holding" // which the model is not shown
)

// An exchange is a call and its result, so that nothing can come between them.
type exchange struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Result    string `json:"result,omitempty"`
	Done      bool   `json:"done,omitempty"`
}

// A question is a model request that has no answer yet.
type question struct {
	ID      int           `json:"id"`
	Purpose nodes.Purpose `json:"purpose"`
	// HoldingID is kept for the holding line, which must come before the reply.
	HoldingID int `json:"holding_id,omitempty"`
	// Tool is the tool being announced. If it ends the call it has not started,
	// and Arguments are what it will start with.
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Voicemail: the line is the message for a machine, after which the call ends.
	Voicemail bool `json:"voicemail,omitempty"`
}

// A run is a tool call that has no result yet.
type run struct {
	ID   int             `json:"id"`
	Call *nodes.ToolCall `json:"call"`
	// Overtaken: a later call of the same tool has given its result already.
	Overtaken bool `json:"overtaken,omitempty"`
}

// A mark is a point to roll back to: all from ID on can be undone.
type mark struct {
	ID        int    `json:"id"`
	Place     place  `json:"place"`
	ToolError string `json:"tool_error,omitempty"`
}

// An undo restores a variable that the model set, or a call that was never sent.
type undo struct {
	ID   int              `json:"id"`
	Name string           `json:"name"`
	Was  *variables.Value `json:"was,omitempty"`
}

type quiet struct {
	SinceCaller time.Duration `json:"since_caller,omitempty"`
	SinceSound  time.Duration `json:"since_sound,omitempty"`
	Reminders   int           `json:"reminders,omitempty"`
	// Overdue: the limit on silence has been reached once, and on_silence was taken for it.
	Overdue bool `json:"overdue,omitempty"`
}

// A spill describes the last entry on the keypad, if its limit ended it.
type spill struct {
	// At is when, in Unix milliseconds. Key is its end key, which may still come For this long.
	At     int64         `json:"at,omitempty"`
	For    time.Duration `json:"for,omitempty"`
	Key    string        `json:"key,omitempty"`
	Secret bool          `json:"secret,omitempty"`
}
