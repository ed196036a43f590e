package studio

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
)

type shownSource struct{ Version, Text string }

func (c *client) source(id string) shownSource {
	c.T.Helper()
	return fetch[shownSource](c, "GET", "agents/"+id+"/source", "")
}

// retype replaces the first old in the source as the page has it, and saves that.
func (c *client) retype(status int, id, old, typed string) string {
	c.T.Helper()
	source := c.source(id)
	body, _ := json.Marshal(map[string]string{"version": source.Version, "text": strings.Replace(source.Text, old, typed, 1)})
	return c.expect(status, "PATCH", "agents/"+id, string(body))
}

// tokensFlow has hidden in every secret, and 731 as one that is too short to search for.
const tokensFlow = `secrets: [ssn]
default_dynamic_variables: {pin: 731, ssn: hidden ssn}
mcps:
  - id: shop
    url: https://hooks.example.com/services/T0hidden9aB3xK7mQ2pL5vN8/mcp?code=hiddencode&region=eu
    headers:
      X-PAT: hidden-pat
      X-Team: ghp_hidden0123456789
      X-Auth: "{{pin}}"
      Cookie: "hidden\u002dcookie"
      # Authorization: Bearer hidden-old
    query_params: {code: hidden-function-key, country: US}
nodes:
  - id: run
    type: code
    code: |
      const github = "ghp_hiddenInCode0123456789";
      return fetch("https://api.example.com", {headers: {"X-PAT": "hidden-in-code-1"}});
    next: bye
  - {id: bye, type: end, say: Goodbye ***(1).}
`

func expectNoSecret(t *testing.T, shown string) {
	t.Helper()
	if strings.Contains(shown, "hidden") || strings.Contains(shown, "pin: 731") || strings.Contains(shown, `"pin":731`) {
		t.Errorf("a secret is shown: %s", shown)
	}
}

func TestTokensAreMaskedWhereverTheyStand(t *testing.T) {
	c := openWith(t, "tokens.yaml", tokensFlow)
	expectNoSecret(t, c.expect(200, "GET", "agents/tokens", ""))
	source := c.source("tokens").Text
	expectNoSecret(t, source)
	testkit.Contains(t, source, "region=eu", "country: US", "https://hooks.example.com/services/***", `X-Auth: "{{pin}}"`)
	testkit.Equal(t, strings.Count(source, "\n"), strings.Count(tokensFlow, "\n"))

	c.retype(200, "tokens", "region=eu", "region=us")
	want := strings.Replace(tokensFlow, "region=eu", "region=us", 1)
	testkit.Equal(t, c.Read("tokens.yaml"), want)

	whole := strings.Replace(string(c.agent("tokens").Source), "Goodbye", "Bye", 1)
	expectNoSecret(t, c.expect(200, "POST", "agents/tokens/review",
		fmt.Sprintf(`{"version":%q,"edits":[{"path":["mcps"]},{"path":["nodes","0"]}]}`, c.agent("tokens").Version)))
	c.edit(200, "tokens", `{"path":[],"value":`+whole+`}`)
	testkit.Equal(t, c.Read("tokens.yaml"), strings.Replace(want, "Goodbye", "Bye", 1))
}

func TestAFileThatDoesNotParseIsMaskedAndMended(t *testing.T) {
	secrets := testkit.NewFolder(t, "testdata/secrets.yaml").Read("secrets.yaml")
	for _, good := range []string{tokensFlow, secrets} {
		broken := strings.Replace(good, "nodes:", "nodes: [[", 1)
		neverLoaded := openWith(t, "flow.yaml", broken)
		brokenLater := openWith(t, "flow.yaml", good)
		brokenLater.Write("flow.yaml", broken)
		for _, c := range []*client{neverLoaded, brokenLater} {
			expectNoSecret(t, c.source("flow").Text)
			c.retype(200, "flow", "nodes: [[", "nodes: [")
			c.retype(200, "flow", "nodes: [", "nodes:")
			testkit.Equal(t, c.Read("flow.yaml"), good)
		}
	}
}

func TestAMarkKeepsItsSecretWhenTheFileChanges(t *testing.T) {
	const server = "{id: a, url: 'https://a.example.com', headers: {X-Key: %s}}"
	c := openWith(t, "flow.yaml", "mcps: ["+fmt.Sprintf(server, "first-key")+"]\nnodes: [{id: bye, type: end}]\n")
	testkit.Contains(t, string(c.agent("flow").Source), `"X-Key":"***(1)"`)
	c.Write("flow.yaml", "mcps: ["+fmt.Sprintf(server, "second-key")+"]\nnodes: [{id: bye, type: end}]\n")
	c.edit(200, "flow", `{"path":["mcps","0","headers","X-Key"],"value":"***(1)"}`)
	testkit.Contains(t, c.Read("flow.yaml"), "X-Key: first-key")
}

func TestMarksFromBeforeARestartAreNotUsed(t *testing.T) {
	c := openWith(t, "tokens.yaml", tokensFlow)
	source := c.expect(200, "GET", "agents/tokens/source", "")
	restarted := serve(c.Folder, Options{}, &server.Env{})
	restarted.expect(409, "PATCH", "agents/tokens", source)
	c.expect(200, "PATCH", "agents/tokens", source)
	testkit.Equal(t, c.Read("tokens.yaml"), tokensFlow)
}

func TestTheSourceKeepsItsEncodingAndLineEnds(t *testing.T) {
	encode := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
	c := openWith(t, "refund.yaml", encode(refundFlow))
	testkit.Equal(t, c.source("refund").Text, refundFlow)
	c.retype(200, "refund", "rules:", "# Geprüft\nrules:")
	testkit.Equal(t, c.Read("refund.yaml"), encode("# Geprüft\n"+refundFlow))
}

func TestRefusedSourceChangesNothing(t *testing.T) {
	c := openWith(t, "refund.yaml", refundFlow)
	testkit.Contains(t, c.retype(422, "refund", "nodes:", "nodes: ["), `would no longer run:\nrefund.yaml:`)
	testkit.Contains(t, c.retype(422, "refund", "Refunded.", "'***(99999999999999999999)'"), "type the value again")
	testkit.Equal(t, c.Read("refund.yaml"), refundFlow)
	c.Write("refund.yaml", refundFlow+strings.Repeat("#", longestSource))
	testkit.Contains(t, c.expect(422, "GET", "agents/refund/source", ""), "larger than the 768 KiB")
}

func TestTheSourceOfEveryRealExportComesBackAsItWas(t *testing.T) {
	names, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(names) == 0 {
		testkit.Missing(t, "corpus beside the repository")
	}
	for _, name := range names {
		c, base := open(t, name), filepath.Base(name)
		before := c.Read(base)
		c.retype(200, strings.TrimSuffix(base, ".json"), "{", "{ ")
		testkit.Equal(t, c.Read(base), strings.Replace(before, "{", "{ ", 1))
	}
}
