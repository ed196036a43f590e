package studio

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/store"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/pasttest"
	"github.com/callflow/callflow/internal/testkit/storetest"
)

// BenchmarkCalls times the page's requests over 100,000 calls. Each gives a page of the list and the whole chart.
func BenchmarkCalls(b *testing.B) {
	all := refundCalls(b, 100_000)
	b.Run("folder", func(b *testing.B) {
		records := b.TempDir()
		pasttest.Write(b, records, all...)
		timeCalls(b, Options{RecordDir: records}, nil)
	})
	for _, kind := range storetest.Kinds {
		b.Run(kind, func(b *testing.B) {
			db := openStore(b, storetest.New(b, kind))
			storeCalls(b, db, all...)
			timeCalls(b, Options{}, db)
		})
	}
}

func timeCalls(b *testing.B, options Options, db *store.Store) {
	flows := b.TempDir()
	text, err := os.ReadFile(refundsFlow)
	testkit.Must(b, err)
	testkit.Must(b, os.WriteFile(filepath.Join(flows, "refunds.yaml"), text, 0o600))
	var env *server.Env
	restart := func() {
		env = &server.Env{Store: db}
		start(b, flows, options, env)
	}
	get := func(path string) gjson.Result {
		request, response := httptest.NewRequest(http.MethodGet, "/studio/api/agents/refunds/history"+path, nil), httptest.NewRecorder()
		request.Header.Set("X-API-Key", editorKey)
		env.Mux.ServeHTTP(response, request)
		if response.Code != 200 {
			b.Fatal(response.Body)
		}
		return gjson.Parse(response.Body.String())
	}
	b.Run("first page", func(b *testing.B) {
		for b.Loop() {
			restart()
			get("")
		}
	})
	b.Run("reading all", func(b *testing.B) {
		before := heapInUse()
		for b.Loop() {
			restart()
			for unread := true; unread; {
				unread = get("").Get("unread").Int() > 0
			}
		}
		b.ReportMetric((heapInUse()-before)/float64(b.N)/1e6, "MB-held")
	})
	for _, c := range [][2]string{
		{"last page", "?page=2000"}, {"search", "?q=teapot"}, {"one edge", "?spot=edge:ask%231"}, {"slowest", "?order=slowest"},
		{"sweep", "?fresh"}, {"one call", "/c0"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				if answer := get(c[1]); answer.Get("calls.#").Int()+answer.Get("steps.#").Int() == 0 {
					b.Fatal(answer.Raw)
				}
			}
		})
	}
}

func heapInUse() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
