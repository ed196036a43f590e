package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/adapter/knowledge"
	"github.com/callflow/callflow/internal/drive/ahead"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/llm"
	"github.com/callflow/callflow/nodes"
)

type modelFlags struct {
	options llm.Options
	renames []string
	extra   string
}

// modelFlag adds --model and the flags that go with it. The function that it
// returns gives the model, or nil without --model.
func modelFlag(cmd *cobra.Command) func() (nodes.Model, error) {
	m := addModelFlags(cmd)
	return func() (nodes.Model, error) {
		if m.options.Model != "" {
			return m.client()
		}
		for _, name := range []string{"fallback-model", "fallback-after", "model-map", "model-choose-first", "model-extra", "model-timeout", "model-retry-for"} {
			if flag := cmd.Flags().Lookup(name); flag.Value.String() != flag.DefValue {
				return nil, usagef("--%s needs --model", name)
			}
		}
		return nil, nil
	}
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	var m modelFlags
	flags := cmd.Flags()
	flags.StringVar(&m.options.Model, "model", "", "use the model `NAME` at OPENAI_BASE_URL, with OPENAI_API_KEY")
	flags.StringVar(&m.options.Fallback, "fallback-model", "", "try the model `NAME` when the first has failed or is slow")
	flags.DurationVar(&m.options.FallbackAfter, "fallback-after", 1500*time.Millisecond, "race the fallback against a request that has given nothing for this `DURATION`; 0 for never")
	flags.StringArrayVar(&m.renames, "model-map", nil, "where a flow names one model, use another, as `FLOW=SERVER` (repeatable)")
	flags.BoolVar(&m.options.ChooseFirst, "model-choose-first", false, "make the model choose an edge or stay before it may speak; for small models")
	flags.StringVar(&m.extra, "model-extra", "", "add the fields of this `JSON` object to each request to the model; null removes one")
	flags.DurationVar(&m.options.StallTimeout, "model-timeout", 30*time.Second, "wait this `DURATION` for the first or next piece of the model's reply")
	flags.DurationVar(&m.options.RetryFor, "model-retry-for", 5*time.Second, "retry a failed request to the model within this `DURATION`; 0 for never")
	return &m
}

// bystander returns the model of this name, or else --model, for a part other than
// the agent's. It has no fallback, which would change who judges without a word.
func (m *modelFlags) bystander(name string) (nodes.Model, error) {
	other := *m
	other.options.Model = cmp.Or(name, m.options.Model)
	other.options.Fallback = ""
	return other.client()
}

func (m *modelFlags) client() (nodes.Model, error) {
	options := m.options
	options.BaseURL = os.Getenv("OPENAI_BASE_URL")
	options.APIKey = os.Getenv("OPENAI_API_KEY")
	switch {
	case options.BaseURL == "" && options.APIKey == "":
		return nil, usagef("--model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own")
	case options.StallTimeout <= 0:
		return nil, usagef("--model-timeout must be more than 0")
	case options.RetryFor < 0:
		return nil, usagef("--model-retry-for cannot be negative")
	case options.FallbackAfter < 0:
		return nil, usagef("--fallback-after cannot be negative")
	}
	// To package llm, 0 is the default.
	options.RetryFor = cmp.Or(options.RetryFor, -1)
	options.FallbackAfter = cmp.Or(options.FallbackAfter, -1)
	var err error
	options.Models, err = parseModelMap(m.renames)
	if err != nil {
		return nil, err
	}
	options.ExtraBody, err = parseModelExtra(m.extra)
	if err != nil {
		return nil, err
	}
	client, err := llm.New(options)
	if err != nil {
		return nil, usageError{err}
	}
	return client, nil
}

func parseModelMap(pairs []string) (map[string]string, error) {
	models := map[string]string{}
	for _, pair := range pairs {
		inFlow, onServer, _ := strings.Cut(pair, "=")
		if inFlow == "" || onServer == "" {
			return nil, usagef("--model-map takes FLOW=SERVER, such as gpt-4.1=qwen3, not %q", pair)
		}
		models[inFlow] = onServer
	}
	return models, nil
}

func parseModelExtra(text string) (map[string]any, error) {
	var written map[string]json.RawMessage // raw, so that a long seed keeps its digits
	err := json.Unmarshal([]byte(cmp.Or(text, "{}")), &written)
	if err != nil || written == nil {
		return nil, usagef(`--model-extra takes a JSON object, such as '{"max_tokens": 200}'`)
	}
	fields := map[string]any{}
	for name, value := range written {
		fields[name] = value
	}
	return fields, nil
}

// lookaheadFlag adds --lookahead. The function that it returns gives nil without the flag.
func lookaheadFlag(cmd *cobra.Command) func() (*interpreter.Lookahead, error) {
	ways := cmd.Flags().Int("lookahead", 0, "while the model chooses, start the next request for the `N` likeliest ways; it costs tokens")
	return func() (*interpreter.Lookahead, error) {
		switch {
		case *ways == 0:
			return nil, nil
		case *ways < 0 || *ways > ahead.MaxWays:
			return nil, usagef("--lookahead must be from 0 to %d", ahead.MaxWays)
		case cmd.Flag("model").Value.String() == "":
			return nil, usagef("--lookahead needs --model")
		}
		return interpreter.NewLookahead(*ways), nil
	}
}

// embeddingsFlag adds --embeddings-model. The function that it returns gives nil without it.
func embeddingsFlag(cmd *cobra.Command) func() (*knowledge.Embedder, error) {
	model := cmd.Flags().String("embeddings-model", "", "search knowledge bases by meaning, with the embeddings of the model `NAME`")
	address := cmd.Flags().String("embeddings-url", "", "find that model at this base `URL`, with CALLFLOW_EMBEDDINGS_KEY, and not at OPENAI_BASE_URL")
	return func() (*knowledge.Embedder, error) {
		embedder := &knowledge.Embedder{Model: *model, BaseURL: *address, Key: os.Getenv("CALLFLOW_EMBEDDINGS_KEY")}
		switch {
		case *model == "" && *address != "":
			return nil, errors.New("--embeddings-url needs --embeddings-model")
		case *model == "":
			return nil, nil
		case *address == "":
			embedder.BaseURL = cmp.Or(strings.TrimSpace(os.Getenv("OPENAI_BASE_URL")), "https://api.openai.com/v1")
			embedder.Key = cmp.Or(embedder.Key, strings.TrimSpace(os.Getenv("OPENAI_API_KEY")))
		}
		if _, err := guard.ParseURL(embedder.BaseURL); err != nil {
			return nil, fmt.Errorf("--embeddings-url: %w", err)
		}
		return embedder, nil
	}
}
