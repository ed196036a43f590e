package interpreter_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/interpreter"
)

func TestTheCoreLinksNoAdapter(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "../flow", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	const own = "github.com/callflow/callflow/"
	if !strings.Contains(string(listed), own+"nodes\n") {
		t.Fatalf("go list gave %s", listed)
	}
	for _, path := range strings.Fields(string(listed)) {
		for _, banned := range []string{
			"modernc.org", "sqlite", "pgx", "river", "quickjs", "mcp", "modelcontextprotocol", "openai", own + "llm", own + "tools", own + "internal/adapter/guard",
		} {
			if strings.Contains(path, banned) {
				t.Errorf("flow and interpreter link %s", path)
			}
		}
	}
}

const ringFlow = `nodes: [{id: a, say: "Thank you {{name}}, this is a step.", edges: [{when: last_user_message contains "next", to: a}]}]`

func afterTurns(t *testing.T, f *flow.Flow, turns int) *interpreter.Session {
	session, err := interpreter.NewSession(f, interpreter.Options{Variables: map[string]string{"name": "Ada"}})
	if err == nil {
		_, err = session.Step(interpreter.Input{Kind: interpreter.InputStart})
	}
	for turn := 0; turn < turns && err == nil; turn++ {
		_, err = session.Step(interpreter.Input{Kind: interpreter.InputUser, Text: fmt.Sprint("on to the next step, number ", turn)})
	}
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func TestAnIdleSessionHoldsAtMost4KB(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first leaves what pools hold
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	f, sessions := parseFlow(t, ringFlow), make([]*interpreter.Session, 2000)
	before := heap()
	for i := range sessions {
		sessions[i] = afterTurns(t, f, 10)
	}
	each := (heap() - before) / len(sessions)
	runtime.KeepAlive(sessions)
	t.Logf("%d bytes a session", each)
	if each > 4000 {
		t.Error("that is more than 4 KB")
	}
}

func TestALateTurnAllocatesNoMoreThanAnEarlyOne(t *testing.T) {
	allocations := func(turns int) float64 {
		session := afterTurns(t, parseFlow(t, ringFlow), turns)
		return testing.AllocsPerRun(50, func() {
			if _, err := session.Step(interpreter.Input{Kind: interpreter.InputUser, Text: "next"}); err != nil {
				t.Fatal(err)
			}
		})
	}
	if early, late := allocations(10), allocations(1000); late > early {
		t.Errorf("turn 10 allocates %v times, and turn 1,000 %v", early, late)
	}
}
