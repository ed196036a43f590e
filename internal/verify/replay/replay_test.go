package replay_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/replay"
)

const call = `{"call_id": "a", "call_status": "ended", "transcript_with_tool_calls": [` +
	`{"role": "node_transition", "former_node_id": "begin", "new_node_id": "ask"}]}` + "\n"

func greeter(t *testing.T) *flow.Flow {
	t.Helper()
	f, err := flow.LoadFS(fstest.MapFS{"flow.yaml": {Data: []byte("nodes: [{id: ask, say: Hello.}]")}}, "flow.yaml")
	testkit.Must(t, err)
	return f
}

// written puts a file in a new working folder, and returns its name.
func written(t *testing.T, name, text string) string {
	t.Helper()
	folder := testkit.NewFolder(t)
	folder.Write(name, text)
	t.Chdir(folder.Path)
	return name
}

func TestTheCallsBeforeADamagedLineAreReplayed(t *testing.T) {
	calls := slices.Collect(replay.Path(t.Context(), written(t, "calls.jsonl", call+call[:40]), greeter(t)))
	if len(calls) != 2 || !calls[0].Same() || calls[0].Label() != "calls.jsonl a" || calls[1].Err == nil {
		t.Fatalf("got %+v", calls)
	}
	if got := calls[1].Err.Error(); !strings.HasPrefix(got, "calls.jsonl: the log is cut off") {
		t.Error(got)
	}
}

func TestALogWithNoFlowIsNotJudged(t *testing.T) {
	calls := slices.Collect(replay.Path(t.Context(), written(t, "call.json", call), nil))
	if len(calls) != 1 || calls[0].Same() || calls[0].Unjudged != replay.NeedsFlow {
		t.Errorf("got %+v", calls)
	}
}

func TestAnEndedContextStopsAList(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for replayed := range replay.Path(ctx, written(t, "calls.jsonl", strings.Repeat(call, 5)), greeter(t)) {
		errs = append(errs, replayed.Err)
		cancel()
	}
	if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
		t.Errorf("got %v", errs)
	}
}
