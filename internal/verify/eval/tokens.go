package eval

import (
	"context"
	"sync"

	"github.com/callflow/callflow/nodes"
)

// Tokens are those that the servers reported, by who used them.
type Tokens struct {
	Total  int   `json:"total"`
	Agent  Spent `json:"agent"`
	Caller Spent `json:"caller"`
	Judge  Spent `json:"judge"`
}

// Spent counts one model's tokens.
type Spent struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

func (s Spent) total() int { return s.Input + s.Output }

func (s *Spent) add(more Spent) {
	s.Input += more.Input
	s.Output += more.Output
}

func (t *Tokens) add(more Tokens) {
	t.Agent.add(more.Agent)
	t.Caller.add(more.Caller)
	t.Judge.add(more.Judge)
	t.Total = t.Agent.total() + t.Caller.total() + t.Judge.total()
}

// A meter counts a model's tokens in one run.
type meter struct {
	model nodes.Model

	mu    sync.Mutex
	spent Spent
}

// Complete lets each request wait out a rate limit, since nobody is on the line.
func (m *meter) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	patient := *request
	patient.Patient = true
	reply, err := m.model.Complete(ctx, &patient, onText)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent.add(Spent{reply.Usage.InputTokens, reply.Usage.OutputTokens})
	return reply, err
}

func (m *meter) read() Spent {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spent
}
