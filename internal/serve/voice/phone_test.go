package voice_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/internal/verify/record"
)

const (
	warning = "I will book Monday now. Say stop to cancel."
	warned  = `
tools: [{name: book, url: "https://api.example.com/book"}]
start_node_id: warn
nodes:
  - {id: warn, say: ` + warning + `, wait_until_heard: true, edges: [{when: last_user_message == "stop", to: bye}], next: book}
  - {id: book, type: function, tool_id: book, arguments: {day: Monday}, next: more}
  - {id: more, say: More?, on_silence: bye}
  - {id: bye, type: end, say: Goodbye.}`
)

// keepQuiet hears these words, and lets the platform ask after a silence.
func (c *caller) keepQuiet(heard string) *caller {
	c.add("agent", heard)
	if socket, isRetell := c.platform.(*retell); isRetell {
		c.latest = socket.request("reminder_required", c.transcript)
		return c
	}
	return c.resend()
}

func TestAToolWaitsUntilItsWarningIsHeard(t *testing.T) {
	for _, protocol := range protocols {
		serve(t, warned, voice.Options{}, func(r *rig) {
			r.call(protocol, "c1").want(warning).cutIn("I will book", "stop").want("Goodbye.<end>")
			c := r.call(protocol, "c2").want(warning).cutIn("I will", "what?").want(warning)
			r.pass(time.Second)
			r.wantRuns()
			c.keepQuiet(warning).want("More?").keepQuiet("More?").want("Let us talk.").keepQuiet("Let us talk.").want("Goodbye.<end>")
			r.wantRuns(bookMonday)
		})
	}
}

func TestRetellIsToldToAskOnceTheLineHasPlayed(t *testing.T) {
	serve(t, warned, voice.Options{}, func(r *rig) {
		c, socket := r.dialRetell(apiKey+"/agent/c1", object{})
		c.want(warning)
		socket.wantOthers(config, `{"agent_config":{"reminder_max_count":1000,"reminder_trigger_ms":500},"response_type":"update_agent"}`)
	})
}

func TestSecretKeysReachTheToolAndNothingElse(t *testing.T) {
	const card = "4012888888881881"
	const source = `
tools: [{name: book, url: "https://api.example.com/book"}]
start_node_id: card
nodes:
  - {id: card, say: Card?, collect: {into: card, digits: 16, secret: true}, edges: [{when: len(card) == 16, to: pay}], else: card}
  - {id: pay, type: function, tool_id: book, arguments: {card: "{{card}}"}, next: more}
  - {id: more, say: "Got {{last_user_message}}."}`
	for _, protocol := range protocols[1:] {
		folder := t.TempDir()
		serve(t, source, voice.Options{RecordDir: folder}, func(r *rig) {
			r.call(protocol, "c1").want("Card?").say("it is 4012 8888").want("Card?").say("here DTMF: " + card + "#").want("Got ***.")
			r.wantRuns(`book{"card":"` + card + `"}`)
			if strings.Contains(r.logged(), card[:4]+"8888") {
				r.Errorf("the log has the card: %s", r.logged())
			}
		})
		paths, _ := filepath.Glob(filepath.Join(folder, "*.record.jsonl"))
		if len(paths) != 1 {
			t.Fatalf("the records are %v", paths)
		}
		text, _ := os.ReadFile(paths[0])
		kept, err := record.Parse(text)
		if err != nil || strings.Contains(string(text), "4012 8888") || strings.Contains(string(text), card[:8]) {
			t.Fatalf("%v: the record is\n%s", err, text)
		}
		if replayed, err := kept.Replay(nil); err != nil || replayed.Divergence != nil {
			t.Errorf("the replay gives %v and %v", err, replayed)
		}
	}
}
