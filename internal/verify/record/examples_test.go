package record_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/scenario"
)

func TestEveryExampleReplaysToTheSameBytes(t *testing.T) {
	paths, err := scenario.Find("../../../examples")
	if err != nil || len(paths) == 0 {
		t.Fatalf("%d scenarios: %v", len(paths), err)
	}
	var suite scenario.Suite
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s, f, err := suite.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			played := scenario.Play(t.Context(), f, s, scenario.Options{})
			var file bytes.Buffer
			if err := record.Write(&file, f, played.Options, played.Inputs); err != nil {
				t.Fatal(err)
			}
			if token := s.Call.Variables["mcp_token"]; token != "" && bytes.Contains(file.Bytes(), []byte(token)) {
				t.Errorf("the record holds the token:\n%s", &file)
			}
			r, err := record.Parse(file.Bytes())
			if err != nil {
				t.Fatal(err)
			}
			want, err := os.ReadFile(golden.PathOf(path))
			if err != nil {
				t.Fatal(err)
			}
			for _, changed := range []*flow.Flow{nil, f} {
				replay, err := r.Replay(changed)
				if err != nil {
					t.Fatal(err)
				}
				if got := golden.Render(r.Flow, replay.Events); replay.Divergence != nil || !bytes.Equal(got, want) {
					t.Errorf("it parts %+v\n%s", replay.Divergence, golden.Diff(want, got))
				}
				saved := filepath.Join(t.TempDir(), "saved.scenario.yaml")
				if diff, err := r.Save(t.Context(), saved, replay, changed); err != nil || diff != "" {
					t.Fatalf("saving: %v\n%s", err, diff)
				}
				if outcome := suite.Verify(t.Context(), saved, scenario.Options{}, false); outcome.Err != nil {
					t.Errorf("the saved scenario fails: %v", outcome.Err)
				}
			}
		})
	}
}
