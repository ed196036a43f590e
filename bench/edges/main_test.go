package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

func writeData(t *testing.T) string {
	rows := "domain\tintent\tutterance\n" + strings.Repeat("bank\tpay_bill\tpay it\n", 6) + strings.Repeat("bank\tbalance\thow much\n", 4) +
		"oos\toos\tsing\noos\toos\tdance\n"
	path := filepath.Join(t.TempDir(), "data.tsv")
	testkit.Must(t, os.WriteFile(path, []byte(rows), 0o644))
	return path
}

func TestEachWayIsScored(t *testing.T) {
	for way, c := range map[string]struct {
		reply llmtest.Reply
		want  string
	}{
		"default":      {llmtest.Say("Pardon?"), "default 0/5 0% (0-43) 1/1 100% (21-100) 1/6"},
		"choose-first": {llmtest.Call("transition_to_pay_bill", "{}"), "choose-first 3/5 60% (23-88) 0/1 0% (0-79) 3/6"},
		"plain":        {llmtest.Say("Label: Balance."), "plain 2/5 40% (12-77) 0/1 0% (0-79) 2/6"},
	} {
		t.Setenv("OPENAI_BASE_URL", llmtest.Script(t, slices.Repeat([]llmtest.Reply{c.reply}, 6)...).URL)
		var out strings.Builder
		testkit.Must(t, run(t.Context(), []string{"-data", writeData(t), "-model", "m", "-n", "6", "-only", way}, &out, io.Discard))
		testkit.Contains(t, strings.Join(strings.Fields(out.String()), " "), c.want)
	}
}

func TestTuningAndResultsShareNoItem(t *testing.T) {
	set, err := readDataset(writeData(t))
	testkit.Must(t, err)
	for tuning, want := range map[bool]string{false: "sing", true: "dance"} {
		items, err := set.sample(6, 7, tuning)
		testkit.Must(t, err)
		testkit.Equal(t, items[5].utterance, want)
	}
}

func TestAPlainAnswerIsReadKindly(t *testing.T) {
	for answer, want := range map[string]string{
		"It is `order_status`.": "order_status", "order": "order", "None, though order is near": "", "reorder": "", "Order status or order": "order_status",
	} {
		testkit.Equal(t, labelIn(answer, []string{"order", "order_status"}), want)
	}
}
