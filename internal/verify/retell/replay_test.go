package retell_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/retell"
)

// transcript spells out steps such as "> node", "agent words", "user words" and "tool name result".
func transcript(steps string) (entries []object) {
	at := "begin"
	for i, step := range strings.Split(steps, "; ") {
		switch kind, rest, _ := strings.Cut(step, " "); kind {
		case ">", "<":
			entry := object{"role": "node_transition", "former_node_id": at, "new_node_id": rest, "new_node_name": rest}
			if kind == "<" {
				entry["transition_type"] = "interrupt_go_back"
			}
			entries = append(entries, entry)
			at = rest
		case "dtmf":
			entries = append(entries, object{"role": kind, "digit": rest})
		case "unlogged":
			at = rest
		case "tool":
			name, result, _ := strings.Cut(rest, " ")
			entries = append(entries,
				object{"role": "tool_call_invocation", "tool_call_id": i, "name": name, "arguments": ""},
				object{"role": "tool_call_result", "tool_call_id": i, "content": result})
		default:
			entries = append(entries, object{"role": kind, "content": rest})
		}
	}
	return entries
}

func logOf(t testing.TB, steps string, fields object) *retell.Log {
	call := object{"call_id": "call_1", "call_status": "ended", "transcript_with_tool_calls": transcript(steps)}
	maps.Copy(call, fields)
	file, err := retell.Read([]byte(marshal(call)))
	if err != nil {
		t.Fatal(err)
	}
	return file.Logs[0]
}

func verdictOf(result *retell.Result) string {
	switch {
	case result.Divergence != nil:
		return fmt.Sprintf("parts at %s: %s", result.Divergence.Node, result.Divergence.Why)
	case result.Unjudged != "":
		return "unjudged: " + result.Unjudged
	default:
		return "same: " + strings.Join(pathOf(result.Events), " ") + "."
	}
}

func TestVerdicts(t *testing.T) {
	const (
		greeted   = "> ask; agent Hello.; user A refund."
		extracted = greeted + `; > note; tool extract_dynamic_variables {"order_id":"A1"}; > lookup`
		verified  = "> hello; tool find_caller {}; > menu; agent Hello.; user Pay.; > pin; agent Your PIN?; user 1234; > pay"
		gated     = `nodes: [{id: gate, type: branch, edges: [{when: exists(%s), to: open}], else: closed}, {id: open, type: end}, {id: closed, type: end}]`
	)
	scrubbed := func(steps string) object {
		return object{"transcript_with_tool_calls": nil, "scrubbed_transcript_with_tool_calls": transcript(steps)}
	}
	for name, test := range map[string]struct {
		flow, steps string
		fields      object
		want        string
	}{
		"a result decides": {shop, extracted + `; tool get_order {"total":5}; > confirm`, nil, "same: ask note lookup confirm."},
		"a result decides otherwise": {
			shop, extracted + `; tool get_order {"total":500}; > confirm`, nil,
			`parts at lookup: {{total}} < "200" does not hold, as total is "500"`,
		},
		"an empty value is extracted": {
			shop, greeted + `; > note; tool extract_dynamic_variables {"order_id":""}; > lookup`, nil, "same: ask note lookup.",
		},
		"the caller speaks before the node": {
			shop, extracted + `; tool get_order {"total":5}; > confirm; user Oh, and; agent Sure?; user Yes.; > refund`, nil,
			"same: ask note lookup confirm refund.",
		},
		"an interruption takes a move back": {
			shop, greeted + "; > note; user No, wait.; < ask; > hours", nil, "same: ask hours.",
		},
		"nodes are found by name": {
			strings.NewReplacer("id: ask, name: Greeting", "id: n1, name: ask", "id: hours", "id: n2\n    name: hours", ": ask}", ": n1}", "id: ask\n", "id: n1\n").Replace(shop),
			greeted + "; > hours", nil, "same: n1 n2.",
		},
		"a node is gone":  {shop, greeted + "; > hours; agent Nine.; user Bye.; > gone", nil, `parts at hours: the flow has no node "gone"`},
		"an edge is gone": {shop, greeted + "; > refund", nil, `parts at ask: no edge leads from "ask" named "Greeting" to "refund"`},
		"another start":   {shop, "> confirm; agent Sure?", nil, "parts at : the flow starts at another node"},
		"a component leads elsewhere": {
			strings.Replace(desk, "verify, else: pay", "verify, else: bye", 1), verified, nil,
			`parts at check_pay: no edge leads from "check_pay" to "pay"`,
		},
		"a result is missing": {shop, extracted + "; > confirm", nil, `unjudged: at "lookup" named "Look up" the condition {{total}} < "200" reads total, and the log has no result`},
		"a result is cut": {
			shop, extracted + `; tool get_order {"a":"` + strings.Repeat("x", 15000) + "; > confirm", nil,
			`unjudged: at "lookup" named "Look up" the condition {{total}} < "200" reads total, and the log has only the start`,
		},
		"a value is scrubbed": {
			shop, "", scrubbed(extracted + `; tool get_order {"total":"[credit card 1]"}; > confirm`),
			`unjudged: at "lookup" named "Look up" the condition {{total}} < "200" reads total, and its value was scrubbed`,
		},
		"the time is missing": {
			fmt.Sprintf(gated, "current_hour"), "> gate; > open", nil,
			`unjudged: at "gate" the condition exists(current_hour) reads current_hour, and the log has no start_timestamp`,
		},
		"a name only starts like the time's": {fmt.Sprintf(gated, "current_timezone"), "> gate; > closed", nil, "same: gate closed."},

		"a transition is missing": {shop, greeted + "; unlogged lookup; > confirm", nil, "unjudged: the log has a gap"},
		"the end is missing": {
			shop, greeted, object{"collected_dynamic_variables": object{"current_node": "confirm"}}, "unjudged: the log is cut short",
		},
		"an error ended the call": {shop, greeted, object{"call_status": "error"}, "unjudged: the call was cut short by an error"},
		"another agent":           {shop, "> welcome; agent Hi.; user Hi.; > other", nil, "unjudged: the call seems to be another agent's"},
		"no transitions":          {shop, "agent Hi.; user Hi.", nil, "unjudged: the log has no node transitions"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := logOf(t, test.steps, test.fields).Replay(t.Context(), parse(t, test.flow))
			testkit.Must(t, err)
			if got := verdictOf(result); !strings.HasPrefix(got, test.want) {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

// A log may have been filtered or merged by a program that stored it.
func TestNoOrderOfEntriesPanicsOrFails(t *testing.T) {
	eachFlow(t, func(t *rapid.T, f *flow.Flow) {
		w := randomWalk(t, f)
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			if len(w.entries) == 0 {
				return
			}
			from := w.pick(len(w.entries), "from")
			entry := w.entries[from]
			w.entries = slices.Delete(w.entries, from, from+1)
			for range w.pick(3, "copies") {
				w.entries = slices.Insert(w.entries, w.pick(len(w.entries)+1, "to"), entry)
			}
		}
		if _, result := replayWalk(t, w, f); result.Divergence != nil && result.Unjudged != "" {
			t.Fatalf("both %v and %s", result.Divergence, result.Unjudged)
		}
	})
}

func BenchmarkReplay(b *testing.B) {
	f := parse(b, shop)
	const round = `; user A refund.; > note; tool extract_dynamic_variables {"order_id":"A1"}; > lookup; tool get_order {"total":5}` +
		"; > confirm; agent Sure?; user No.; > ask; agent What else?"
	for _, rounds := range []int{10, 100, 1000} {
		log := logOf(b, "> ask; agent Hello."+strings.Repeat(round, rounds), nil)
		b.Run(fmt.Sprint(2*rounds, " turns"), func(b *testing.B) {
			for b.Loop() {
				if result, err := log.Replay(b.Context(), f); err != nil || result.Divergence != nil || result.Unjudged != "" {
					b.Fatal(err, result)
				}
			}
		})
	}
}
