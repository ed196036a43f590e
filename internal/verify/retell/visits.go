package retell

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
)

const (
	// beginNode is where a log says that its first transition comes from.
	beginNode = "begin"
	// statePrefix starts the name of the function that takes a prompt agent to another state.
	statePrefix    = "transition_to_"
	extractionName = "extract_dynamic_variables"
	extractionType = "extract_dynamic_variable"

	viaGlobal       = "global"
	viaGlobalBack   = "global_go_back"
	viaInterruption = "interrupt_go_back"
)

// A ref is a node as the log names it.
type ref struct{ id, name string }

// A visit is one stay of the call at a node.
type visit struct {
	node, from ref
	// via is the transition's type, which most logs leave out.
	via string
	// arguments are what the model gave on the way into a state.
	arguments string
	// index places the transition among the log's entries.
	index int
	items []item
}

type itemKind int

const (
	speech itemKind = iota
	turn
	invocation
)

// An item is what happened during a visit: all that the agent or the caller said in a row, or a tool call.
type item struct {
	kind  itemKind
	index int
	at    time.Time
	words string
	// keys says that the caller pressed the words.
	keys bool
	call *toolCall
}

type toolCall struct {
	name, arguments string
	kind            string
	// extracts is set for an extraction, whose result holds the values.
	extracts bool
	// undone says that the call came back from the node that made it, as the caller had cut in.
	undone bool
	index  int

	// result is nil if the log has none.
	result      *entry
	resultIndex int
	resultAt    time.Time
}

// A splitter cuts a transcript into visits.
type splitter struct {
	call  *call
	graph *graph.Graph
	// The first of the visits holds what comes before any transition.
	visits []*visit
	calls  map[text]*toolCall
	// lastAgent and lastUser are the latest utterances of this visit.
	lastAgent, lastUser *entry
}

// visitsOf returns none for a transcript with no transition.
func visitsOf(c *call, g *graph.Graph) []*visit {
	s := &splitter{call: c, graph: g, visits: []*visit{{}}, calls: map[text]*toolCall{}}
	entries := c.entries()
	for i := range entries {
		s.take(i, &entries[i])
	}
	if len(s.visits) == 1 {
		return nil
	}
	before, first := s.visits[0], s.visits[1]
	if first.from.id == beginNode && g.ByID[beginNode] == nil || first.from == (ref{}) || first.from.id == beginNode && first.node.id == g.Start.To {
		first.items = append(before.items, first.items...)
		return s.visits[1:]
	}
	// A prompt agent's log does not show the way into its first state.
	before.node = first.from
	return s.visits
}

func (s *splitter) current() *visit { return s.visits[len(s.visits)-1] }

func (s *splitter) take(index int, e *entry) {
	switch e.Role {
	case "node_transition":
		node := ref{string(e.NewID), string(e.NewName)}
		if e.TransitionType != viaInterruption || !s.goBack(node) {
			s.enter(&visit{node: node, from: ref{string(e.FormerID), string(e.FormerName)}, via: string(e.TransitionType), index: index})
		}
	case "state_transition":
		s.enterState(index, string(e.FormerState), string(e.NewState), "")
	case "tool_call_invocation":
		s.invoke(index, e)
	case "tool_call_result":
		if call := s.calls[e.ToolCallID]; call != nil {
			call.result = e
			call.resultIndex = index
			call.resultAt = s.call.timeOf(e)
		}
	case "agent":
		s.speak(index, e)
	case "user":
		s.lastUser = e
		s.add(item{kind: turn, index: index, at: s.call.timeOf(e), words: string(e.Content)})
	case "dtmf":
		s.add(item{kind: turn, index: index, at: s.call.timeOf(e), words: string(e.Digit), keys: true})
	default: // messages, injected context and the other side of a transfer are no turns
	}
}

func (s *splitter) enter(v *visit) {
	s.visits = append(s.visits, v)
	s.lastAgent, s.lastUser = nil, nil
}

func (s *splitter) enterState(index int, former, state, arguments string) {
	at := s.current().node.id
	if state == at {
		return // a chat may show one move both as a function and as a transition
	}
	former = cmp.Or(former, at, s.graph.Start.To)
	s.enter(&visit{node: ref{state, state}, from: ref{former, former}, arguments: arguments, index: index})
}

// goBack takes back the visits since the last one to a node. The caller's words stay.
func (s *splitter) goBack(node ref) bool {
	last := len(s.visits) - 2
	for last >= 0 && s.visits[last].node != node {
		last--
	}
	if last < 0 {
		return false
	}
	undone := s.visits[last+1:]
	s.visits = s.visits[:last+1]
	for _, v := range undone {
		for _, it := range v.items {
			if it.call != nil {
				it.call.undone = true
			}
			if it.kind != speech {
				s.add(it)
			}
		}
	}
	return true
}

func (s *splitter) invoke(index int, e *entry) {
	name := string(e.Name)
	if state, moves := strings.CutPrefix(name, statePrefix); moves && s.graph.PromptAgent && !s.hasTool(name) {
		s.enterState(index, "", state, string(e.Arguments))
		return
	}
	call := &toolCall{
		name: name, arguments: string(e.Arguments), kind: string(e.Type), index: index,
		extracts: name == extractionName || e.Type == extractionType,
	}
	s.calls[e.ToolCallID] = call
	s.add(item{kind: invocation, index: index, at: s.call.timeOf(e), call: call})
}

func (s *splitter) hasTool(name string) bool {
	return slices.ContainsFunc(s.graph.Nodes, func(node *graph.Node) bool { return node.ToolNamed(name) != nil })
}

// speak adds the agent's words. Where the caller spoke over them the log has them in
// pieces, which go back together: a piece is no answer to the caller.
func (s *splitter) speak(index int, e *entry) {
	resumes := s.resumes(e)
	s.lastAgent = e
	items := s.current().items
	for i := len(items) - 1; resumes && i >= 0; i-- {
		if items[i].kind == speech {
			items[i].words = joined(items[i].words, string(e.Content))
			return
		}
	}
	s.add(item{kind: speech, index: index, words: string(e.Content)})
}

func (s *splitter) resumes(e *entry) bool {
	switch earlier := s.lastAgent; {
	case earlier == nil:
		return false
	case len(e.Metadata) > 0 && len(earlier.Metadata) > 0 && hasReplyID(e.Metadata):
		return maps.Equal(e.Metadata, earlier.Metadata)
	default:
		user := s.lastUser
		return user != nil && len(user.Words) > 0 && len(e.Words) > 0 && e.Words[0].Start < user.Words[len(user.Words)-1].End
	}
}

func hasReplyID(metadata values) bool {
	return metadata["response_id"] != "" || metadata["interrupt_id"] != ""
}

// add joins words to those of the same speaker just before them.
func (s *splitter) add(it item) {
	v := s.current()
	it.words = strings.TrimSpace(it.words)
	switch count := len(v.items); {
	case it.kind != invocation && it.words == "":
	case it.kind == invocation || count == 0 || v.items[count-1].kind != it.kind:
		v.items = append(v.items, it)
	default:
		v.items[count-1] = v.items[count-1].followedBy(it)
	}
}

func (it item) followedBy(more item) item {
	it.at = cmp.Or(more.at, it.at)
	it.keys = it.keys && more.keys
	if it.keys {
		it.words += more.words
	} else {
		it.words = joined(it.words, more.words)
	}
	return it
}

func joined(words, more string) string {
	return strings.TrimSpace(words + " " + strings.TrimSpace(more))
}
