package studio

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	_ "github.com/callflow/callflow/examples" // offers its flows
	"github.com/callflow/callflow/internal/author/starter"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/scenario"
)

func (c *client) fileNames() (names []string) {
	entries, err := os.ReadDir(c.Path)
	testkit.Must(c.T, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestABlankFlowInAnEmptyFolder(t *testing.T) {
	c := open(t)
	c.expect(http.StatusOK, "POST", "agents", `{"name":"Büro-1"}`)
	testkit.Equal(t, c.fileNames(), []string{"Büro-1.yaml"})
	agent := c.agent("Büro-1")
	testkit.Equal(t, len(agent.Nodes), 2)
	testkit.Equal(t, len(agent.Problems), 0)
}

func TestACopyOfAnExamplePassesItsScenarios(t *testing.T) {
	c := open(t)
	examples := fetch[[]starter.Example](c, "GET", "examples", "")
	testkit.Equal(t, len(examples), 3)
	for _, example := range examples {
		name := "my-" + example.Name
		c.expect(http.StatusOK, "POST", "agents", `{"name":"`+name+`","example":"`+example.Name+`"}`)
		testkit.Equal(t, c.agent(name).Broken, false)
		testkit.Contains(t, c.Read(filepath.Join(name, name+".yaml")), "# "+example.About)
		paths, err := scenario.Find(filepath.Join(c.Path, name))
		testkit.Must(t, err)
		if len(paths) == 0 || len(paths) != example.Scenarios {
			t.Errorf("%s has %d scenarios, and promised %d", name, len(paths), example.Scenarios)
		}
		for _, path := range paths {
			testkit.Must(t, new(scenario.Suite).Verify(t.Context(), path, scenario.Options{}, false).Err)
		}
	}
	c.expect(http.StatusNotFound, "POST", "agents", `{"name":"x","example":"../payment"}`)
}

func TestAnUploadIsKeptAsItWasSaved(t *testing.T) {
	export := testkit.Folder{T: t, Path: "testdata"}.Read("export.json")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	testkit.Must(t, err)
	c := open(t)
	for _, upload := range []struct{ name, given, stored, text string }{
		{"bom", "Front desk (1).JSON", "bom.json", "\uFEFF" + export},
		{"wide", "export.txt", "wide.json", utf16},
		{"crlf", "flow.yml", "crlf.yaml", strings.ReplaceAll(starter.Blank, "\n", "\r\n")},
		{"faulty", "", "faulty.yaml", "nodes: [{id: a, say: Hi., next: nowhere}]"},
	} {
		c.expect(http.StatusOK, "POST", "uploads?name="+upload.name+"&file="+strings.ReplaceAll(upload.given, " ", "+"), upload.text)
		testkit.Equal(t, c.Read(upload.stored), upload.text)
		agent := c.agent(upload.name)
		testkit.Equal(t, agent.Broken, upload.name == "faulty")
		testkit.Equal(t, len(agent.Nodes) > 0, true)
	}
}

func TestAnUploadThatIsNoFlowLeavesNothing(t *testing.T) {
	c := open(t)
	for text, want := range map[string]string{
		"":                                   "the file is empty",
		"{\n\"nodes\": [\n":                  "cannot be read at line 2",
		"PK\x03\x04\x00\x00":                 "save the file as UTF-8",
		`{"nodes": [], "nodes": []}`:         "duplicate key",
		`{"nodes": []}`:                      "no nodes",
		`{"flow": "a.yaml", "turns": []}`:    "looks like a scenario",
		`{"response_engine": {"type": "x"}}`: "export it from the dashboard",
	} {
		testkit.Contains(t, c.expect(http.StatusUnprocessableEntity, "POST", "uploads?name=new&file=a.json", text), want)
	}
	testkit.Contains(t, c.expect(http.StatusRequestEntityTooLarge, "POST", "uploads?name=new", strings.Repeat(" ", document.MaxBytes+1)), "16 MiB")
	testkit.Equal(t, c.fileNames(), nil)
}

func TestANewFlowOverwritesNothing(t *testing.T) {
	c := open(t, "testdata/orders.yaml")
	c.Write("notes.yaml", "not: a flow")
	testkit.Must(t, os.Mkdir(filepath.Join(c.Path, "drafts"), 0o777))
	for _, body := range []string{`{"name":"orders"}`, `{"name":"Orders"}`, `{"name":"notes"}`, `{"name":"drafts","example":"payment"}`} {
		testkit.Contains(t, c.expect(http.StatusConflict, "POST", "agents", body), "choose another name")
	}
	c.expect(http.StatusConflict, "POST", "uploads?name=orders&file=a.json", `{"nodes": [{"id": "a"}]}`)
	for _, name := range []string{"", "../up", "a/b", ".hidden", "a.scenario", "assets", "two words", strings.Repeat("x", 61)} {
		c.expect(http.StatusBadRequest, "POST", "agents", `{"name":"`+name+`"}`)
	}
	testkit.Equal(t, c.fileNames(), []string{"drafts", "notes.yaml", "orders.yaml"})
	testkit.Equal(t, c.Read("notes.yaml"), "not: a flow")

	single := serve(testkit.Folder{T: t, Path: filepath.Join(c.Path, "orders.yaml")}, Options{}, &server.Env{})
	testkit.Contains(t, single.expect(http.StatusUnprocessableEntity, "POST", "agents", `{"name":"new"}`), "give --flows a folder")
}
