package voice

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/auth"
)

type object = map[string]any

// content is a message's text, which may come as a string, as null or in parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(data, &parts)
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	*c = content(strings.Join(texts, " "))
	return err
}

// variables are read from a JSON object. A value that is no string keeps its spelling.
type variables map[string]string

func (v *variables) UnmarshalJSON(data []byte) error {
	node, err := document.ParseJSON(data)
	if err != nil {
		return err
	}
	*v = variables{}
	for _, f := range node.Fields {
		if f.Value.Kind != document.Null {
			(*v)[f.Key] = f.Value.String()
		}
	}
	return nil
}

// known drops the variables that have no value.
func known(v variables) variables {
	maps.DeleteFunc(v, func(_, value string) bool { return value == "" })
	return v
}

// merge returns a new map, in which the later layers win.
func merge[M ~map[string]V, V any](layers ...M) M {
	merged := M{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

var (
	errBadRequest = errors.New("the request is not valid")
	errTooLarge   = errors.New("the request is larger than the limit of 4 MiB")
	errKeyCheck   = errors.New("the key cannot be checked now")
)

// keyError keeps the store's own words away from a client that has shown no key yet.
func keyError(err error) error {
	if errors.Is(err, auth.ErrUnknown) {
		return auth.ErrUnknown
	}
	return errKeyCheck
}

var refusals = []struct {
	err    error
	status int
	code   string
}{
	{auth.ErrUnknown, http.StatusUnauthorized, "invalid_api_key"},
	{errRejected, http.StatusForbidden, "call_rejected"},
	{agents.ErrUnknown, http.StatusNotFound, "model_not_found"},
	{errBadRequest, http.StatusBadRequest, "invalid_request"},
	{errLongID, http.StatusBadRequest, "invalid_request"},
	{errTurnTooLong, http.StatusBadRequest, "turn_too_long"},
	{errTooLarge, http.StatusRequestEntityTooLarge, "request_too_large"},
	{errFull, http.StatusTooManyRequests, "too_many_calls"},
	{agents.ErrBroken, http.StatusServiceUnavailable, "agent_broken"},
	{errDraining, http.StatusServiceUnavailable, "shutting_down"},
}

// refuse answers in the shape of OpenAI's errors. Nothing of the URL is logged,
// since Retell's holds the key.
func (h *hub) refuse(w http.ResponseWriter, channel string, err error) {
	status := http.StatusServiceUnavailable
	code := "unavailable"
	kind := "server_error"
	for _, refusal := range refusals {
		if errors.Is(err, refusal.err) {
			status, code = refusal.status, refusal.code
		}
	}
	if status < http.StatusInternalServerError {
		kind = "invalid_request_error"
	}
	h.env.Log.Warn("request refused", "channel", channel, "code", code)
	writeJSON(w, status, object{"error": object{"message": err.Error(), "type": kind, "param": nil, "code": code}})
}

func badRequest(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errBadRequest, fmt.Sprintf(format, args...))
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
