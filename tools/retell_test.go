package tools_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
	"github.com/callflow/callflow/tools"
)

// spellings are bodies, what is sent for each, and the one SDK that can verify
// it after parsing, where their languages disagree.
var spellings = []struct{ given, sent, only string }{
	{`{"a": "AT\u0026T \u003cb\u003e \/ \u00e9 \ud83d\ude00"}`, `{"a":"AT&T <b> / é 😀"}`, ""},
	{`{"a":"\u2028\u2029\u007f\u0008\u000c\u000a\r\t\u0000\u001F\"\\"}`, "{\"a\":\"\u2028\u2029\x7f" + `\b\f\n\r\t\u0000\u001f\"\\"}`, ""},
	{`{"a":"\ud83d"}`, "{\"a\":\"\uFFFD\"}", ""},
	{`{"a":[1.10,2.0,1e3,-0,-0.0,1E21,0.1234567890123456789,1e-999,9007199254740992]}`, `{"a":[1.1,2,1000,0,0,1e+21,0.12345678901234568,0,9007199254740992]}`, ""},
	{`{"b":1,"10":2,"2":{"z":0,"0":1},"01":3,"-1":4,"4294967295":5,"4294967294":6,"b":7}`, `{"2":{"0":1,"z":0},"10":2,"4294967294":6,"b":7,"01":3,"-1":4,"4294967295":5}`, ""},
	{`{"__proto__":[{},[],null,true]}`, `{"__proto__":[{},[],null,true]}`, ""},
	{`{"a":[0.0000001,0.00001]}`, `{"a":[1e-7,0.00001]}`, "node"},
	{`{"id":[12345678901234567891,12345678901234567891.0]}`, `{"id":[12345678901234567891,12345678901234567891]}`, "python"},
}

type signedRequest struct {
	Body      string `json:"body"`
	Signature string `json:"signature"`
}

// endpoint returns a box that signs, and a server that keeps what it is sent.
func endpoint(t *testing.T) (box *tools.Box, url string, received chan signedRequest) {
	received = make(chan signedRequest, 1)
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- signedRequest{string(body), r.Header.Get("X-Retell-Signature")}
	})
	options := s.allowed()
	options.SigningKey = "key"
	return newBox(t, options), s.url, received
}

func sendBody(t *testing.T, body string) signedRequest {
	box, url, received := endpoint(t)
	conversation := box.Open(nil)
	defer conversation.Close()
	expect(t, conversation.Call(t.Context(), custom(nodes.Endpoint{URL: url, Body: []byte(body)})), result{})
	return <-received
}

// sendFromCall returns the request of a flow whose caller has said "AT&T".
func sendFromCall(t *testing.T, file, fields string, options interpreter.Options) signedRequest {
	box, url, received := endpoint(t)
	f, err := flow.Parse(file, fmt.Appendf(nil, `%s
tools: [{name: note, url: %q}]
nodes:
  - {id: ask, say: "Which carrier?", always: act}
  - {id: act, type: function, tool_id: note, next: bye}
  - {id: bye, type: end}`, fields, url))
	testkit.Must(t, err)
	call, err := interpreter.Start(t.Context(), f, options, interpreter.Host{Tools: box})
	testkit.Must(t, err)
	defer call.Close()
	testkit.Must(t, call.Send(t.Context(), interpreter.Input{Kind: interpreter.InputUser, Text: "AT&T"}))
	return <-received
}

var phoneCall = interpreter.Options{
	CallID: "call_7", Metadata: json.RawMessage(`{"price": 1.50}`),
	Variables: map[string]string{"user_number": "+1555", "agent_number": "+1666", "call_type": "billing", "10": "a", "9": "b"},
}

func TestBodiesAreSpeltAsJavaScriptSpellsThem(t *testing.T) {
	for _, body := range spellings {
		testkit.Equal(t, sendBody(t, body.given).Body, body.sent)
	}
}

func TestTheCallObject(t *testing.T) {
	const fields = "call.[agent_id,agent_name,agent_version,call_id,call_type,call_status,metadata,from_number,to_number,direction]"
	body := sendFromCall(t, "agents/shop.yaml", "", phoneCall).Body
	testkit.Equal(t, gjson.Get(body, fields).Raw, `["shop","shop",0,"call_7","phone_call","ongoing",{"price":1.5},"+1555","+1666","inbound"]`)
	testkit.Equal(t, gjson.Get(body, "call.transcript").Str, "Agent: Which carrier?\nUser: AT&T\n")
	testkit.Equal(t, gjson.Get(body, "call.transcript_object.1").Raw, `{"role":"user","content":"AT&T","words":[]}`)

	body = sendFromCall(t, "desk/flow.yaml", "", interpreter.Options{CallID: "chat_1", Chat: true}).Body
	testkit.Equal(t, gjson.Get(body, fields).Raw, `["desk","desk",0,"chat_1","web_call","ongoing",{}]`)

	body = sendFromCall(t, "export.yaml", "agent: {agent_id: agent_9, agent_name: Ada, version: 3}", interpreter.Options{}).Body
	testkit.Equal(t, gjson.Get(body, "call.[agent_id,agent_name,agent_version]").Raw, `["agent_9","Ada",3]`)
}

func TestRetellsSDKsVerifyAParsedBody(t *testing.T) {
	installed := os.Getenv("CALLFLOW_TEST_PEERS")
	if installed == "" {
		testkit.Missing(t, "retell-sdk: source .ci/setup.d/60-peers.sh")
	}
	for language, command := range map[string][]string{
		"node":   {"node", "testdata/retell/verify.cjs"},
		"python": {filepath.Join(installed, "retell", "bin", "python"), "testdata/retell/verify.py"},
	} {
		genuine := sendFromCall(t, "shop.yaml", "", phoneCall)
		requests := []signedRequest{{strings.Replace(genuine.Body, "AT&T", "Verizon", 1), genuine.Signature}, genuine}
		want := "false\ntrue\n"
		for _, body := range spellings {
			requests = append(requests, sendBody(t, body.given))
			want += fmt.Sprintln(body.only == "" || body.only == language)
		}
		input, err := json.Marshal(requests)
		testkit.Must(t, err)
		verify := exec.CommandContext(t.Context(), command[0], command[1:]...)
		verify.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(installed, "node_modules"), "PYTHONUTF8=1")
		verify.Stdin = bytes.NewReader(input)
		verify.Stderr = t.Output()
		got, err := verify.Output()
		if err != nil || string(got) != want {
			t.Errorf("%s: %v; got\n%swant\n%s", language, err, got, want)
		}
	}
}
