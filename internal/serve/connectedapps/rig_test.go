package connectedapps

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/pipedreamtest"
)

const (
	fixture   = "testdata/platform-v1.yaml"
	shopToken = "shop-s3cret"
)

var ann, bob, otherAnn = Caller{Tenant: "acme", User: "ann"}, Caller{Tenant: "acme", User: "bob"}, Caller{Tenant: "other", User: "ann"}

const agentFlow = `
mcps:
  - {id: shop, name: Orders, url: "{{url}}", headers: {Authorization: "Bearer {{mcp_token}}", X-Call: "{{call_id}}"}}
  - {id: locked, url: "{{url}}"}
  - {id: unset, url: "{{url}}", headers: {Authorization: "Bearer {{other_token}}"}}
components:
  - {name: part, mcps: [{id: shop, url: TODO}], start_node_id: in, nodes: [{id: in, type: end}]}
nodes: [{id: use, type: component, component_id: part, else: bye}, {id: bye, type: end}]
`

// A rig is a platform with the example server, an agent and Pipedream's stand-in.
type rig struct {
	*Platform
	t         *testing.T
	pipedream *pipedreamtest.Server
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// newRig takes changes to the environment as names and values.
func newRig(t *testing.T, file string, changes ...string) *rig {
	shop := httptest.NewServer(demoserver.Handler(shopToken))
	t.Cleanup(shop.Close)
	r := &rig{t: t, pipedream: pipedreamtest.Start(t)}
	env := r.pipedream.Env()
	env["SHOP_URL"] = shop.URL + "/mcp"
	env["SHOP_TOKEN"] = shopToken
	for i := 0; i < len(changes); i += 2 {
		env[changes[i]] = changes[i+1]
	}
	catalog, err := agents.Open(write(t, "agent.yaml", agentFlow), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	r.Platform, err = New(Options{
		ConfigFile: file, AllowHosts: []string{"localhost"}, Getenv: func(name string) string { return env[name] },
		Agents: catalog, Variables: map[string]string{"url": shop.URL, "mcp_token": shopToken},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

// send returns a reply's body, or "STATUS CODE: MESSAGE" for a refusal.
func (r *rig) send(caller Caller, method, path, body string) string {
	r.t.Helper()
	mux, recorder := http.NewServeMux(), httptest.NewRecorder()
	for _, route := range r.Routes() {
		mux.HandleFunc(route.Method+" "+route.Path, func(w http.ResponseWriter, request *http.Request) {
			err := route.Handle(w, request, caller)
			if refusal, ok := errors.AsType[*api.Error](err); ok {
				fmt.Fprintf(w, "%d %s: %s", refusal.Status, refusal.Code, refusal.Message)
			} else if err != nil {
				r.t.Errorf("%s would answer 500: %v", path, err)
			}
		})
	}
	mux.ServeHTTP(recorder, httptest.NewRequest(method, path, strings.NewReader(body)))
	reply := strings.TrimSpace(recorder.Body.String())
	for _, secret := range []string{shopToken, pipedreamtest.Secret, "pd-access-"} {
		if strings.Contains(reply, secret) {
			r.t.Errorf("%s let a secret out: %s", path, reply)
		}
	}
	return reply
}

func (r *rig) post(caller Caller, name, body string) string {
	r.t.Helper()
	return r.send(caller, http.MethodPost, api.Prefix+name, body)
}

func (r *rig) expect(caller Caller, name, body, wantPrefix string) {
	r.t.Helper()
	if got := r.post(caller, name, body); !strings.HasPrefix(got, wantPrefix) {
		r.t.Errorf("%s %s as %v\n got %s\nwant %s", name, body, caller, got, wantPrefix)
	}
}

// pick compares a part of a reply.
func (r *rig) pick(reply, path, want string) {
	r.t.Helper()
	if got := gjson.Get(reply, path).Raw; got != want {
		r.t.Errorf("%s of %s\n got %s\nwant %s", path, reply, got, want)
	}
}

// follow opens the link in a reply, as the user would.
func (r *rig) follow(reply string) string {
	r.t.Helper()
	response, err := http.Get(gjson.Get(reply, "connectLinkUrl").Str)
	if err != nil {
		r.t.Fatalf("%s: %v", reply, err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}
