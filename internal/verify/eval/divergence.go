package eval

import (
	"slices"
)

// A Divergence is the last node up to which some failed runs went as a good one did.
type Divergence struct {
	// Node is "" if they took the whole path of a good run, and so differ only in what was said or called.
	Node string `json:"node"`
	// FailedTo and PassedTo are where each went next, or "" for no further.
	FailedTo string `json:"failed_to"`
	PassedTo string `json:"passed_to"`
	// Runs are the numbers of the failed runs.
	Runs []int `json:"runs"`
}

// divergences holds each failed run against the good run that it follows longest. The commonest comes first.
func divergences(runs []*Run) (found []Divergence) {
	var good [][]string
	for _, run := range runs {
		if run.Status == Passed {
			good = append(good, run.Path)
		}
	}
	for _, run := range runs {
		if run.Status != Failed || good == nil {
			continue
		}
		own := diverge(run.Path, good)
		index := slices.IndexFunc(found, func(d Divergence) bool { return d.Node == own.Node && d.FailedTo == own.FailedTo })
		if index < 0 {
			index = len(found)
			found = append(found, own)
		}
		found[index].Runs = append(found[index].Runs, run.Number)
	}
	slices.SortStableFunc(found, func(a, b Divergence) int { return len(b.Runs) - len(a.Runs) })
	return found
}

func diverge(path []string, good [][]string) (d Divergence) {
	longest := 0
	for _, other := range good {
		if slices.Equal(path, other) {
			return Divergence{}
		}
		shared := 0
		for shared < min(len(path), len(other)) && path[shared] == other[shared] {
			shared++
		}
		if shared > longest {
			longest = shared
			d = Divergence{Node: path[shared-1], FailedTo: nodeAt(path, shared), PassedTo: nodeAt(other, shared)}
		}
	}
	return d
}

func nodeAt(path []string, index int) string {
	if index < len(path) {
		return path[index]
	}
	return ""
}
