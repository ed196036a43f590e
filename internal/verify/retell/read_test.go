package retell_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/retell"
)

func TestCallsAreFoundHoweverTheyWereSaved(t *testing.T) {
	const a, b = `{"call_id": "a", "call_status": "ended"}`, `{"chat_id": "b", "chat_status": "ended"}`
	for _, test := range []struct {
		source string
		ids    []string
		list   bool
	}{
		{a, []string{"a"}, false},
		{"\ufeff" + a + "\r\n", []string{"a"}, false},
		{`{"event": "call_analyzed", "call": ` + a + `}`, []string{"a"}, false},
		{`{"headers": {}, "body": {"event": "chat_ended", "chat": ` + b + `}}`, []string{"b"}, false},
		{`{"call_id": "a", "agent_id": "x", "retell_llm_dynamic_variables": [], "collected_dynamic_variables": null}`, []string{"a"}, false},
		{"[" + a + "]", []string{"a"}, true},
		{`{"items": [` + a + "," + b + `], "has_more": false}`, []string{"a", "b"}, true},
		{a + "\n\n" + b + "\n", []string{"a", "b"}, true},
	} {
		file, err := retell.Read([]byte(test.source))
		testkit.Must(t, err)
		var ids []string
		for _, log := range file.Logs {
			testkit.Must(t, log.Err)
			ids = append(ids, log.ID)
		}
		if !slices.Equal(ids, test.ids) || file.List != test.list {
			t.Errorf("%s: got %v, list %v", test.source, ids, file.List)
		}
	}
}

func TestOtherFilesAreNoLogs(t *testing.T) {
	deep := strings.Repeat("[", 100_000)
	for _, source := range []string{"", "null", "7", `{"call_id": "a"}`, `{"status": "error"}`, "[1]", shop, deep} {
		if _, err := retell.Read([]byte(source)); !errors.Is(err, retell.ErrNotLog) {
			t.Errorf("%.40s: %v", source, err)
		}
	}
}

func TestADamagedFileNamesItsFaultAndKeepsTheCallsBeforeIt(t *testing.T) {
	const whole = `{"call_id": "a", "call_status": "ended"}` + "\n"
	for source, want := range map[string]string{
		whole + `{"call_id": "b", "call_st`:         "1: the log is cut off",
		whole + "\n{\n" + `"call_id": "b",, }`:      "1: line 4 of the log is not JSON",
		`{'call_id': 'a', 'call_status': 'ended'}`:  "0: line 1 of the log is not JSON",
		`{"items": [], "has_more": false}`:          "0: the list holds no calls",
		`{"transcript_with_tool_calls": "Agent: "}`: "1: transcript_with_tool_calls holds a JSON string",
	} {
		file, err := retell.Read([]byte(source))
		for _, log := range file.Logs {
			err = errors.Join(err, log.Err)
		}
		if got := fmt.Sprintf("%d: %v", len(file.Logs), err); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}
