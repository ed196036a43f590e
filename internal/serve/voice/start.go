package voice

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/adapter/fair"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/interpreter"
)

// An opening is a new call, with all that had to be asked for before its first word.
type opening struct {
	calls.Opening
	options interpreter.Options
}

// name is the scope as the store knows it.
func (s scope) name() string { return fmt.Sprintf("%q %q %q %q", s.tenant, s.channel, s.agent, s.call) }

// mustAsk reports whether a new call of the agent waits for another server first.
func (h *hub) mustAsk(agent *agents.Agent) bool {
	return h.keeper != nil && h.keeper.InboundURL != "" || len(graph.Of(agent.Flow).Report.Before) > 0
}

// prepare asks the inbound webhook, and runs the pre-session tools. Requests for one call share the work.
func (h *hub) prepare(where scope, agent *agents.Agent, options interpreter.Options) (*opening, error) {
	where.call = cmp.Or(where.call, "call_"+rand.Text())
	opened, err, _ := h.preparing.Do(where.name(), func() (any, error) {
		o := &opening{calls.Opening{Tenant: where.tenant, ID: where.call, Name: where.name(), Agent: agent}, options}
		ctx := fair.WithTenant(h.ctx, where.tenant)
		if err := h.askInbound(ctx, o); err != nil {
			return o, err
		}
		return o, h.runFirstTools(ctx, o)
	})
	return opened.(*opening), err
}

// askInbound lets the call go on as it is if the webhook fails.
func (h *hub) askInbound(ctx context.Context, o *opening) error {
	inbound, err := h.keeper.AskInbound(ctx, o.ID, o.Agent, o.options.Variables)
	if inbound.Reject {
		return errRejected
	}
	if inbound.Agent != "" {
		var other *agents.Agent
		other, err = h.env.Agents.Named(inbound.Agent)
		o.Agent = cmp.Or(other, o.Agent)
	}
	if err != nil {
		h.env.Log.Warn("the inbound webhook failed", "agent", o.Agent.ID, "call", o.ID, "error", err)
	}
	o.options.Variables = merge(o.options.Variables, inbound.Variables)
	if inbound.Metadata != nil {
		o.options.Metadata = inbound.Metadata
	}
	return nil
}

func (h *hub) runFirstTools(ctx context.Context, o *opening) error {
	given := maps.Clone(o.options.Variables)
	maps.Copy(o.options.Variables, h.env.Variables) // the operator's win
	o.options.CallID, o.options.Retrieve = o.ID, true
	o.options.Secrets = h.env.SecretVariables()
	session, err := interpreter.NewSession(o.Agent.Flow, o.options)
	if err != nil {
		return err
	}
	o.Variables = session.Variables()
	maps.DeleteFunc(o.Variables, func(name, _ string) bool {
		_, ofClient := given[name]
		if _, ofOperator := h.env.Variables[name]; ofOperator { // which a replay of the call cannot do without
			return !slices.Contains(o.Agent.Inputs, name)
		}
		return !ofClient
	})
	o.Metadata = o.options.Metadata
	tools := h.keeper.Once(h.env.Variables.Confine(h.env.Tools, o.Agent.Flow), o.Name)
	o.options, o.Before, err = interpreter.BeforeCall(ctx, o.Agent.Flow, o.options, interpreter.Host{Tools: tools})
	if len(o.Before) > 0 {
		calls.LogFailures(h.env.Log.With("agent", o.Agent.ID, "call", o.ID), o.Before)
	}
	return err
}

func (h *hub) newConversation(where scope, id string, agent *agents.Agent, journal *calls.Journal) *conversation {
	c := &conversation{
		hub: h, id: id, channel: where.channel, anonymous: where.call == "", agent: agent, journal: journal,
		inbox: make(chan func()), done: make(chan struct{}), stopping: h.ctx.Done(),
		registration: registration{scope: where, firstAgent: agent}, lag: lag{possible: journal.Durable()}, active: time.Now(),
	}
	c.ctx = fair.WithTenant(h.ctx, where.tenant)
	return c
}

// start begins a call. The lock is held.
func (h *hub) start(where scope, o *opening) (*conversation, error) {
	if err := h.admit(); err != nil {
		return nil, err
	}
	c := h.newConversation(where, o.ID, o.Agent, h.keeper.Begin(o.Opening))
	if c.anonymous && c.journal != nil {
		c.journal.AllowBranches()
	}
	var err error
	c.call, err = interpreter.Start(c.ctx, o.Agent.Flow, o.options, c.newLeg(nil))
	if err != nil {
		return nil, err
	}
	c.log().Info("call started", "version", c.agent.Version)
	h.register(c)
	return c, nil
}

// A fork is a call at the end of a reply, from which a second caller with no id may go on.
type fork struct {
	agent  *agents.Agent
	saved  []byte
	branch calls.Branch
}

// startFork goes on from a copy of another conversation. The lock is held.
func (h *hub) startFork(from *conversation, at *fork) (*conversation, error) {
	if h.full() {
		return nil, errFull
	}
	where := from.scope
	where.call = "call_" + rand.Text()
	opened := calls.Opening{Tenant: where.tenant, ID: where.call, Name: where.name(), Agent: at.agent}
	c := h.newConversation(from.scope, where.call, at.agent, h.keeper.Fork(opened, from.journal, at.branch))
	host := c.host(c.journalRecord()) // a file would lack the start of the call
	var err error
	c.call, err = interpreter.Resume(c.ctx, at.agent.Flow, at.saved, host)
	if err != nil {
		return nil, err
	}
	c.lag.possible = false
	c.log().Info("call started", "version", c.agent.Version)
	h.register(c)
	return c, nil
}

// host returns what the current agent's call works with.
func (c *conversation) host(record io.Writer) interpreter.Host {
	env := c.hub.env
	tools := env.Knowledge.Toolbox(env.Variables.Confine(env.Tools, c.agent.Flow), c.agent.Path)
	if c.journal.Durable() {
		tools = calls.Intending(tools, c.intend)
	}
	return interpreter.Host{Model: env.Model, Lookahead: env.Lookahead, Tools: tools, Clock: turnClock{c, graph.Of(c.agent.Flow)}, Record: record}
}

// A turnClock runs a call's timers only while a reply is open, which is when a holding line is due.
// Nothing can be said between two requests, and a reminder that the call gave by itself would count as heard.
type turnClock struct {
	conversation *conversation
	flow         *graph.Graph
}

func (turnClock) Now() time.Time { return time.Now() }

func (k turnClock) AfterFunc(d time.Duration, f func()) (stop func()) {
	c := k.conversation
	if k.flow.HoldingLine == nil {
		return func() {}
	}
	timer := time.AfterFunc(d, func() {
		_ = c.do(func() error { // a call that is gone needs no timer
			if c.turn != nil {
				f()
			}
			return nil
		})
	})
	return func() { timer.Stop() }
}
