package calls

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/adapter/flowservers"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/nodes"
)

// retryFor is how long a webhook is tried, which outlasts a receiver's bad weekend.
const retryFor = 72 * time.Hour

// order gives each event its number in the outbox.
var order = []string{graph.CallStarted, graph.CallEnded, graph.CallAnalyzed}

// A letter is a webhook in the outbox. It names its flow and not its URL, which may hold a token that is rotated.
type letter struct {
	Version     int             `json:"version"`
	FlowVersion string          `json:"flow_version"`
	Body        json.RawMessage `json:"body"`
}

func (k *Keeper) sends(g *graph.Graph, event string) bool {
	return k.Webhooks && g.Report.WebhookURL != nil && slices.Contains(g.Report.WebhookEvents, event)
}

// letters returns an event's entries of the outbox, one for each of the legs, with their jobs.
func letters(row *store.Call, event string, whole *wholeCall, d *dossier, legs []int) (webhooks []store.Webhook, jobs []store.CallJob) {
	for _, target := range legs {
		body := encode(struct {
			Event string     `json:"event"`
			Call  *wholeCall `json:"call"`
		}{event, whole})
		number := slices.Index(order, event)
		webhooks = append(webhooks, store.Webhook{Target: target, Number: number, Data: encode(letter{formatVersion, d.Legs[target].FlowVersion, body})})
		jobs = append(jobs, store.CallJob{Call: row.Key, Tenant: row.Tenant, Task: taskDeliver, Target: target, Number: number})
	}
	return webhooks, jobs
}

func (k *Keeper) deliver(ctx context.Context, job store.CallJob) error {
	webhook, err := k.env.Store.Webhook(ctx, job.Call, job.Target, job.Number)
	if err != nil {
		return err
	}
	age := time.Since(webhook.Created)
	if webhook.Behind {
		return store.Later(min(age/4, time.Minute))
	}
	if err := k.send(ctx, webhook); err != nil && age < retryFor {
		return fmt.Errorf("the webhook %s: %w", order[job.Number], err)
	} else if err != nil {
		k.env.Log.Error("a webhook is given up", "event", order[job.Number], "tried_for", retryFor.String(), "error", err)
	}
	return k.env.Store.Delivered(ctx, job.Call, webhook)
}

func (k *Keeper) send(ctx context.Context, webhook *store.Webhook) error {
	l, err := decode[letter](webhook.Data)
	if err != nil {
		return err
	}
	f, err := k.env.Versions.Load(ctx, l.FlowVersion)
	if err != nil {
		return err
	}
	// No variable of the call's, so that no client chooses where a transcript goes.
	report, own := graph.Of(f).Report, flowservers.Variables(f, k.env.Variables)
	address, err := own.URL(report.WebhookURL)
	if err != nil {
		return err
	}
	_, err = k.post(ctx, address, l.Body, report.WebhookTimeout, own.Secrets())
	return err
}

// post is a custom function's request, which Retell signs and words in the same way.
func (k *Keeper) post(ctx context.Context, address string, body []byte, timeout time.Duration, secrets []string) (reply string, err error) {
	tools := k.sender.Open(nil)
	defer tools.Close()
	result := tools.Call(ctx, &nodes.ToolCall{
		Kind: nodes.ToolCustom, Name: "webhook", Timeout: timeout, Secrets: secrets,
		Endpoint: &nodes.Endpoint{URL: address, Method: http.MethodPost, Body: body},
	})
	if result.Failure != "" || result.IsError {
		status, _, _ := strings.Cut(result.Text, ":") // the receiver's words may repeat the transcript
		return "", errors.New(cmp.Or(result.Failure, status))
	}
	return result.Text, nil
}
