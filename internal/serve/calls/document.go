package calls

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
)

// The types in this file are stored. A change that old calls would not survive
// needs a new formatVersion, a migration in decode and a fixture.
const formatVersion = 1

const statusOngoing = "ongoing"

// A call has the shape of an item of Retell's list-calls.
type call struct {
	ID           string `json:"call_id"`
	Type         string `json:"call_type"`
	Status       string `json:"call_status"`
	AgentID      string `json:"agent_id"`
	AgentName    string `json:"agent_name"`
	AgentVersion int    `json:"agent_version"`
	// AccessToken is empty, and there for a web call only, since Retell's types require it.
	AccessToken *string `json:"access_token,omitempty"`
	*Phone

	Started  int64  `json:"start_timestamp"`
	Ended    int64  `json:"end_timestamp,omitempty"`
	Duration *int64 `json:"duration_ms,omitempty"`
	Reason   string `json:"disconnection_reason,omitempty"`
	Transfer string `json:"transfer_destination,omitempty"`
	Storage  string `json:"data_storage_setting"`

	Metadata  json.RawMessage       `json:"metadata,omitempty"`
	Variables map[string]string     `json:"retell_llm_dynamic_variables,omitzero"`
	Collected map[string]string     `json:"collected_dynamic_variables,omitzero"`
	Analysis  *interpreter.Analysis `json:"call_analysis,omitempty"`
	Latency   *latency              `json:"latency,omitempty"`
	Tokens    *tokenUsage           `json:"llm_token_usage,omitempty"`
}

// Phone is what only a phone call has. It is exported so that JSON can be read into it.
type Phone struct {
	Direction string `json:"direction"`
	From      string `json:"from_number"`
	To        string `json:"to_number"`
}

// A dossier is all that is kept of a call beside its records.
type dossier struct {
	Version int   `json:"version"`
	Call    call  `json:"call"`
	Legs    []leg `json:"legs"`
	// Retention is the shortest that any of its agents asks for, or zero.
	Retention time.Duration `json:"retention,omitempty"`
	Tools     []toolUse     `json:"tools,omitempty"`
	// Before and After are the entries of the session tools.
	Before []entry `json:"before,omitempty"`
	After  []entry `json:"after,omitempty"`
}

// A leg is the part of a call that one agent held.
type leg struct {
	Agent       string `json:"agent"`
	FlowVersion string `json:"flow_version"`
	// Reported and Analysed say whether the agent's webhook and analysis apply to the call.
	Reported bool `json:"reported,omitempty"`
	Analysed bool `json:"analysed,omitempty"`
}

// A toolUse is what a list can be filtered by.
type toolUse struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Success bool   `json:"success"`
	Latency int64  `json:"latency_ms"`
}

// A liveState is what a running call stores at each turn. One that has ended keeps only Conversation.
type liveState struct {
	Version int `json:"version"`
	// Active is when the caller was last heard of, and Leaving the reason for the end if that was the last time.
	Active       time.Time       `json:"active"`
	Leaving      string          `json:"leaving,omitempty"`
	Recorded     int             `json:"recorded,omitempty"`
	Session      json.RawMessage `json:"session,omitempty"`
	Conversation json.RawMessage `json:"conversation,omitempty"`
}

// encode leaves <, > and & alone, since a session's raw arguments must come back byte for byte.
func encode(value any) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // these types hold only text, numbers and JSON that has been checked
	return encoded.Bytes()
}

// encodeRunning does not read the two large fields again, which are JSON already.
func (s liveState) encodeRunning() []byte {
	session, conversation := s.Session, s.Conversation
	s.Session, s.Conversation = nil, nil
	head := bytes.TrimSuffix(encode(s), []byte("}\n"))
	if len(session) == 0 {
		return append(head, '}')
	}
	return slices.Concat(head, []byte(`,"session":`), session, []byte(`,"conversation":`), conversation, []byte("}"))
}

func decode[T dossier | liveState | letter](data []byte) (*T, error) {
	if version := gjson.GetBytes(data, "version").Int(); version > formatVersion {
		return nil, fmt.Errorf("the call was saved in format %d by a newer callflow", version)
	}
	value := new(T)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return value, decoder.Decode(value)
}

// phoneNames are the variables that the voice endpoints make of a call's numbers.
var phoneNames = []string{"direction", "user_number", "agent_number"}

// give adds variables that the client has sent.
func (c *call) give(variables map[string]string) {
	if caller, phone := variables["user_number"]; phone {
		c.Type, c.AccessToken = "phone_call", nil
		c.Phone = &Phone{cmp.Or(variables["direction"], "inbound"), caller, variables["agent_number"]}
		if c.Direction == "outbound" {
			c.From, c.To = c.To, c.From
		}
	}
	for name, value := range variables {
		if c.Phone == nil || !slices.Contains(phoneNames, name) {
			c.Variables = with(c.Variables, name, value)
		}
	}
}

// collect follows the variables that the agent itself sets.
func (c *call) collect(event interpreter.Event) {
	switch event.Kind {
	case interpreter.EventSet:
		c.Collected = with(c.Collected, event.Name, event.Text)
	case interpreter.EventUnset:
		delete(c.Collected, event.Name)
	}
}

func with(values map[string]string, name, value string) map[string]string {
	if values == nil {
		values = map[string]string{}
	}
	values[name] = value
	return values
}

func (c *call) end(at time.Time, reason string) {
	c.Status, c.Reason = statusOf(reason), reason
	c.Ended = max(at.UnixMilli(), c.Started)
	c.Duration = new(c.Ended - c.Started)
}

func statusOf(reason string) string {
	if strings.HasPrefix(reason, "error_") {
		return "error"
	}
	return "ended"
}

// join adds the next agent. swap holds the settings of the swap that leads to it, and is nil for the first.
func (d *dossier) join(agent *agents.Agent, swap *document.Node) {
	webhooks := swap.Get("webhook_setting").String()
	for i := range d.Legs {
		d.Legs[i].Reported = d.Legs[i].Reported && webhooks != onlyDestination
		d.Legs[i].Analysed = d.Legs[i].Analysed && swap.Get("post_call_analysis_setting").String() != onlyDestination
	}
	reported := len(d.Legs) == 0 || webhooks == onlyDestination || webhooks == "both_agents"
	d.Legs = append(d.Legs, leg{agent.ID, agent.Version, reported, true})
	report := graph.Of(agent.Flow).Report
	if d.Call.Storage != graph.StoreWithoutPII && report.Storage != graph.StoreEverything {
		d.Call.Storage = report.Storage
	}
	if report.Retention > 0 && (d.Retention == 0 || report.Retention < d.Retention) {
		d.Retention = report.Retention
	}
}

const onlyDestination = "only_destination_agent"

func (d *dossier) keepsAll() bool { return d.Call.Storage == graph.StoreEverything }

// asAllowed returns what data_storage_setting lets be kept and shown.
func (d *dossier) asAllowed() *dossier {
	if d.keepsAll() {
		return d
	}
	basic := *d
	basic.Before, basic.After = nil, nil
	c := &basic.Call
	c.Variables, c.Collected = nil, nil
	c.Metadata, c.Transfer = nil, ""
	if c.Analysis != nil {
		c.Analysis = &interpreter.Analysis{Sentiment: c.Analysis.Sentiment, Successful: c.Analysis.Successful, Custom: map[string]any{}}
	}
	if c.Phone != nil && c.Storage == graph.StoreWithoutPII {
		c.Phone = &Phone{Direction: c.Direction}
	}
	return &basic
}

// fill puts the dossier in a row, with the columns that follow from it.
func (d *dossier) fill(row *store.Call) {
	row.ID, row.Agent = d.Call.ID, d.Call.AgentID
	row.Started, row.Reason = time.UnixMilli(d.Call.Started), d.Call.Reason
	if d.Call.Ended != 0 {
		row.Ended = time.UnixMilli(d.Call.Ended)
	}
	if d.Call.Ended != 0 && d.Retention > 0 {
		row.Expires = row.Ended.Add(d.Retention)
	}
	if phone := d.asAllowed().Call.Phone; phone != nil {
		row.From, row.To = phone.From, phone.To
	}
	row.Summary = encode(d)
}
