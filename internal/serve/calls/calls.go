// Package calls keeps voice calls: while they run, so that they outlive their server, and
// afterwards, to be looked up, analysed and reported. It knows nothing of the voice protocols.
//
// A running call lives in memory, and writes its [Journal] behind it. Only a tool waits for that.
package calls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/spf13/pflag"
	"golang.org/x/time/rate"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/tools"
)

// Options say what becomes of calls.
type Options struct {
	// KeepFor is how long a call is kept after its end. With zero, calls live in memory only.
	KeepFor  server.Retention
	Webhooks bool
	// InboundURL, if set, is asked for the variables of each new call.
	InboundURL string
	Getenv     func(string) string
}

// A Keeper keeps the calls of one server. Set its options before its part starts.
type Keeper struct {
	Options
	env *server.Env
	// sender signs webhooks, and sends them through the guard.
	sender *tools.Box
	writer writer
	// storedFiles holds the hashes of the flows in records that are known to be in the store.
	storedFiles *lru.Cache[string, struct{}]

	stop       context.CancelFunc
	background sync.WaitGroup
}

// New returns a keeper with the options of a server without flags.
func New() *Keeper {
	stored, _ := lru.New[string, struct{}](4096) // the size is valid
	return &Keeper{Options: Options{KeepFor: server.Retention(30 * server.Day), Getenv: os.Getenv}, storedFiles: stored}
}

// Part starts after the one that opens the store, and before the voice endpoints.
func (k *Keeper) Part() server.Part {
	return server.Part{Name: "calls", Start: k.start, Flags: func(flags *pflag.FlagSet) {
		flags.Var(&k.KeepFor, "keep-calls", "keep each voice call this long after its end; 0 holds calls in memory only")
		flags.BoolVar(&k.Webhooks, "webhooks", false, "send call_started, call_ended and call_analyzed to each agent's webhook_url")
		flags.StringVar(&k.InboundURL, "inbound-webhook", "", "ask this `URL` for the variables of each new voice call")
	}}
}

// Durable reports whether running calls are stored. It is false for nil.
func (k *Keeper) Durable() bool { return k != nil && k.KeepFor > 0 }

func (k *Keeper) start(ctx context.Context, env *server.Env) (server.Stop, error) {
	k.env = env
	if err := k.openSender(); err != nil {
		return server.Stop{}, err
	}
	for _, route := range k.routes() {
		env.Gate.Add(env.Mux, route)
	}
	k.warnOfUnsent()
	env.Store.WorkOnCalls(k.work)
	env.Store.KeepCalls(time.Duration(k.KeepFor), env.Log)
	ctx, k.stop = context.WithCancel(ctx)
	k.writer = writer{store: env.Store, log: env.Log, wake: make(chan struct{}, 1), mayWarn: rate.NewLimiter(rate.Every(10*time.Second), 1)}
	for range env.Store.Writers() {
		k.background.Go(func() { k.writer.run(ctx) })
	}
	k.background.Go(func() { k.sweep(ctx) })
	return server.Stop{Close: k.close}, nil
}

func (k *Keeper) openSender() (err error) {
	key := cmp.Or(k.Getenv("CALLFLOW_SIGNING_KEY"), strings.TrimSpace(k.Getenv("CALLFLOW_API_KEY")))
	if key == "" && (k.Webhooks || k.InboundURL != "") {
		return errors.New("webhooks are signed, so set CALLFLOW_SIGNING_KEY to the key that their receiver checks them with")
	}
	if _, err := guard.ParseURL(k.InboundURL); err != nil && k.InboundURL != "" {
		return fmt.Errorf("--inbound-webhook: %w", err)
	}
	k.sender, err = tools.New(tools.Options{AllowHosts: k.env.AllowHosts, SigningKey: key, Logger: k.env.Log})
	return err
}

func (k *Keeper) warnOfUnsent() {
	for _, agent := range k.env.Agents.List() {
		if !k.Webhooks && agent.Flow != nil && graph.Of(agent.Flow).Report.WebhookURL != nil {
			k.env.Log.Warn("the agent has a webhook_url, but nothing is sent to it without --webhooks", "agent", agent.ID)
		}
	}
}

// lastWrites is how long a server that stops waits for the database.
const lastWrites = 5 * time.Second

func (k *Keeper) close() error {
	unwritten := k.writer.flush(lastWrites)
	k.stop()
	k.background.Wait()
	k.sender.Close()
	if unwritten > 0 {
		return fmt.Errorf("the latest turns of %d calls could not be stored", unwritten)
	}
	return nil
}
