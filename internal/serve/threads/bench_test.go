package threads_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/testkit/apitest"
	"github.com/callflow/callflow/internal/testkit/storetest"
	"github.com/callflow/callflow/nodes"
)

var (
	benchThreads = flag.Int("threads", 10_000, "the smaller number of stored threads in BenchmarkTurns")
	benchClients = flag.Int("clients", 32, "the number of clients in BenchmarkTurns")
)

type instantModel struct{}

func (instantModel) Complete(context.Context, *nodes.ModelRequest, func(string)) (nodes.ModelReply, error) {
	return nodes.ModelReply{Text: "Your order left the warehouse this morning."}, nil
}

// BenchmarkTurns sends send-message-sync over HTTP to random stored threads. The
// clients share the process with the server, and use a stored key.
func BenchmarkTurns(b *testing.B) {
	for _, kind := range storetest.Kinds {
		b.Run(kind, func(b *testing.B) {
			w := newWorld(b, storetest.New(b, kind))
			w.model, w.options.Limits.Rate = instantModel{}, 0
			c := w.start().as(w.newKey(store.Key{Tenant: "bench"}), "user")
			var ids []string
			for _, stored := range []int{*benchThreads, 10 * *benchThreads} {
				more := make([]string, stored-len(ids))
				load(b, c, len(more), "create-thread", func(int) body { return body{"defaultGenerationConfig": body{"clientTools": appTools}} },
					func(i int, reply apitest.Reply) { more[i] = reply.Text("thread.threadId") })
				ids = append(ids, more...)
				b.Run(fmt.Sprint("threads=", stored), func(b *testing.B) { turns(b, c, ids) })
			}
		})
	}
}

func turns(b *testing.B, c client, ids []string) {
	times := load(b, c, b.N, "send-message-sync", func(int) body { return apitest.Message(ids[rand.IntN(len(ids))], "Where is my order?") },
		func(_ int, reply apitest.Reply) {
			if reply.Text("status") != completed || reply.Text("messages.#") != "1" {
				b.Errorf("the turn gave %s", reply.Raw)
			}
		})
	slices.Sort(times)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "turns/s")
	b.ReportMetric(times[b.N/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[b.N*99/100].Seconds()*1000, "p99-ms")
}

// load makes count requests, and returns how long each took.
func load(b *testing.B, c client, count int, route string, request func(int) body, check func(int, apitest.Reply)) []time.Duration {
	times := make([]time.Duration, count)
	var next atomic.Int64
	var clients sync.WaitGroup
	for range *benchClients {
		clients.Go(func() {
			for i := int(next.Add(1) - 1); i < count; i = int(next.Add(1) - 1) {
				start := time.Now()
				reply, err := c.Post(context.Background(), route, request(i))
				times[i] = time.Since(start)
				if err != nil || reply.Status != 200 {
					b.Errorf("%s: %v %s", route, err, reply.Raw)
					return
				}
				check(i, reply)
			}
		})
	}
	clients.Wait()
	return times
}
