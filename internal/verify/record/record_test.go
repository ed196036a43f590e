package record_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
)

var update = flag.Bool("update", false, "rewrite the fixture of the current format")

const fixture = "testdata/v2.record.jsonl"

func TestTheFormatIsAsCommitted(t *testing.T) {
	c := orderCall(t)
	if *update {
		if err := os.WriteFile(fixture, c.file.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	committed, err := os.ReadFile(fixture)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(committed), c.file.String()); diff != "" {
		t.Errorf("a change of format needs a new version (-committed +written):\n%s", diff)
	}
	c.file = *bytes.NewBuffer(committed)
	c.wantSameReplay()
}

func TestRecordsOfEveryFormatReplay(t *testing.T) {
	paths, _ := filepath.Glob("testdata/v*.record.jsonl")
	if len(paths) < 6 {
		t.Fatalf("only %v are left", paths)
	}
	for _, path := range paths {
		kept, err := record.Load(path)
		testkit.Must(t, err)
		for _, changed := range []*flow.Flow{nil, kept.Flow} {
			result, err := kept.Replay(changed)
			testkit.Must(t, err)
			if result.Divergence != nil || len(result.Inputs) != len(kept.Steps) {
				t.Errorf("%s: %d of %d steps, and %v", path, len(result.Inputs), len(kept.Steps), result.Divergence)
			}
		}
	}
}

func TestARecordReplaysUpToACutAtAnyByte(t *testing.T) {
	c := orderCall(t)
	whole := c.file.Bytes()
	for size := range len(whole) {
		steps := bytes.Count(whole[:size+1], []byte("\n")) - 1 // a line is whole without its line break
		r, err := record.Parse(whole[:size])
		if steps < 1 {
			if !errors.Is(err, record.ErrNoSteps) {
				t.Fatalf("cut at %d: %v", size, err)
			}
			continue
		}
		if err != nil || len(r.Steps) != steps || r.Cut != (whole[size] != '\n' && whole[size-1] != '\n') {
			t.Fatalf("cut at %d: want %d steps, got %+v, %v", size, steps, r, err)
		}
		if bytes.IndexByte(whole[size-2:size+1], '\n') < 0 {
			continue // the same steps as at the start of this line
		}
		result, err := r.Replay(nil)
		if err != nil || result.Divergence != nil || len(result.Inputs) != steps || !cmp.Equal(result.Events, c.events[:len(result.Events)]) {
			t.Fatalf("cut at %d: %+v, %v", size, result, err)
		}
	}
}

func TestARecordAsItMayBeSaved(t *testing.T) {
	c := orderCall(t)
	whole := c.file.String()
	var indented bytes.Buffer
	for line := range strings.Lines(whole) {
		if err := json.Indent(&indented, []byte(line), "", "  "); err != nil {
			t.Fatal(err)
		}
	}
	for _, text := range []string{
		"\uFEFF" + whole, strings.ReplaceAll(whole, "\n", "\r\n\r\n"), indented.String(), whole + `{"input":{"ki` + "\x00\x00", whole + `{"input":{"ki` + "\n",
	} {
		c.file = *bytes.NewBufferString(text)
		c.wantSameReplay()
	}
}

func TestBadRecordsAreRefusedWithTheCause(t *testing.T) {
	whole := orderCall(t).file.String()
	for want, text := range map[string]string{
		"not the record of a call":                    orders,
		`one starts with {"callflow_record":`:         `{"nodes": []}`,
		"format 5, from a newer callflow":             `{"callflow_record":5,"files":7}`,
		"line 1 is damaged":                           strings.Replace(whole, `"files":`, `"files"`, 1),
		"line 4 is damaged: invalid character":        strings.Replace(whole, `"Hello?"`, `Hello?`, 1),
		"line 2 is damaged: it has no input":          strings.Replace(whole, `"input"`, `"inpt"`, 1),
		"line 2 is damaged: an entered event":         strings.Replace(whole, `"edge":`, `"edg":`, 1),
		"line 10 is damaged: a second record":         whole + whole,
		"the flow in the record does not load: flow.": strings.Replace(whole, `"else":"plain"`, `"else":"gone"`, 1),
	} {
		if _, err := record.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.record.jsonl")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 256<<20+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := record.Load(path); err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Error(err)
	}
}

func TestAnEditedRecordParts(t *testing.T) {
	c := orderCall(t)
	c.file = *bytes.NewBufferString(strings.Replace(c.file.String(), "total > 100", "total > 200", 1))
	if parting := c.replay(nil).Divergence; parting == nil || parting.Node != "lookup" {
		t.Errorf("it parts %+v", parting)
	}
}

func TestARecordHoldsTheFlowsOtherFiles(t *testing.T) {
	f, err := flow.LoadFS(fstest.MapFS{
		"flows/main.yaml": {Data: []byte(`nodes: [{id: c, type: component, component_id: shared}]`)},
		"flows/shared.json": {Data: []byte(`{"start_node_id": "hi", "nodes": [{"id": "hi", "say": "Hello."}],
			"mcps": [{"id": "m", "url": "https://example.com", "headers": {"Cookie": "in-component"}}]}`)},
	}, "flows/main.yaml")
	if err != nil {
		t.Fatal(err)
	}
	c := dialWith(t, f, interpreter.Options{Chat: true}).user("bad \xff\xfe bytes")
	c.wantAbsent(t, "in-component")
	if c.session.Node() != "c/hi" {
		t.Fatalf("the call is at %s", c.session.Node())
	}
	c.wantSameReplay()
}

type fullDisk struct{ writes int }

func (d *fullDisk) Write([]byte) (int, error) {
	d.writes++
	return 0, io.ErrShortWrite
}

func TestARecorderStopsAtItsFirstError(t *testing.T) {
	c, disk := dial(t, orders), &fullDisk{}
	recorder := interpreter.NewRecorder(disk, c.flow, interpreter.Options{})
	for range 2 {
		if err := recorder.Record(c.session, interpreter.Input{Kind: interpreter.InputStart}, interpreter.Output{}); !errors.Is(err, io.ErrShortWrite) || disk.writes != 1 {
			t.Errorf("%v after %d writes", err, disk.writes)
		}
	}
	if err := (*interpreter.Recorder)(nil).Record(c.session, interpreter.Input{}, interpreter.Output{}); err != nil {
		t.Error(err)
	}
}

func FuzzReplay(f *testing.F) {
	f.Add(orderCall(f).file.Bytes())
	changed := parse(f, orders)
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := record.Parse(data)
		if err != nil {
			return
		}
		for _, on := range []*flow.Flow{nil, changed} {
			if result, err := r.Replay(on); err == nil && len(result.Inputs) > len(r.Steps) {
				t.Errorf("%d inputs from %d steps", len(result.Inputs), len(r.Steps))
			}
		}
	})
}
