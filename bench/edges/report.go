package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"github.com/callflow/callflow/nodes"
)

type tally struct{ right, asked int }

func (t *tally) add(right bool) {
	t.asked++
	if right {
		t.right++
	}
}

// String gives the share, with its 95% Wilson interval.
func (t tally) String() string {
	if t.asked == 0 {
		return "-"
	}
	const z = 1.96
	n := float64(t.asked)
	share := float64(t.right) / n
	centre := (share + z*z/(2*n)) / (1 + z*z/n)
	margin := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n)) / (1 + z*z/n)
	return fmt.Sprintf("%d/%d %.0f%% (%.0f-%.0f)", t.right, t.asked, 100*share, 100*max(centre-margin, 0), 100*(centre+margin))
}

type result struct {
	way             string
	edge, stay, all tally
	// failed counts the requests that got no usable reply. Each counts as wrong, too.
	failed int
}

// failuresAtStart is how many requests may fail before any succeeds; more mean a wrong address or name.
const failuresAtStart = 5

func measure(ctx context.Context, model nodes.Model, w way, items []item, progress io.Writer) (result, error) {
	measured := result{way: w.name}
	for i, asked := range items {
		got, err := w.choose(ctx, model, asked)
		if err != nil {
			measured.failed++
			got = err.Error()
		}
		if err != nil && (ctx.Err() != nil || measured.failed == i+1 && i+1 == min(failuresAtStart, len(items))) {
			return measured, err
		}
		right := got == asked.want
		measured.all.add(right)
		if asked.want == "" {
			measured.stay.add(right)
		} else {
			measured.edge.add(right)
		}
		fmt.Fprintf(progress, "%s %d/%d\twant %q\tgot %q\t%s\n", w.name, i+1, len(items), asked.want, got, asked.utterance)
	}
	return measured, nil
}

func report(out io.Writer, results []result) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "way\tright edge\tright stay\tall\tfailed")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\n", r.way, r.edge, r.stay, r.all, r.failed)
	}
	return table.Flush()
}
