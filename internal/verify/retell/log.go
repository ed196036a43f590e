// Package retell reads the logs that Retell keeps of its calls, and follows them through a flow.
//
// A log has no flow, no edge ids and no turns: only what was said, the tools'
// results and the nodes that were entered. So it stands in for the caller, the
// model and the tools, the interpreter walks, and the two paths are compared.
package retell

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"time"

	"github.com/callflow/callflow/interpreter"
)

// A Log is one call or chat.
type Log struct {
	// ID is Retell's id of it, if the log has one.
	ID string
	// Interim says that it is the body of a webhook that came before the end of the call.
	Interim bool
	// Err says why its fields could not be read.
	Err error

	call call
}

// A call has the fields of Retell's call and chat objects that bear on the path, or on its outline.
type call struct {
	CallID     text `json:"call_id"`
	ChatID     text `json:"chat_id"`
	AgentID    text `json:"agent_id"`
	CallStatus text `json:"call_status"`
	ChatStatus text `json:"chat_status"`
	Reason     text `json:"disconnection_reason"`
	Storage    text `json:"data_storage_setting"`
	Direction  text `json:"direction"`
	From       text `json:"from_number"`
	To         text `json:"to_number"`
	// Start is in Unix milliseconds.
	Start float64 `json:"start_timestamp"`
	// These three are only shown, so no value of theirs is a fault.
	End      json.RawMessage `json:"end_timestamp"`
	Latency  json.RawMessage `json:"latency"`
	Analysis json.RawMessage `json:"call_analysis"`

	Variables         values `json:"retell_llm_dynamic_variables"`
	ScrubbedVariables values `json:"scrubbed_retell_llm_dynamic_variables"`
	Collected         values `json:"collected_dynamic_variables"`

	Transcript         []entry `json:"transcript_with_tool_calls"`
	Messages           []entry `json:"message_with_tool_calls"`
	ScrubbedTranscript []entry `json:"scrubbed_transcript_with_tool_calls"`
}

// An entry is one item of a transcript, of any role.
type entry struct {
	Role    string `json:"role"`
	Content text   `json:"content"`
	Digit   text   `json:"digit"`
	Words   []struct {
		Start float64 `json:"start"`
		End   float64 `json:"end"`
	} `json:"words"`
	// Metadata is the same for the pieces of one reply of the agent.
	Metadata values  `json:"metadata"`
	Seconds  float64 `json:"time_sec"`
	Created  float64 `json:"created_timestamp"`

	ToolCallID text  `json:"tool_call_id"`
	Name       text  `json:"name"`
	Type       text  `json:"type"`
	Arguments  text  `json:"arguments"`
	Successful *bool `json:"successful"`

	FormerID       text `json:"former_node_id"`
	FormerName     text `json:"former_node_name"`
	NewID          text `json:"new_node_id"`
	NewName        text `json:"new_node_name"`
	TransitionType text `json:"transition_type"`
	FormerState    text `json:"former_state_name"`
	NewState       text `json:"new_state_name"`
}

// A text is a string, or the JSON of any other value: a program that stored the log may have parsed a tool's result.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(t))
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, data)
	*t = text(compact.String())
	return err
}

// values are named texts. One that is null is absent.
type values map[string]string

func (v *values) UnmarshalJSON(data []byte) error {
	var given map[string]*text
	// PHP writes an empty object as [].
	if empty := string(bytes.Join(bytes.Fields(data), nil)) == "[]"; !empty {
		if err := json.Unmarshal(data, &given); err != nil || given == nil {
			return err
		}
	}
	*v = values{}
	for name, value := range given {
		if value != nil {
			(*v)[name] = string(*value)
		}
	}
	return nil
}

func (c *call) entries() []entry {
	for _, entries := range [...][]entry{c.Transcript, c.Messages} {
		if len(entries) > 0 {
			return entries
		}
	}
	return c.ScrubbedTranscript
}

// scrubbed reports whether Retell has put placeholders in place of personal data.
// A webhook has the whole transcript, whatever Retell goes on to store.
func (c *call) scrubbed() bool {
	return len(c.Transcript) == 0 && len(c.Messages) == 0 && len(c.ScrubbedTranscript) > 0
}

func (c *call) status() string { return string(cmp.Or(c.CallStatus, c.ChatStatus)) }

// Options returns what the host of this call would have given a session.
func (l *Log) Options() interpreter.Options {
	c := &l.call
	user, agent := c.From, c.To
	if c.Direction == "outbound" {
		user, agent = agent, user
	}
	variables := map[string]string{"direction": string(c.Direction), "user_number": string(user), "agent_number": string(agent)}
	maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
	maps.Copy(variables, c.ScrubbedVariables)
	maps.Copy(variables, c.Variables)
	return interpreter.Options{Variables: variables, CallID: l.ID, Chat: c.ChatID != ""}
}

// timeOf returns when an entry was complete, or zero if the log does not say.
func (c *call) timeOf(e *entry) time.Time {
	seconds := e.Seconds
	if len(e.Words) > 0 {
		seconds = e.Words[len(e.Words)-1].End
	}
	switch {
	case e.Created > 0:
		return time.UnixMilli(int64(e.Created)).UTC()
	case c.Start > 0:
		return time.UnixMilli(int64(c.Start + 1000*seconds)).UTC()
	default:
		return time.Time{}
	}
}

// Transcript returns what was said, and the calls of tools with their results.
func (l *Log) Transcript() (entries []interpreter.Entry) {
	for _, e := range l.call.entries() {
		entries = append(entries, interpreter.Entry{Role: e.Role, Content: string(e.Content), Name: string(e.Name), Arguments: string(e.Arguments)})
	}
	return entries
}
