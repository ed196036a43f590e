// Command edges measures how well a model chooses among a node's prompt edges, beside
// a plain prompt that asks the same model for a label. docs/edge-choice.md has the method.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/callflow/callflow/llm"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "edges:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, arguments []string, out, progress io.Writer) error {
	flags := flag.NewFlagSet("edges", flag.ContinueOnError)
	data := flags.String("data", "", "a `FILE` of domain, intent and utterance, between tabs, under a heading")
	model := flags.String("model", "", "the model `NAME` at OPENAI_BASE_URL, with OPENAI_API_KEY")
	size := flags.Int("n", 300, "how many requests to ask; a sixth of them fit no edge")
	seed := flags.Uint64("seed", 1, "picks the sample")
	tuning := flags.Bool("tuning", false, "sample the half of the data that is for tuning prompts, and not the half for results")
	only := flags.String("only", "", "ask only in this `WAY`: default, choose-first or plain")
	extra := flags.String("body", "{}", "more fields for each request, as `JSON`")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if *data == "" || *model == "" {
		return errors.New("give -data and -model")
	}
	options := llm.Options{
		BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"), Model: *model,
		StallTimeout: 10 * time.Minute, Timeout: 10 * time.Minute,
	}
	if err := json.Unmarshal([]byte(*extra), &options.ExtraBody); err != nil {
		return fmt.Errorf("-body: %w", err)
	}
	set, err := readDataset(*data)
	if err != nil {
		return err
	}
	items, err := set.sample(*size, *seed, *tuning)
	if err != nil {
		return err
	}
	var results []result
	for _, w := range ways {
		if w.name != cmp.Or(*only, w.name) {
			continue
		}
		options.ChooseFirst = w.chooseFirst
		client, err := llm.New(options)
		if err != nil {
			return err
		}
		measured, err := measure(ctx, client, w, items, progress)
		client.Close()
		if err != nil {
			return err
		}
		results = append(results, measured)
	}
	if results == nil {
		return errors.New("-only takes default, choose-first or plain")
	}
	return report(out, results)
}
