package interpreter

import (
	"bytes"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/recordfile"
)

// The rest of the recorder is tested with its reader, in internal/verify/record.
func TestARecordStopsAtItsLimitWithWholeLines(t *testing.T) {
	f, err := flow.Parse("flow.yaml", []byte("nodes: [{id: a, say: Hello.}]"))
	if err != nil {
		t.Fatal(err)
	}
	session, err := NewSession(f, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	recorder := NewRecorder(&file, f, Options{})
	recorder.written = recordfile.MaxBytes - 10
	err = recorder.Record(session, Input{Kind: InputSpeaking}, Output{})
	if err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") || file.Len() > 0 {
		t.Errorf("%v, after writing %q", err, &file)
	}
}
