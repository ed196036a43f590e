package voice_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/serve/voice"
	"github.com/callflow/callflow/nodes"
)

const (
	turnsOfACall = 5
	// stuckAfter is more ticks than any turn of the examples needs.
	stuckAfter = 30
	// Two seeds leave nothing to luck: one takes each first edge, and one each global node.
	seedStraight, seedGlobal = 0, 1
)

var (
	// The payment example takes keys, which not every protocol carries, so a spoken one stands in.
	exampleSeeds = map[string][]uint64{
		"../../../examples/order-status/order-status.yaml": {0, 1, 2},
		"../../../examples/booking/booking.yaml":           {0, 1, 3},
		"testdata/spoken-payment.yaml":                     {0, 4, 5},
	}
	// A disturbance is what a caller or a platform does in the middle of a reply.
	// One that is harmless must leave the call just as it would have been.
	disturbances = []disturbance{
		{name: "resend", harmless: true, apply: func(c *caller) { c.resend() }},
		{name: "reconnect and resend", harmless: true, apply: func(c *caller) { c.drop(); c.resend() }},
		{name: "speak before the agent", sameTurn: true, apply: func(c *caller) { c.cutIn("", "oh and") }},
		{name: "speak after one word", apply: func(c *caller) { word, _, _ := strings.Cut(c.sofar().text, " "); c.cutIn(word, "wait") }},
		{name: "speak after all so far", apply: func(c *caller) { c.say("wait") }},
		{name: "hang up"},
	}
)

type disturbance struct {
	name               string
	harmless, sameTurn bool
	apply              func(*caller)
}

// A course is what happened in one call.
type course struct {
	replies, runs []string
	boundaries    int
}

// Each model request, word and tool result takes one tick, so the ticks of a
// reply are the boundaries between its events. Every disturbance is tried at every one.
func TestExampleFlowsSurviveAnyDisturbance(t *testing.T) {
	reached := map[string]bool{}
	for path, seeds := range exampleSeeds {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, seed := range seeds {
			t.Run(fmt.Sprint(filepath.Base(path), " seed ", seed), func(t *testing.T) {
				everywhere(t, string(source), func(r *rig, protocol string) {
					r.think = seededModel(seed)
					r.work = seededTools(seed)
					calm := r.converse(protocol, -1, disturbance{})
					for _, seen := range slices.Concat(calm.runs, calm.replies) {
						for _, goal := range []string{"get_order", "book_appointment", "charge_payment", "<transfer", "<end"} {
							reached[goal] = reached[goal] || strings.Contains(seen, goal)
						}
					}
					for at := range calm.boundaries {
						for _, d := range disturbances {
							got := r.converse(protocol, at, d)
							if d.harmless && (!slices.Equal(got.replies, calm.replies) || !slices.Equal(got.runs, calm.runs)) {
								r.Fatalf("%s at boundary %d changed the call to\n%v\nfrom\n%v", d.name, at, got, calm)
							}
						}
					}
					r.pass(16 * time.Minute)
					if r.open != 0 || r.cancelled != 0 {
						r.Errorf("%d calls are still held, and %d tools were cancelled", r.open, r.cancelled)
					}
				})
			})
		}
	}
	for goal, ok := range reached {
		if !ok {
			t.Errorf("no seed reaches %s", goal)
		}
	}
}

// A platform that asks early, with words that the caller then changes, must get the same call as one that waits.
func TestGuessesAtATurnLeaveNoTrace(t *testing.T) {
	for path, seeds := range exampleSeeds {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, seed := range seeds {
			serve(t, string(source), voice.Options{TurnWait: 10 * time.Second}, func(r *rig) {
				r.think = seededModel(seed)
				r.work = seededTools(seed)
				calm := r.converse(protocols[1], -1, disturbance{})
				for ticks := range 6 {
					id := fmt.Sprint("c", ticks)
					for _, c := range []*caller{r.call(protocols[0], id), r.liveKitCaller(object{"metadata": object{"call_id": id}})} {
						if got := c.converseGuessing(ticks); !slices.Equal(got.replies, calm.replies) || !slices.Equal(got.runs, calm.runs) {
							r.Fatalf("%s, seed %d: guesses of %d ticks changed the call to\n%v\nfrom\n%v", path, seed, ticks, got, calm)
						}
					}
				}
			})
		}
	}
}

// converseGuessing holds a call in which each turn comes first in two other wordings, for some ticks each.
func (c *caller) converseGuessing(ticks int) (got course) {
	c.pass(stuckAfter * tick)
	c.locked(func() { c.runs = nil })
	for turn := 0; ; turn++ {
		c.pass(stuckAfter * tick)
		before := ""
		if c.sofar().action == "confirm" {
			before = c.sofar().text
			c.toolGave("ok").pass(stuckAfter * tick)
		}
		got.replies = append(got.replies, strings.TrimSpace(before+" "+c.sofar().String()))
		if c.sofar().action != "" || turn == turnsOfACall {
			c.drop()
			got.runs = c.toolRuns()
			return got
		}
		c.say("tern").pass(time.Duration(ticks) * tick)
		c.reword("turn").pass(time.Duration(ticks) * tick)
		c.reword(fmt.Sprint("turn ", turn))
		if socket, is := c.platform.(*retell); is {
			socket.send(object{"interaction_type": "update_only", "turntaking": "agent_turn"})
		}
	}
}

// converse holds a call, with a disturbance at one boundary.
func (r *rig) converse(protocol string, at int, d disturbance) (got course) {
	r.locked(func() { r.runs = nil })
	c := r.call(protocol, strings.ReplaceAll(fmt.Sprint(d.name, at), " ", "-"))
	defer func() {
		c.drop()
		r.pass(stuckAfter * tick)
		got.runs = r.toolRuns()
		r.checkOnce(slices.DeleteFunc(r.toolRuns(), func(run string) bool {
			return !strings.HasPrefix(run, "book_") && !strings.HasPrefix(run, "charge_")
		}), c)
	}()
	for turn := 0; ; turn++ {
		before := len(r.toolRuns())
		for waited := 0; ; waited++ {
			got.boundaries++
			if got.boundaries-1 == at {
				if d.apply == nil {
					return got
				}
				if !d.harmless && !d.sameTurn && c.sofar().text != "" {
					before = len(r.toolRuns()) // this may be a new turn, which may look something up anew
				}
				d.apply(c)
			}
			if c.sofar().done {
				break
			}
			r.pass(tick)
			if waited > stuckAfter {
				r.Fatalf("%s at boundary %d: the call is stuck after %v with %q", d.name, at, c.transcript, c.sofar())
			}
		}
		r.checkOnce(r.toolRuns()[before:], c)
		reply := c.sofar()
		if reply.text == "" && reply.action == "" {
			r.Fatalf("%s at boundary %d: the agent is silent after %v", d.name, at, c.transcript)
		}
		got.replies = append(got.replies, reply.String())
		if reply.action != "" || turn == turnsOfACall {
			return got
		}
		c.say(fmt.Sprint("turn ", turn))
	}
}

func (r *rig) checkOnce(runs []string, c *caller) {
	if len(slices.Compact(slices.Sorted(slices.Values(runs)))) != len(runs) {
		r.Errorf("a tool ran twice: %q, after %v", runs, c.transcript)
	}
}

// dice gives the same throws for the same situation, however often it comes up.
func dice(seed uint64, situation string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(situation))
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

// seededModel mostly takes the first edge, which in the examples leads on.
func seededModel(seed uint64) func(*nodes.ModelRequest) nodes.ModelReply {
	return func(request *nodes.ModelRequest) nodes.ModelReply {
		throw := dice(seed, fmt.Sprint(request.Node, request.Messages[len(request.Messages)-1]))
		luck := throw.IntN(6)
		if seed <= seedGlobal {
			luck = 5
		}
		if request.Purpose.Speaks() && (len(request.Functions) == 0 || luck == 0) {
			return nodes.ModelReply{Text: "Here is more."}
		}
		chosen := request.Functions[0]
		if luck <= 1 {
			chosen = request.Functions[throw.IntN(len(request.Functions))]
		}
		if global := slices.IndexFunc(request.Functions, func(f nodes.Function) bool { return f.Kind == nodes.FunctionGlobal }); seed == seedGlobal && global >= 0 {
			chosen = request.Functions[global]
		}
		call := nodes.FunctionCall{Name: chosen.Name}
		if chosen.Kind == nodes.FunctionExtract {
			call.Arguments = `{"order_id": "A1", "name": "Ada", "day": "2026-01-06", "time": "9:00", "account_id": "7", "zip": "02134"}`
		}
		return nodes.ModelReply{Calls: []nodes.FunctionCall{call}}
	}
}

func seededTools(seed uint64) func(*nodes.ToolCall) nodes.ToolResult {
	return func(call *nodes.ToolCall) nodes.ToolResult {
		if seed != seedStraight && dice(seed, call.Name).IntN(4) == 0 {
			return nodes.ToolResult{Failure: "timed out"}
		}
		return nodes.ToolResult{Text: `{"status": "packed", "slots": [{"time": "9:00"}], "verified": true, "balance": 20, "confirmation": "C1"}`}
	}
}
