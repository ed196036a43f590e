package main

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"github.com/callflow/callflow/interpreter"
)

func TestJSONHasAFigureForEveryJob(t *testing.T) {
	var out bytes.Buffer
	if err := run(&out, true, time.Microsecond); err != nil {
		t.Fatal(err)
	}
	var results map[string]map[string]float64
	if err := json.Unmarshal(out.Bytes(), &results); err != nil || len(results) != 4 {
		t.Fatalf("%v in %s", err, &out)
	}
	for _, name := range []string{"route", "route_when", "turn", "saved_turn"} {
		if f := results[name]; len(f) != 3 || f["callflow"] <= 0 || f["eino"] <= 0 || f["floor"] <= 0 {
			t.Errorf("%s: got %v", name, f)
		}
	}
}

func TestAWrongResultStopsTheRun(t *testing.T) {
	w := workloads()[0]
	w.callflow = callflowRoute([2]string{`when: tier == "gold"`, `when: total > 500`})
	if _, err := w.measure(time.Microsecond); err == nil {
		t.Error("a route that ends at the wrong node was timed")
	}
}

// BenchmarkCallflow is for profiling: an operation is a whole call.
func BenchmarkCallflow(b *testing.B) {
	for _, w := range workloads() {
		b.Run(w.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := w.callflow(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkLaterTurns times the hundred turns that follow the 10th and the 1,000th.
func BenchmarkLaterTurns(b *testing.B) {
	const window = 100
	f := callflowRing()
	var early, late time.Duration
	for b.Loop() {
		session := must(interpreter.NewSession(f, interpreter.Options{Variables: variables}))
		play := func(from, to int) time.Duration {
			start := time.Now()
			for turn := from; turn < to; turn++ {
				check(callflowTurn(session, turn))
			}
			return time.Since(start)
		}
		play(0, 10)
		early += play(10, 10+window)
		play(10+window, 1000)
		late += play(1000, 1000+window)
	}
	b.ReportMetric(float64(early)/float64(b.N*window), "ns/turn-10")
	b.ReportMetric(float64(late)/float64(b.N*window), "ns/turn-1000")
}
