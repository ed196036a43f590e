package threads

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/callflow/callflow/internal/serve/api"
)

const (
	maxMessageBytes = 100 << 10
	maxQueued       = 32
	// maxQueueBytes keeps a thread's row small when queued runs bring their own tools.
	maxQueueBytes = 4 << 20
)

type sendMessageRequest struct {
	threadRef
	UserMessage              userMessage      `json:"userMessage"`
	OverrideGenerationConfig generationConfig `json:"overrideGenerationConfig,omitzero"`
	InterruptPolicy          interruptPolicy  `json:"interruptPolicy,omitempty"`
	idempotency
	waiting
}

func (m userMessage) text() (string, error) {
	if m.Role != "" && m.Role != roleUser {
		return "", api.Invalid("userMessage.role must be %s", roleUser)
	}
	var parts []string
	for i, part := range m.Content {
		if part.Type != "" && part.Type != partText {
			return "", api.Invalid("userMessage.content[%d].type must be %s", i, partText)
		}
		parts = append(parts, part.Content)
	}
	switch text := strings.Join(parts, "\n"); {
	case strings.TrimSpace(text) == "":
		return "", api.Invalid("userMessage.content has no text")
	case len(text) > maxMessageBytes:
		return "", api.Errorf(http.StatusRequestEntityTooLarge, "message_too_large", "the message has %d bytes; the limit is %d", len(text), maxMessageBytes)
	default:
		return text, nil
	}
}

func (t *state) checkOpen() error {
	if t.Ended != "" {
		return api.Errorf(http.StatusConflict, "conversation_ended", "the flow has ended with %s; create a new thread", t.Ended)
	}
	return nil
}

func (s *service) sendMessage(e *edit, r *sendMessageRequest) (receipt, error) {
	text, textErr := r.UserMessage.text()
	key, keyErr := r.key(e.ctx)
	if err := cmp.Or(textErr, keyErr, r.InterruptPolicy.check()); err != nil {
		return receipt{}, err
	}
	var digest string
	if key != "" {
		digest = fingerprint(text, r.OverrideGenerationConfig, r.InterruptPolicy)
		if earlier := e.receipt(receiptOfMessage + key); earlier != nil && earlier.Fingerprint != digest {
			return receipt{}, errKeyReused
		} else if earlier != nil {
			return *earlier, nil
		}
	}
	if err := cmp.Or(s.checkConfig(ownerOf(e.row), "overrideGenerationConfig", r.OverrideGenerationConfig, e.row.Agent), e.checkOpen()); err != nil {
		return receipt{}, err
	}
	accepted, err := e.admit(run{ID: uuid.NewString(), Text: text, Config: r.OverrideGenerationConfig}, cmp.Or(r.InterruptPolicy, e.Settings.InterruptPolicy))
	accepted.Fingerprint = digest
	if key != "" && err == nil {
		e.note(receiptOfMessage+key, accepted)
	}
	return accepted, err
}

// admit starts a message's run, or applies the policy if another is active.
func (e *edit) admit(next run, policy interruptPolicy) (receipt, error) {
	accepted := receipt{Run: next.ID, After: e.row.Sequence}
	switch {
	case !e.Run.active():
		e.begin(next)
	case policy == policyReject:
		return accepted, api.Errorf(http.StatusConflict, "run_active", "run %s is still active, and the policy is to reject messages meanwhile", e.Run.ID)
	case policy == policyIgnore:
		accepted.Run, accepted.Ignored = e.Run.ID, true
	case policy == policyCancel:
		e.cancel()
		for len(e.Queue) > 0 {
			e.withdraw(0)
		}
		e.begin(next)
	case len(e.Queue) >= maxQueued || len(e.row.State) > maxQueueBytes:
		return accepted, api.Errorf(http.StatusTooManyRequests, "queue_full", "%d messages are queued already; wait for the run, or cancel it", len(e.Queue))
	default:
		next.Status = statusQueued
		e.Queue = append(e.Queue, next)
		e.log(event{Type: eventRunQueued, RunID: next.ID, Status: statusQueued, Message: newMessage(roleUser, next.Text)})
	}
	return accepted, nil
}

type cancelRunRequest struct {
	threadRef
	RunID string `json:"runId,omitempty" jsonschema:"The default is the latest run to start."`
}

// cancelRun leaves a run that is over as it is, so that a resend does no harm.
func (s *service) cancelRun(ctx context.Context, caller api.Caller, r *cancelRunRequest) (runState, error) {
	var id string
	t, err := s.updateOwn(ctx, caller, r.ConversationKey, func(e *edit) error {
		id = cmp.Or(r.RunID, e.Run.ID)
		if id == e.Run.ID && e.Run.active() {
			e.cancel()
		} else if index := e.queued(id); index >= 0 {
			e.withdraw(index)
		}
		return nil
	})
	if err != nil {
		return runState{}, err
	}
	return s.runState(ctx, t, id)
}
