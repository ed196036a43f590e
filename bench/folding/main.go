// Command folding puts the same turns to a real model twice: one question at a time, and
// with the values folded into the edges. docs/latency.md has the method.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
)

//go:embed restaurant.yaml
var restaurant []byte

func main() {
	options := llm.Options{BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"), StallTimeout: 10 * time.Minute}
	flag.StringVar(&options.Model, "model", "", "the model `NAME` at OPENAI_BASE_URL, with OPENAI_API_KEY")
	flag.BoolVar(&options.ChooseFirst, "choose-first", false, "as callflow's --model-choose-first")
	count := flag.Int("n", 30, "how many turns to play")
	seed := flag.Uint64("seed", 1, "picks the turns")
	flag.Parse()
	client, err := llm.New(options)
	if err == nil {
		err = run(context.Background(), client, requests(*count, *seed), os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "folding:", err)
		os.Exit(1)
	}
}

type score struct {
	edges, values, wanted, requests int
	waits                           []time.Duration
}

// A countedModel counts its requests, and keeps the last failure.
type countedModel struct {
	nodes.Model
	requests int
	failure  error
}

func (m *countedModel) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	m.requests++
	reply, err := m.Model.Complete(ctx, request, onText)
	m.failure = errors.Join(m.failure, err)
	return reply, err
}

func run(ctx context.Context, model nodes.Model, all []request, out io.Writer) error {
	f, err := flow.Parse("restaurant.yaml", restaurant)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return errors.New("-n must be at least 1")
	}
	var plain, folded score
	for _, r := range all { // in turn, so that both meet the same load
		if err := errors.Join(plain.play(ctx, f, model, r, false), folded.play(ctx, f, model, r, true)); err != nil {
			return err
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "requests\tright edge\tright values\trequests a turn\tmedian wait")
	plain.print(table, "one at a time")
	folded.print(table, "folded")
	return table.Flush()
}

func (s *score) play(ctx context.Context, f *flow.Flow, model nodes.Model, r request, folds bool) error {
	session, err := interpreter.NewSession(f, interpreter.Options{})
	if err != nil {
		return err
	}
	counted := &countedModel{Model: model}
	driver := drive.Driver{Session: session}
	driver.Answer = func(ctx context.Context, effect interpreter.Effect) (interpreter.Input, error) {
		if folds {
			return driver.Ask(ctx, counted, effect.Request), counted.failure
		}
		reply, err := counted.Complete(ctx, effect.Request, nil)
		return interpreter.Input{Reply: reply}, err
	}
	began := time.Now()
	for _, in := range []interpreter.Input{{Kind: interpreter.InputStart}, {Kind: interpreter.InputUser, Text: r.words}} {
		if err := driver.Play(ctx, in); err != nil {
			return err
		}
	}
	s.waits = append(s.waits, time.Since(began))
	s.requests += counted.requests
	if session.Node() == r.node {
		s.edges++
	}
	for name, want := range r.values {
		s.wanted++
		if got, _ := session.Variable(name); got == want {
			s.values++
		}
	}
	return nil
}

func (s *score) print(w io.Writer, name string) {
	turns := len(s.waits)
	median := slices.Sorted(slices.Values(s.waits))[turns/2].Round(10 * time.Millisecond)
	fmt.Fprintf(w, "%s\t%d/%d\t%d/%d\t%.2f\t%s\n", name, s.edges, turns, s.values, s.wanted, float64(s.requests)/float64(turns), median)
}
