package connectedapps

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestFaultsOfTheFile(t *testing.T) {
	const server = "mcps:\n  - id: a\n    url: https://mcp.example.com\n    "
	for text, want := range map[string]string{
		server + "approvals: always":                        `4:5: error: unknown field "approvals"; did you mean "approval"?`,
		server + "approval: true":                           `4:15: error: approval is "true", but must be one of never, always, unless_read_only, hidden`,
		server + "tools: {pay: }":                           `4:13: error: pay needs one of never, always, unless_read_only, hidden`,
		server + "tenants: acme":                            `4:14: error: tenants`,
		server + "timeout_ms: 30":                           `4:17: error: timeout_ms is 30, but must be from 1000 to 600000`,
		server + `headers: {X-Key: "{{env.KEY}}"}`:          `4:22: error: the environment variable KEY is not set`,
		server + `headers: {X-Key: "{{key}}"}`:              `4:22: error: {{key}} means nothing here`,
		server + `headers: {X-Key: "${KEY}"}`:               `4:22: error: ${NAME} is not expanded; write {{env.NAME}}`,
		server + `headers: {X-Key: "{{env.KEY | spell}}"}`:  `4:22: error: {{env.KEY | spell}} has a filter, which a platform file does not take`,
		server + `headers: {X-User: "{{user_id.host}}"}`:    `4:23: error: {{user_id.host}} means nothing here`,
		server + `headers: {X Key: a}`:                      `4:15: error: "X Key" is not the name of a header`,
		server + "\n  - {id: a, url: 'https://b.example'}":  `5:5: error: "a" is also defined on line 2`,
		`mcps: [{id: "pipedream:a", url: "https://a.b"}]`:   `1:13: error: id takes up to 64`,
		`mcps: [{id: a, url: "a.example/?key=hush"}]`:       `1:21: error: server "a": the URL does not start with http:// or https://`,
		`mcps: [{id: a, url: "https://{{user_id}}.a.b/c"}]`: `1:21: error: server "a": only {{env.NAME}} may form the URL's host`,
		`mcps: [{id: a}]`:                                   `1:8: error: an MCP server needs`,
		`connected_apps: [{app: Google Calendar}]`:          `1:24: error: app must be Pipedream's slug`,
		`version: 2`: `1:10: error: this callflow reads version 1 of the platform file`,
		`[]`:         `1:1: error: a platform file`,
		``:           `1:1: error: the file is empty`,
	} {
		path := write(t, "platform.yaml", text)
		_, err := New(Options{ConfigFile: path, Getenv: func(string) string { return "" }})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, path+":"+want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestHalfConfiguredPipedream(t *testing.T) {
	env := map[string]string{"PIPEDREAM_CLIENT_ID": "id", "PIPEDREAM_PROJECT_ID": "proj_1", "PIPEDREAM_ENVIRONMENT": "prod"}
	_, err := New(Options{Getenv: func(name string) string { return env[name] }})
	if want := "connected apps need PIPEDREAM_CLIENT_SECRET too\nPIPEDREAM_ENVIRONMENT must be development or production"; fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

// TestManual sends the page's requests, with its platform file. In a reply, … stands for any string.
func TestManual(t *testing.T) {
	page, err := os.ReadFile("../../../docs/connected-apps.md")
	if err != nil {
		t.Fatal(err)
	}
	file := regexp.MustCompile("(?s)```yaml title=platform.yaml\n(.*?)```").FindSubmatch(page)
	r := newRig(t, write(t, "platform.yaml", string(file[1])))
	examples := regexp.MustCompile("(?s)```http\n *(\\w+) (\\S+)(.*?)\n\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) != strings.Count(string(page), "```http") || len(examples) == 0 {
		t.Fatalf("read %d examples", len(examples))
	}
	for _, example := range examples {
		want, err := json.Marshal(json.RawMessage(example[4]))
		got := r.send(ann, example[1], example[2], example[3])
		if err != nil || !regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(string(want)), "…", `[^"]+`)+"$").MatchString(got) {
			t.Errorf("%s: %v\n got %s\nwant %s", example[2], err, got, want)
		}
		if gjson.Get(got, "connectLinkUrl").Exists() {
			r.follow(got)
		}
	}
}
