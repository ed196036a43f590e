package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// SlowWait is the wait before speech from which a turn counts as slow.
const SlowWait = 2 * time.Second

// maxSearched is how many bytes of a call a search looks through.
const maxSearched = 2048

// The outcomes that are no reason for the end of a call.
const (
	Live       = "live"
	Unfinished = "unfinished"
	Unreadable = "unreadable"
)

// A Digest is what lists, searches and charts need of a call. It is never changed.
type Digest struct {
	ID     string `json:"id"`
	Origin Origin `json:"origin"`
	// Started is in Unix milliseconds, and Length and Wait in milliseconds. Length is -1 if it is not known.
	Started int64  `json:"started"`
	Length  int64  `json:"length"`
	Caller  string `json:"caller,omitempty"`
	Outcome string `json:"outcome"`
	// FailedTools has a name for each failure.
	FailedTools []string `json:"failedTools,omitempty"`
	// Wait is the longest wait before speech, or -1.
	Wait int64 `json:"wait"`

	key    string
	traits trait
	waits  []int32
	facts  []unique.Handle[fact]
	// text is in lower case.
	text string
}

// A trait is something that a call can be picked by.
type trait uint8

const (
	failedTool trait = 1 << iota
	slowTurn
	looped
	unsuccessful
	negative
)

var traits = map[string]trait{"failures": failedTool, "slow": slowTurn, "loops": looped, "unsuccessful": unsuccessful, "negative": negative}

// digestOf keeps no part of the call's record alive.
func digestOf(c *Call, origin Origin) *Digest {
	d := &Digest{
		ID: c.ID, Origin: origin, Started: c.Started.UnixMilli(), Length: -1, Caller: c.Caller, Outcome: unique.Make(cmp.Or(c.Reason, Live)).Value(), Wait: -1,
		key: c.Key,
	}
	if !c.Ended.Before(c.Started) {
		d.Length = c.Ended.Sub(c.Started).Milliseconds()
	}
	if c.Record == nil {
		d.FailedTools = c.FailedTools
	} else {
		d.notePath(c)
		d.noteTurns(c)
	}
	if c.Record == nil || c.Log != nil {
		for _, wait := range c.Waits {
			d.noteWait(wait)
		}
	}
	d.have(failedTool, len(d.FailedTools) > 0)
	if analysis := c.Analysis; analysis != nil {
		d.have(unsuccessful, analysis.Successful != nil && !*analysis.Successful)
		d.have(negative, analysis.Sentiment == "Negative")
	}
	d.facts = slices.Clone(d.facts)
	d.text = searchedText(c)
	return d
}

func (d *Digest) have(t trait, has bool) {
	if has {
		d.traits |= t
	}
}

func (d *Digest) note(f fact) {
	if handle := unique.Make(f); !slices.Contains(d.facts, handle) {
		d.facts = append(d.facts, handle)
	}
}

func (d *Digest) noteWait(wait time.Duration) {
	wait = min(max(wait, 0), time.Hour)
	d.waits = append(d.waits, int32(wait.Milliseconds()))
	d.Wait = max(d.Wait, wait.Milliseconds())
	d.have(slowTurn, wait >= SlowWait)
}

// notePath goes by the transcript, which leaves out the moves that an interruption took back.
func (d *Digest) notePath(c *Call) {
	g, events := graph.Of(c.Record.Flow), c.events()
	entered := map[string]bool{}
	var last string
	for _, entry := range interpreter.Transcript(c.Record.Flow, events) {
		switch event := events[entry.Event]; event.Kind {
		case interpreter.EventEntered:
			d.note(edgeFact(g, event.Edge))
			if entered[event.Node] && graph.Enters(event.Edge.Kind) {
				d.note(fact{kind: Loops, node: event.Node})
				d.have(looped, true)
			}
			entered[event.Node] = true
			last = event.Node
		case interpreter.EventToolError:
			d.note(fact{kind: Failures, node: event.Node})
			d.FailedTools = append(d.FailedTools, unique.Make(event.Name).Value())
		default:
		}
	}
	// Where the flow parts from a log, the caller hung up somewhere else.
	if c.Reason == nodes.EndedByUser && last != "" && c.Note == "" {
		d.note(fact{kind: HangUps, node: last})
	}
}

// noteTurns puts a slow turn at the node where the call stood still for longest.
func (d *Digest) noteTurns(c *Call) {
	var at, slowest string
	var longest time.Duration
	for i, step := range c.Record.Steps {
		if answer := step.Input.Kind == interpreter.InputModel || step.Input.Kind == interpreter.InputTool; !answer || i == 0 {
			slowest, longest = "", 0
		} else if took := step.Input.At.Sub(c.Record.Steps[i-1].Input.At); took >= longest {
			slowest, longest = at, took
		}
		for _, event := range step.Events {
			if event.Kind == interpreter.EventEntered || event.Kind == interpreter.EventRolledBack {
				at = event.Node
			}
		}
		if len(step.Wait) > 0 {
			d.noteWait(step.Waited())
		}
		if step.Waited() >= SlowWait {
			d.note(fact{kind: Slow, node: cmp.Or(slowest, at)})
		}
	}
}

// searchedText leaves out the agent's lines, which are most of a call and much the same in each.
func searchedText(c *Call) string {
	parts := []string{c.ID, c.Caller}
	if c.Analysis != nil {
		parts = append(parts, c.Analysis.Summary)
	}
	if c.Log != nil {
		for _, entry := range c.Log.Transcript() {
			if entry.Role == "user" {
				parts = append(parts, entry.Content)
			}
		}
	}
	parts = append(parts, c.FailedTools...)
	for _, event := range c.events() {
		switch event.Kind {
		case interpreter.EventUser, interpreter.EventKeypad, interpreter.EventAmended, interpreter.EventSet:
			parts = append(parts, event.Text)
		case interpreter.EventToolError:
			parts = append(parts, event.Name, event.Text)
		default:
		}
	}
	text := strings.ToLower(strings.Join(parts, "\n"))
	return strings.Clone(text[:min(len(text), maxSearched)])
}
