package calls

import "slices"

// latency has, as llm, the caller's waits for the first word of a turn, in milliseconds.
type latency struct {
	LLM spread `json:"llm"`
}

type spread struct {
	Min    float64   `json:"min"`
	P50    float64   `json:"p50"`
	P90    float64   `json:"p90"`
	P95    float64   `json:"p95"`
	P99    float64   `json:"p99"`
	Max    float64   `json:"max"`
	Count  int       `json:"num"`
	Values []float64 `json:"values"`
}

func latencyOf(waits []float64) *latency {
	if len(waits) == 0 {
		return nil
	}
	sorted := slices.Sorted(slices.Values(waits))
	at := func(percent int) float64 { return sorted[max((len(sorted)*percent+99)/100-1, 0)] }
	return &latency{spread{at(0), at(50), at(90), at(95), at(99), at(100), len(waits), waits}}
}

// tokenUsage has the tokens of each request to the model.
type tokenUsage struct {
	Average  float64   `json:"average"`
	Requests int       `json:"num_requests"`
	Values   []float64 `json:"values"`
}

func tokenUsageOf(tokens []float64) *tokenUsage {
	if len(tokens) == 0 {
		return nil
	}
	sum := 0.0
	for _, count := range tokens {
		sum += count
	}
	return &tokenUsage{sum / float64(len(tokens)), len(tokens), tokens}
}
