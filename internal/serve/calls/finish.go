package calls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/interpreter"
)

// The tasks of jobs. A job may run twice, so each first checks that it is still wanted.
const (
	taskFinish  = "finish"
	taskDeliver = "deliver"
)

const (
	analysisTimeout = 2 * time.Minute
	// maxAnalyses is how often a model that fails is asked, over about a minute.
	maxAnalyses = 7
)

func (k *Keeper) work(ctx context.Context, job store.CallJob, attempt int) (err error) {
	switch job.Task {
	case taskFinish:
		err = k.finish(ctx, job.Call, attempt)
	case taskDeliver:
		err = k.deliver(ctx, job)
	default:
		err = fmt.Errorf("the task %q is from a newer callflow", job.Task)
	}
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrConflict) { // it is deleted, or done
		return nil
	}
	return err
}

// An aftermath is the work on one call that is over. Each stage is committed with the webhooks that follow from it.
type aftermath struct {
	*Keeper
	row     *store.Call
	dossier *dossier
	whole   *wholeCall
	// flows are those of the legs.
	flows []*flow.Flow
}

func (k *Keeper) finish(ctx context.Context, key string, attempt int) error {
	row, d, err := k.load(ctx, key)
	if err != nil || row.Stage == store.StageDone {
		return err
	}
	a := &aftermath{Keeper: k, row: row, dossier: d}
	a.whole, err = k.read(ctx, key, d)
	for _, l := range d.Legs {
		agent, agentErr := k.agentOf(ctx, l)
		a.flows, err = append(a.flows, agent.Flow), cmp.Or(err, agentErr)
	}
	if err == nil && row.Stage == store.StageEnded {
		err = a.reach(ctx, store.StageReported, graph.CallEnded)
	}
	if err == nil && row.Stage == store.StageReported {
		err = a.analyse(ctx, attempt)
	}
	if err == nil && row.Stage == store.StageAnalysed {
		a.runTools(ctx)
		err = cmp.Or(ctx.Err(), a.reach(ctx, store.StageDone, ""))
	}
	return err
}

// reach commits a stage, and passes over the later ones that have nothing to do.
func (a *aftermath) reach(ctx context.Context, stage store.Stage, event string) error {
	if stage == store.StageReported && !a.wantsAnalysis() {
		stage = store.StageAnalysed
	}
	if stage == store.StageAnalysed && len(graph.Of(a.lastFlow()).Report.After) == 0 {
		stage = store.StageDone
	}
	next := store.Advance{Call: a.row, From: a.row.Stage}
	next.Webhooks, next.Jobs = letters(a.row, event, a.whole, a.dossier, a.listeners(event))
	kept := a.dossier
	if stage == store.StageDone {
		kept, a.row.Pending = kept.asAllowed(), nil
		next.DropRecord = !kept.keepsAll() || !a.row.Listed
	}
	a.row.Stage = stage
	kept.fill(a.row)
	return a.env.Store.Advance(ctx, next)
}

func (a *aftermath) lastFlow() *flow.Flow { return a.flows[len(a.flows)-1] }

// listeners returns the legs whose webhooks get an event, and of those with one URL only the first.
func (a *aftermath) listeners(event string) (legs []int) {
	told := map[string]bool{}
	for i, l := range a.dossier.Legs {
		g := graph.Of(a.flows[i])
		if l.Reported && a.sends(g, event) && !told[g.Report.WebhookURL.Source()] {
			told[g.Report.WebhookURL.Source()] = true
			legs = append(legs, i)
		}
	}
	return legs
}

// analysts are the agents that ask for an analysis. If only a webhook does, it is the last agent's.
func (a *aftermath) analysts() (flows []*flow.Flow) {
	for i, l := range a.dossier.Legs {
		if l.Analysed && graph.Of(a.flows[i]).Report.Analysis.Asked && !slices.Contains(flows, a.flows[i]) {
			flows = append(flows, a.flows[i])
		}
	}
	if len(flows) == 0 && len(a.listeners(graph.CallAnalyzed)) > 0 {
		flows = append(flows, a.lastFlow())
	}
	return flows
}

func (a *aftermath) wantsAnalysis() bool { return len(a.analysts()) > 0 }

// analyse reports an empty analysis where no model gives one, so that whoever waits for it can go on.
func (a *aftermath) analyse(ctx context.Context, attempt int) error {
	analysis, err := a.askModel(ctx)
	if err != nil && (ctx.Err() != nil || a.env.Model != nil && attempt < maxAnalyses) {
		return fmt.Errorf("the analysis: %w", err)
	}
	if err != nil {
		a.env.Log.Warn("a call has no analysis", "call", a.row.ID, "error", err)
	}
	a.dossier.Call.Analysis, a.whole.Analysis = analysis, analysis
	return a.reach(ctx, store.StageAnalysed, graph.CallAnalyzed)
}

// askModel gathers the fields of all analysts. The last one's summary and verdicts stand.
func (a *aftermath) askModel(ctx context.Context) (*interpreter.Analysis, error) {
	all := &interpreter.Analysis{Custom: map[string]any{}}
	if a.env.Model == nil {
		return all, errors.New("the server has no --model")
	}
	ctx, cancel := context.WithTimeout(ctx, analysisTimeout)
	defer cancel()
	var transcript []interpreter.Entry
	for _, e := range a.whole.Entries {
		transcript = append(transcript, e.Entry)
	}
	for _, f := range a.analysts() {
		one, err := interpreter.Analyze(ctx, a.env.Model, f, transcript)
		if err != nil {
			return all, err
		}
		maps.Copy(all.Custom, one.Custom)
		one.Custom = all.Custom
		all = one
	}
	return all, nil
}

func (a *aftermath) runTools(ctx context.Context) {
	f, agent := a.lastFlow(), a.dossier.Legs[len(a.flows)-1].Agent
	session, err := interpreter.Restore(a.env.Variables.Fix(f), a.row.Pending)
	if err != nil {
		a.env.Log.Warn("the post-session tools cannot run, since the call's variables were lost with its server", "agent", agent, "call", a.row.ID)
		return
	}
	tools := Once(a.env.Store, a.env.Variables.Confine(a.env.Tools, f), a.row.Key, server.Day)
	events := interpreter.AfterCall(ctx, session, a.dossier.Call.Analysis, interpreter.Host{Model: a.env.Model, Tools: tools})
	LogFailures(a.env.Log.With("agent", agent, "call", a.row.ID), events)
	a.dossier.After = sessionEntries(f, events)
}
