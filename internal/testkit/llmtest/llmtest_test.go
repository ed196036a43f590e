package llmtest_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit/llmtest"
)

func TestRefusesWhatOpenAIRefuses(t *testing.T) {
	server := llmtest.Start(func(llmtest.Request) llmtest.Reply { return llmtest.Say("fine") })
	defer server.Close()
	const (
		user   = `{"role":"user","content":"hi"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f"}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":""}`
	)
	cases := []struct{ messages, rest, refusal string }{
		{user + "," + call + "," + result, "", ""},
		{user + "," + call, "", "not followed by its result"},
		{call + "," + user + "," + result, "", "not followed by its result"},
		{user + "," + result, "", "no open tool call"},
		{call + "," + result + "," + result, "", "no open tool call"},
		{`{"role":"user"}`, "", "no content"},
		{user, `,"tool_choice":"required"`, "no tools"},
		{user, `,"tools":[{"function":{"name":"a b"}}]`, "does not match"},
		{user, `,"tools":[{"function":{"name":"` + strings.Repeat("a", 65) + `"}}]`, "does not match"},
	}
	for _, c := range cases {
		body := `{"model":"m","messages":[` + c.messages + `]` + c.rest + `}`
		response, err := http.Post(server.URL+"/chat/completions", "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if refused := response.StatusCode == http.StatusBadRequest; refused != (c.refusal != "") || !strings.Contains(string(got), c.refusal) {
			t.Errorf("%s\ngot %d %s, want refusal %q", body, response.StatusCode, got, c.refusal)
		}
	}
	if server.Count() != len(cases) {
		t.Errorf("counted %d requests, want %d", server.Count(), len(cases))
	}
}
