package record_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

func (c *call) save(t *testing.T, folder string) (diff string, err error) {
	replay := c.replay(nil)
	r, err := record.Parse(c.file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return r.Save(t.Context(), filepath.Join(folder, "a.scenario.yaml"), replay, nil)
}

func gate(condition string) string {
	return `
nodes:
  - {id: gate, type: branch, edges: [{when: '` + condition + `', to: open}], else: shut}
  - {id: open, type: end}
  - {id: shut, type: end}
`
}

func TestSavingSaysWhereASecretSendsTheScenarioAnotherWay(t *testing.T) {
	diff, err := dial(t, gate("len(token) == 6"), "token", "abcdef").save(t, t.TempDir())
	if err != nil || !strings.Contains(diff, "-enter open\n+enter shut\n") {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestASavedSecretStillEqualsItsConstant(t *testing.T) {
	for condition, secret := range map[string]string{`token == "abcdef"`: "abcdef", "token == 4321": "4321"} {
		if diff, err := dial(t, gate(condition), "token", secret).save(t, t.TempDir()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", condition, err, diff)
		}
	}
}

func TestARefusedSaveWritesNothing(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "a.flow.json"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := orderCall(t).save(t, folder); !errors.Is(err, fs.ErrExist) {
		t.Errorf("over a file: %v", err)
	}
	offer := interpreter.Input{Kind: interpreter.InputOffer, Tools: []interpreter.OfferedTool{{Kind: nodes.ToolHost, Name: "pay"}}}
	if _, err := dial(t, orders).step(offer).save(t, folder); err == nil || !strings.Contains(err.Error(), "tools that a host offers") {
		t.Errorf("with offered tools: %v", err)
	}
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}
