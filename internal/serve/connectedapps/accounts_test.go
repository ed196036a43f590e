package connectedapps

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

const (
	calendar   = `{"appSlug":"google_calendar"}`
	listEvents = `{"serverId":"pipedream:google_calendar","name":"google_calendar-list-events"}`
	noAccount  = `{"isError":true,"content":"no account is connected"}`
)

func TestConnectUseBreakAndReconnect(t *testing.T) {
	r := newRig(t, "")
	r.expect(ann, "call-mcp-tool", listEvents, noAccount)
	link := r.post(ann, "create-connect-link", `{"appSlug":"google_calendar","successRedirectUrl":"myapp://connected?a=1&b=2"}`)
	r.expect(ann, "list-connected-accounts", "", `{"accounts":[]}`)
	r.pick(r.follow(link), "[external_user_id,success_redirect_uri,expires_in,scope]",
		`["acme:ann","myapp://connected?a=1\u0026b=2",900,"connect:accounts:read connect:accounts:write"]`)

	const create = `{"serverId":"pipedream:google_calendar","name":"google_calendar-create-event","argumentsJson":{"summary":"Lunch"}`
	r.expect(ann, "call-mcp-tool", create+"}", "403 approval_required")
	r.expect(ann, "call-mcp-tool", create+`,"approved":true}`, `{"isError":false,"content":"events: [\"Lunch\"]"}`)

	for dead, health := range map[bool]string{false: unhealthy, true: dead} {
		r.pipedream.Break("apn_1", dead)
		r.pick(r.post(ann, "list-connected-accounts", ""), "accounts.#.[health,error]", `[["`+health+`","invalid_grant"]]`)
		r.pick(r.post(ann, "list-mcp-servers", ""), "servers.#.connected", `[false]`)
		r.follow(r.post(ann, "reconnect-account", `{"accountId":"apn_1"}`))
		r.pick(r.post(ann, "list-connected-accounts", ""), "accounts.#.[accountId,health]", `[["apn_1","`+healthy+`"]]`)
		r.pick(r.post(ann, "list-mcp-servers", ""), "servers.#.connected", `[true]`)
	}
	r.expect(ann, "disconnect-account", `{"accountId":"apn_1"}`, "{}")
	r.expect(ann, "call-mcp-tool", listEvents, noAccount)
}

func TestAnAccountIsOneUsersOfOneTenant(t *testing.T) {
	r := newRig(t, "")
	long := strings.Repeat("é", 100)
	for _, owner := range []Caller{ann, {Tenant: "a", User: "b:c"}, {Tenant: "a", User: long + "1"}} {
		r.follow(r.post(owner, "create-connect-link", calendar))
		r.expect(owner, "call-mcp-tool", listEvents, `{"isError":false`)
	}
	for _, stranger := range []Caller{bob, otherAnn, {Tenant: "a:b", User: "c"}, {Tenant: "a", User: long + "2"}} {
		r.expect(stranger, "list-connected-accounts", "", `{"accounts":[]}`)
		r.expect(stranger, "call-mcp-tool", listEvents, noAccount)
		r.expect(stranger, "reconnect-account", `{"accountId":"apn_1"}`, "404 account_not_found")
		r.expect(stranger, "disconnect-account", `{"accountId":"apn_1"}`, "404 account_not_found")
	}
	r.pick(r.post(ann, "list-connected-accounts", ""), "accounts.#", "1")
}

func TestAccountsOnSeveralPages(t *testing.T) {
	r := newRig(t, "")
	for _, app := range []string{"a", "b", "c", "b", "e"} {
		r.follow(r.post(ann, "create-connect-link", `{"appSlug":"`+app+`"}`))
	}
	r.pick(r.post(ann, "list-connected-accounts", ""), "accounts.#.appSlug", `["a","b","c","b","e"]`)
	r.pick(r.post(ann, "list-connected-accounts", `{"appSlug":"b"}`), "accounts.#.accountId", `["apn_2","apn_4"]`)
}

func TestAppRefusals(t *testing.T) {
	on := newRig(t, "")
	off := newRig(t, "", "PIPEDREAM_CLIENT_ID", "", "PIPEDREAM_CLIENT_SECRET", "", "PIPEDREAM_PROJECT_ID", "")
	for name, body := range map[string]string{
		"create-connect-link": calendar, "list-connected-accounts": "", "call-mcp-tool": listEvents,
		"reconnect-account": `{"accountId":"apn_1"}`, "disconnect-account": `{"accountId":"apn_1"}`,
	} {
		off.expect(ann, name, body, "409 connected_apps_off")
		on.expect(Caller{Tenant: "acme"}, name, body, "400 user_required")
	}
	off.expect(ann, "list-mcp-servers", "", `{"servers":[]}`)
	for body, want := range map[string]string{
		`{}`:                                     "400 invalid_request: appSlug is required",
		`{"appSlug":"Google Calendar"}`:          "404 mcp_server_not_found",
		`{"appSlug":"a","expiresInSeconds":-1}`:  "400 invalid_request: expiresInSeconds",
		`{"appSlug":"a","errorRedirectUrl":"/"}`: "400 invalid_request: errorRedirectUrl",
		`{"appSlug":"a","successRedirectUrl":"JavaScript://a/%0Aalert(1)"}`: "400 invalid_request: successRedirectUrl",
	} {
		on.expect(ann, "create-connect-link", body, want)
	}
	if signIns := on.pipedream.Revoke() + off.pipedream.Revoke(); signIns != 0 {
		t.Errorf("refused requests signed in %d times", signIns)
	}
}

func TestTheAccessTokenIsKeptAndRenewed(t *testing.T) {
	r := newRig(t, "")
	r.expect(ann, "list-connected-accounts", "", `{"accounts":[]}`)
	var requests sync.WaitGroup
	for range 10 {
		requests.Go(func() { r.expect(ann, "call-mcp-tool", listEvents, noAccount) })
	}
	requests.Wait()
	if signIns := r.pipedream.Revoke(); signIns != 1 {
		t.Errorf("signed in %d times", signIns)
	}
	r.expect(ann, "list-connected-accounts", "", `{"accounts":[]}`)
	r.pipedream.Revoke()
	r.expect(ann, "call-mcp-tool", listEvents, noAccount)
}

func TestPipedreamFails(t *testing.T) {
	newRig(t, "", "PIPEDREAM_CLIENT_SECRET", "wrong-secret").expect(ann, "create-connect-link", calendar,
		"502 connected_apps_failed: cannot sign in to Pipedream with PIPEDREAM_CLIENT_ID and PIPEDREAM_CLIENT_SECRET: Pipedream answered HTTP 401: invalid_client ***")
	var retrying sync.WaitGroup
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{429, `{"error":"Throttled"}`, "429 rate_limited: Pipedream answered HTTP 429: Throttled"},
		{401, `{"error":"pd-access-1 is bad"}`, "502 connected_apps_failed: Pipedream answered HTTP 401: *** is bad"},
		{500, "<html>", "502 connected_apps_failed: Pipedream answered HTTP 500"},
		{200, "<html>", "502 connected_apps_failed: the reply from Pipedream is not the JSON"},
		{200, `{"data":[{"id":"a"}],"page_info":{"end_cursor":"a"}}`, "502 connected_apps_failed: the list of accounts has more than 20 pages"},
	} {
		broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/oauth/token" {
				_, _ = io.WriteString(w, `{"access_token":"pd-access-1","expires_in":3600}`)
				return
			}
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		}))
		t.Cleanup(broken.Close)
		r := newRig(t, fixture, "PIPEDREAM_BASE_URL", broken.URL)
		retrying.Go(func() { r.expect(ann, "list-connected-accounts", "", test.want) })
		retrying.Go(func() { r.pick(r.post(ann, "list-mcp-servers", ""), "[servers.#,failures.#]", "[4,1]") })
	}
	retrying.Wait()
}
