package agents

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
)

func saying(text string) string { return "nodes: [{id: a, say: " + text + "}]" }

type fixture struct {
	*testing.T
	*Catalog
	dir string
	log bytes.Buffer
}

func open(t *testing.T, files map[string]string) *fixture {
	f := &fixture{T: t, dir: t.TempDir()}
	for name, text := range files {
		f.write(name, text)
	}
	var err error
	f.Catalog, err = Open(f.dir, slog.New(slog.NewTextHandler(&f.log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) write(name, text string) {
	path := filepath.Join(f.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		f.Fatal(err)
	}
}

func TestWhichFilesAreAgents(t *testing.T) {
	f := open(t, map[string]string{
		"flow.yaml": saying("a"), "Sales.v2.YML": saying("b"), "orders/flow.yaml": saying("c"), "orders/returns.yaml": saying("d"),
		"broken.yaml": "nodes: [", "orders/ok.scenario.yaml": "turns: [", "orders/rules.yaml": "rules: []", "package.json": `{"name": "x"}`,
		"shared.json": `{"conversation_flow_component_id": "shared", "nodes": []}`, "notes.txt": "", ".#flow.yaml": saying("e"),
		".git/x.yaml": saying("f"), "node_modules/x.yaml": saying("g"), "a/orders.yaml": "rules: []",
	})
	var ids []string
	for _, agent := range f.List() {
		ids = append(ids, agent.ID)
	}
	if want := []string{"Sales.v2", "broken", "flow", "orders", "returns"}; !slices.Equal(ids, want) {
		t.Errorf("agents are %v, want %v", ids, want)
	}
	if _, err := f.Runnable("broken"); !errors.Is(err, ErrBroken) {
		t.Errorf("a broken agent gave %v", err)
	}
	if _, err := f.Runnable("order"); !errors.Is(err, ErrUnknown) || !strings.Contains(err.Error(), `"orders"`) {
		t.Errorf("a misspelt agent gave %v", err)
	}
}

func TestTheLastGoodFlowStays(t *testing.T) {
	f := open(t, map[string]string{"a.yaml": saying("one"), "b.yaml": saying("other")})
	first, other := f.Get("a"), f.Get("b")
	for _, broken := range []string{"", "nodes: [{id: a, next: nowhere}]", "node: []"} {
		f.write("a.yaml", broken)
		if now := f.Get("a"); !now.Broken || now.Flow != first.Flow || now.Version != first.Version || now.Problems.Error() == "" {
			t.Fatalf("after %q the agent is %+v", broken, now)
		}
	}
	if got := strings.Count(f.log.String(), "flow is broken"); got != 3 {
		t.Errorf("three faults were logged %d times:\n%s", got, &f.log)
	}
	f.write("a.yaml", saying("second"))
	if now := f.Get("a"); now.Broken || now.Flow == first.Flow || now.Version == first.Version {
		t.Errorf("after a repair the agent is %+v", now)
	}
	if f.Get("b").Flow != other.Flow {
		t.Error("an untouched agent got a new flow")
	}
	if err := os.Remove(first.Path); err != nil || f.Get("a") != nil {
		t.Errorf("a deleted agent is still served (%v)", err)
	}
}

func TestACopyDoesNotTakeOverAnID(t *testing.T) {
	f := open(t, map[string]string{"a.yaml": saying("one"), "old/a.yaml": saying("old")})
	f.write("a.json", `{"nodes": [{"id": "a", "say": "copy"}]}`)
	if err := f.Reload(); err != nil || filepath.Base(f.Get("a").Path) != "a.yaml" || strings.Contains(f.Get("a").Path, "old") {
		t.Errorf("the agent is %+v (%v)", f.Get("a"), err)
	}
	if got := strings.Count(f.log.String(), "same agent id"); got != 2 {
		t.Errorf("two clashes were logged %d times:\n%s", got, &f.log)
	}
}

func TestOneFileAndLinks(t *testing.T) {
	f := open(t, map[string]string{"..data/a.yaml": saying("one")}) // as Kubernetes mounts a ConfigMap
	link := filepath.Join(f.dir, "a.yaml")
	if err := os.Symlink("..data/a.yaml", link); err != nil {
		t.Skip(err)
	}
	single, err := Open(link, slog.New(slog.DiscardHandler))
	if err != nil || single.Get("a") == nil || f.Get("a") == nil {
		t.Errorf("the linked flow is not served (%v)", err)
	}
}

func TestWhatWillNotWorkIsLoggedOnLoad(t *testing.T) {
	f := open(t, map[string]string{"texts.yaml": "tool_call_strict_mode: true\nnodes: [{id: text, type: sms, say: Hi}]"})
	testkit.Contains(t, f.log.String(),
		`agent=texts on="[retell-socket openai]" node=text line=2 problem="send_sms gives an Error: result`,
		`on=[threads] node=text`, `line=1 problem="tool_call_strict_mode is not applied`)
}

func TestAChangeLoadsOnlyTheFlowsThatItTouches(t *testing.T) {
	component := func(text string) string {
		return `{"conversation_flow_component_id": "shared", "start_node_id": "x", "nodes": [{"id": "x", "say": "` + text + `"}]}`
	}
	f := open(t, map[string]string{
		"a.yaml": saying("a"), "b.yaml": saying("b"), "user.yaml": "nodes: [{id: c, type: component, component_id: shared}]",
	})
	loadedAgain := func(name, text string) (ids []string) {
		before := f.List()
		f.write(name, text)
		testkit.Must(t, f.Reload())
		for i, agent := range f.List() {
			if agent != before[i] {
				ids = append(ids, agent.ID)
			}
		}
		return ids
	}
	testkit.Equal(t, loadedAgain("shared.json", component("new")), []string{"user"})
	testkit.Equal(t, loadedAgain("a.yaml", saying("longer")), []string{"a"})
	testkit.Equal(t, loadedAgain("shared.json", component("changed")), []string{"user"})
}
