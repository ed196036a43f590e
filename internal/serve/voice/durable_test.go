package voice_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/internal/serve/threads"
	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/nodes"
)

const survey = `
nodes:
  - {id: one, say: "Question one?", always: two}
  - {id: two, say: "Question two?", always: three}
  - {id: three, say: "Question three?", always: four}
  - {id: four, say: "Question four, after {{last_user_message}}?"}`

// durably runs a test on each protocol, with replicas that share a database.
func durably(t *testing.T, source string, replicas int, test func(r *rig, protocol string)) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			onReplicas(t, source, replicas, func(r *rig) { test(r, protocol) })
		})
	}
}

func onReplicas(t *testing.T, source string, replicas int, test func(*rig)) {
	serveWith(t, source, func(r *rig) {
		r.db = filepath.Join(r.TempDir(), "callflow.db")
		for range replicas {
			r.addDurable()
		}
		r.pass(time.Second) // they see each other
	}, test)
}

func (r *rig) addDurable() {
	options, keeper := threads.Defaults(), calls.New()
	options.Getenv = func(name string) string {
		return map[string]string{"CALLFLOW_ENCRYPTION_KEY": "a test key that is long enough to be taken"}[name]
	}
	r.addReplica(threads.Part(options), keeper.Part(), voice.Part(&voice.Options{Keeper: keeper}))
}

func (r *rig) restart() {
	r.shutDown(time.Second)
	r.locked(func() { r.replicas = nil })
	r.addDurable()
}

// crashPoint returns a function that puts a new server on the database as it is now, so that all later writes are lost.
func (r *rig) crashPoint() (crash func()) {
	db, err := sql.Open("sqlite", r.db)
	r.must(err)
	defer db.Close()
	earlier := filepath.Join(r.TempDir(), "earlier.db")
	_, err = db.Exec(`VACUUM INTO $1`, earlier)
	r.must(err)
	return func() {
		r.db = earlier
		r.restart()
	}
}

// move ends the caller's connection, so that the next request goes to another server.
func (c *caller) move() *caller {
	c.drop()
	return c
}

// kept returns the calls that the server lists, each as get-call gives it.
func (r *rig) kept() (all []gjson.Result) {
	body := func(response string) gjson.Result { return gjson.Parse(strings.TrimPrefix(response, "200 OK ")) }
	for _, id := range body(r.fetch("POST /v3/list-calls", apiKey, "")).Get("items.#.call_id").Array() {
		all = append(all, body(r.fetch("GET /v2/get-call/"+id.Str, apiKey, "")))
	}
	return all
}

func (r *rig) wantReplayable(call gjson.Result) {
	r.Helper()
	text := r.fetch("GET /v2/get-call/"+call.Get("call_id").Str+"/record", apiKey, "")
	kept, err := record.Parse([]byte(strings.TrimPrefix(text, "200 OK ")))
	r.must(err)
	replay, err := kept.Replay(nil)
	r.must(err)
	if replay.Divergence != nil || strings.Contains(text, token) {
		r.Errorf("the record parts from the call (%v), or holds a secret:\n%s", replay.Divergence, text)
	}
}

func TestACallGoesOnAfterARestartOnTheFlowThatItBeganWith(t *testing.T) {
	durably(t, booking, 1, func(r *rig, protocol string) {
		c := r.call(protocol, "c1").want(greeting).say("Monday").want(booked)
		r.writeFlow(survey)
		r.restart()
		c.move().resend().want(booked)
		r.restart()
		c.move().say("no").want("Goodbye now.<end>").move()
		r.wantRuns(`book{"day":"Monday"}`)
		r.pass(25 * time.Second)

		kept := r.kept()
		testkit.Equal(r.T, len(kept), 1)
		testkit.Equal(r.T, kept[0].Get("[call_status,disconnection_reason,collected_dynamic_variables]").Raw, `["ended","agent_hangup",{"day":"Monday"}]`)
		testkit.Equal(r.T, kept[0].Get("transcript").Str,
			"Agent: "+greeting+"\nUser: Monday\nAgent: One moment.\nAgent: Booked Monday. More?\nUser: no\nAgent: Goodbye now.\n")
		r.wantReplayable(kept[0])

		r.restart()
		c.resend().want("Goodbye now.<end>")
		c.say("Hello?").want("<end>")
		testkit.Equal(r.T, len(r.kept()), 1)
	})
}

func TestTurnsThatWereNotStoredAreTakenAgainInSilence(t *testing.T) {
	for stored := range 3 {
		t.Run(fmt.Sprint(stored, " replies stored"), func(t *testing.T) {
			durably(t, survey, 1, func(r *rig, protocol string) {
				var crashes []func()
				crashes = append(crashes, r.crashPoint())
				c := r.call(protocol, "c1").want("Question one?")
				crashes = append(crashes, r.crashPoint())
				c.say("red").want("Question two?")
				crashes = append(crashes, r.crashPoint())
				c.say("green").want("Question three?")
				crashes[stored]()
				c.move().say("blue").want("Question four, after blue?")
				testkit.Contains(r.T, r.kept()[0].Get("transcript").Str, "User: red\nAgent: Question two?\nUser: green\nAgent: Question three?\nUser: blue\n")
			})
		})
	}
}

func TestNoToolRunsInATurnThatIsTakenAgain(t *testing.T) {
	durably(t, booking, 1, func(r *rig, protocol string) {
		c := r.call(protocol, "c1").want(greeting)
		crash := r.crashPoint() // as if the database had been restored from a backup
		c.say("Monday").want(booked)
		crash()
		c.move().say("no").want("Goodbye now.<end>")
		r.wantRuns(`book{"day":"Monday"}`)
	})
}

func TestAToolThatACrashCutOffIsReportedAsUnknown(t *testing.T) {
	source := strings.Replace(booking, "next: done", "next: done\n    on_error: sorry", 1) + `  - {id: sorry, say: "{{tool_error}}"}`
	durably(t, source, 1, func(r *rig, protocol string) {
		c := r.call(protocol, "c1").want(greeting).say("Monday")
		r.pass(tick / 2)
		crash := r.crashPoint()
		c.want(booked).locked(func() { c.latest.done = false }) // the server that finished it is to have crashed before
		crash()
		c.move().resend().want("One moment. Error: MCP call failed: the call was resumed before the result came, so the outcome is unknown")
		r.wantRuns(`book{"day":"Monday"}`)
	})
}

func TestACallerWhoHeardAResultThatWasLostIsToldSo(t *testing.T) {
	source := strings.Replace(booking, "next: done", "next: done\n    on_error: sorry", 1) + `  - {id: sorry, say: I cannot tell whether that worked.}`
	onReplicas(t, source, 1, func(r *rig) {
		c := r.call(protocols[1], "c1").want(greeting).say("Monday")
		r.pass(tick / 2)
		crash := r.crashPoint()
		c.want(booked)
		crash()
		c.say("no").want("I cannot tell whether that worked.")
		r.wantRuns(`book{"day":"Monday"}`)
	})
}

func TestAReplyThatTheModelWordsAnewCountsAsHeard(t *testing.T) {
	source := strings.Replace(booking, `say: "Booked {{day}}. More?"`, "prompt: Confirm.", 1)
	onReplicas(t, source, 1, func(r *rig) {
		c := r.call(protocols[1], "c1").want(greeting).say("Monday")
		r.pass(tick + tick/2)
		crash := r.crashPoint()
		c.want("One moment. Let us talk.")
		crash()
		r.think = func(*nodes.ModelRequest) nodes.ModelReply { return nodes.ModelReply{Text: "It is booked."} }
		c.say("no").want("Goodbye now.<end>")
	})
}

func TestALateCopyOfAnEarlierRequestRunsNothing(t *testing.T) {
	onReplicas(t, booking, 1, func(r *rig) {
		c := r.call(protocols[1], "c1").want(greeting).say("Monday").want(booked)
		late := &caller{rig: r, platform: c.platform, transcript: slices.Clone(c.transcript)}
		c.say("hm").want("Let us talk.")
		r.restart()
		late.resend().want(booked)
		r.wantRuns(`book{"day":"Monday"}`)
	})
}

func TestAHeldToolAndATransferOutliveTheirServer(t *testing.T) {
	onReplicas(t, booking, 2, func(r *rig) {
		c := r.liveKit(object{"metadata": object{"call_id": "c1"}}).say("Tuesday.").want(confirm).reword(correction).want(confirm)
		c.toolGave("ok").want(bookedLater)
		c.say("person").want("Putting you through." + transfer).toolGave("busy").want(nobody)
		r.wantRuns(bookLater)
		r.wantReplayable(r.kept()[0])
	})
}

// Each connection goes to the other server, also in the middle of a reply.
func TestExampleFlowsRunAlikeWhileTheyMoveBetweenServers(t *testing.T) {
	for path, seeds := range exampleSeeds {
		source, err := os.ReadFile(path)
		testkit.Must(t, err)
		for _, seed := range seeds[:2] {
			var calm course
			serve(t, string(source), voice.Options{}, func(r *rig) {
				r.think, r.work = seededModel(seed), seededTools(seed)
				calm = r.converse(protocols[1], -1, disturbance{})
			})
			t.Run(fmt.Sprint(filepath.Base(path), " seed ", seed), func(t *testing.T) {
				durably(t, string(source), 2, func(r *rig, protocol string) {
					r.think, r.work = seededModel(seed), seededTools(seed)
					for at := -1; at < calm.boundaries; at += 3 {
						if got := r.converse(protocol, at, disturbances[1]); !slices.Equal(got.replies, calm.replies) || !slices.Equal(got.runs, calm.runs) {
							r.Fatalf("a move at boundary %d changed the call to\n%v\nfrom\n%v", at, got, calm)
						}
					}
					for _, call := range r.kept() {
						r.wantReplayable(call)
					}
				})
			})
		}
	}
}

func TestACallWhoseServerAndCallerAreGoneIsEnded(t *testing.T) {
	onReplicas(t, survey, 1, func(r *rig) {
		c := r.call(protocols[0], "c1").want("Question one?").say("red").want("Question two?")
		r.crashPoint()()
		c.drop()
		r.pass(20 * time.Second)
		testkit.Equal(r.T, r.kept()[0].Get("call_status").Str, "ongoing")
		r.pass(15 * time.Second)
		testkit.Equal(r.T, r.kept()[0].Get("[call_status,disconnection_reason,duration_ms]").Raw, `["ended","user_hangup",1000]`)
	})
}

func TestCallersWhoSharedACallEachKeepAWholeOne(t *testing.T) {
	onReplicas(t, survey, 1, func(r *rig) {
		first := r.call(protocols[2], "").want("Question one?").say("red").want("Question two?")
		second := &caller{rig: r, platform: &chat{rig: r, extra: object{"user": ""}}, transcript: slices.Clone(first.transcript)}
		second.resend().want("Question two?")
		first.say("green").want("Question three?")
		second.say("grey").want("Question three?")
		kept := r.kept()
		testkit.Equal(r.T, len(kept), 2)
		for i, colour := range []string{"grey", "green"} {
			testkit.Contains(r.T, kept[i].Get("transcript").Str, "User: red\nAgent: Question two?\nUser: "+colour)
			r.wantReplayable(kept[i])
		}
	})
}

func TestASwapGoesOnWithTheOtherAgentAcrossARestart(t *testing.T) {
	const reception = `
nodes:
  - {id: ask, say: "Who is it?", always: note}
  - {id: note, type: extract_dynamic_variables, variables: [{name: name, description: Name.}], next: swap}
  - {id: swap, type: agent_swap, say: One moment., agent_id: billing, on_error: sorry}
  - {id: sorry, say: "{{tool_error}}", always: swap}`
	durably(t, reception, 1, func(r *rig, protocol string) {
		r.think = func(request *nodes.ModelRequest) nodes.ModelReply {
			if request.Purpose == nodes.PurposeExtract {
				return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: request.Functions[0].Name, Arguments: `{"name": "Ada"}`}}}
			}
			return nodes.ModelReply{Text: "First I heard: " + request.Messages[2].Content}
		}
		c := r.call(protocol, "c1").want("Who is it?").say("It is Ada").want(`One moment. Error: there is no agent "billing"`)
		r.must(os.WriteFile(filepath.Join(r.dir, "billing.yaml"), []byte(`nodes: [{id: a, say: "Billing here, {{name}}.", always: b}, {id: b, prompt: Help.}]`), 0o600))
		c.say("Again").want("One moment. Billing here, Ada.")
		r.restart()
		c.move().say("Hello").want("First I heard: It is Ada")
		kept := r.kept()
		testkit.Contains(r.T, kept[0].Get("transcript").Str, "User: It is Ada\n", "Agent: Billing here, Ada.\nUser: Hello\n")
		r.wantReplayable(kept[0])
	})
}

func TestAgentsThatSwapInACircleAreStopped(t *testing.T) {
	const source = `nodes: [{id: swap, type: agent_swap, agent_id: agent, on_error: sorry}, {id: sorry, say: "{{tool_error}}"}]`
	everywhere(t, source, func(r *rig, protocol string) {
		r.call(protocol, "c1").want("Error: the agents have swapped 8 times without waiting for the caller")
	})
}

func TestACallThatTheFlowHasEndedFreesItsPlaceAndStillAnswers(t *testing.T) {
	serve(t, booking, voice.Options{MaxCalls: 1}, func(r *rig) {
		first := r.call(protocols[1], "c1").want(greeting).say("Monday").want(booked).say("no").want("Goodbye now.<end>")
		r.call(protocols[1], "c2").want(greeting)
		r.call(protocols[1], "c3").want("<429 Too Many Requests>")
		r.pass(21 * time.Second)
		r.wantLogged(`"call":"c1","reason":"agent_hangup"`)
		first.resend().want("Goodbye now.<end>").say("Hello?").want("<end>")
		r.wantRuns(`book{"day":"Monday"}`)
	})
}
