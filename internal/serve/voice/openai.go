package voice

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/callflow/callflow/internal/serve/auth"
	"github.com/callflow/callflow/nodes"
)

const (
	channelOpenAI = "openai"
	// liveKitAgent starts the User-Agent of LiveKit, which asks before the caller has finished.
	liveKitAgent = "LiveKit Agents/"
)

// A completionRequest holds the fields of OpenAI's request that a flow has use
// for, and those that Vapi adds.
type completionRequest struct {
	Model         string    `json:"model"`
	Messages      []message `json:"messages"`
	Stream        bool      `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Tools []struct {
		Function clientTool `json:"function"`
	} `json:"tools"`
	ToolChoice json.RawMessage `json:"tool_choice"`
	User       string          `json:"user"`
	Metadata   variables       `json:"metadata"`

	Call struct {
		ID        string `json:"id"`
		Overrides struct {
			Variables variables `json:"variableValues"`
		} `json:"assistantOverrides"`
	} `json:"call"`
	Customer    struct{ Number string } `json:"customer"`
	PhoneNumber struct{ Number string } `json:"phoneNumber"`
}

func (h *hub) completions(w http.ResponseWriter, r *http.Request) {
	key, err := h.env.Keys.Check(r.Context(), auth.Secret(r))
	if err != nil {
		h.refuse(w, channelOpenAI, keyError(err))
		return
	}
	body, err := readCompletion(w, r)
	if err != nil {
		h.refuse(w, channelOpenAI, err)
		return
	}
	callID := cmp.Or(r.Header.Get("X-Call-Id"), body.Call.ID, body.Metadata["call_id"], r.Header.Get("X-LiveKit-Job-Id"))
	where := scope{key.Tenant, channelOpenAI, body.Model, callID}
	if err := checkID(where.call); err != nil {
		h.refuse(w, channelOpenAI, err)
		return
	}
	asked := request{
		ctx:        propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header)),
		transcript: transcriptOf(body.Messages), reminder: true, results: resultsOf(body.Messages),
		confirms: body.tool(confirmTools) != nil || body.runsTools() && strings.HasPrefix(r.UserAgent(), liveKitAgent),
		can:      map[nodes.ToolKind]bool{nodes.ToolTransfer: body.tool(transferTools) != nil, nodes.ToolPressDigit: body.tool(keypadTools) != nil},
	}
	out := newCompletion(w, body)
	for range maxMoves {
		asked.reply = newReply()
		err = h.complete(r.Context(), where, asked, out)
		if !errors.Is(err, errGone) || out.spoke {
			break
		}
	}
	switch {
	case err != nil && out.begun:
		panic(http.ErrAbortHandler) // net/http's way to break off a response, so that the client asks again
	case err != nil:
		h.refuse(w, channelOpenAI, err)
	}
}

// maxMoves is how often one request follows its call to the store, after another server has taken it.
const maxMoves = 3

func (h *hub) complete(ctx context.Context, where scope, asked request, out *completion) error {
	c, answer, err := h.route(where, out.request, asked)
	if c != nil {
		defer h.detach(c)
	}
	if err == nil {
		err = out.write(ctx, answer)
	}
	if errors.Is(err, errGone) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.unlist(c)
		if h.draining {
			return errDraining
		}
	}
	return err
}

func readCompletion(w http.ResponseWriter, r *http.Request) (*completionRequest, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(30 * time.Second))
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessageBytes))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, errTooLarge
	} else if err != nil {
		return nil, badRequest("its body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	body := &completionRequest{}
	err = json.Unmarshal(data, body)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, badRequest("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the body"), wrong.Value)
	}
	switch {
	case err != nil:
		return nil, badRequest("the body is not JSON: %v", err)
	case body.Model == "":
		return nil, badRequest("model must be the id of an agent")
	case body.Messages == nil:
		return nil, badRequest("messages is missing")
	}
	return body, nil
}

func (b *completionRequest) variables() variables {
	return merge(known(variables{"user_number": b.Customer.Number, "agent_number": b.PhoneNumber.Number}), b.Metadata, b.Call.Overrides.Variables)
}

func (h *hub) models(w http.ResponseWriter, r *http.Request) {
	if _, err := h.env.Keys.Check(r.Context(), auth.Secret(r)); err != nil {
		h.refuse(w, channelOpenAI, keyError(err))
		return
	}
	models := []object{}
	for _, agent := range h.env.Agents.List() {
		if agent.Flow != nil {
			models = append(models, object{"id": agent.ID, "object": "model", "created": 0, "owned_by": "callflow"})
		}
	}
	writeJSON(w, http.StatusOK, object{"object": "list", "data": models})
}
