package voice

import (
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/align"
)

// An utterance is all that one side said before the other spoke.
type utterance struct {
	user bool
	text string
	// messages is how many the client made of it.
	messages int
}

// A transcript is the client's account of a call, and the only evidence of what
// was spoken. Its sides alternate, since clients split and join turns as they like.
type transcript []utterance

// A message is an entry of a transcript as either protocol sends it.
type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
	// ToolCallID is set on the result of a tool of the client.
	ToolCallID string `json:"tool_call_id"`
}

func transcriptOf(messages []message) transcript {
	var t transcript
	var parts []string
	user := false
	flush := func() {
		if len(parts) > 0 {
			t, parts = append(t, utterance{user, strings.Join(parts, " "), len(parts)}), nil
		}
	}
	for _, m := range messages {
		text := strings.TrimSpace(string(m.Content))
		if text == "" || m.Role != "user" && m.Role != "agent" && m.Role != "assistant" {
			continue
		}
		if user != (m.Role == "user") {
			flush()
		}
		user, parts = m.Role == "user", append(parts, text)
	}
	flush()
	return t
}

// side joins what the caller, or else the agent, said.
func (t transcript) side(user bool) string {
	var parts []string
	for _, u := range t {
		if u.user == user {
			parts = append(parts, u.text)
		}
	}
	return strings.Join(parts, " ")
}

// lastWords returns the caller's words at the end, if the caller spoke last.
func (t transcript) lastWords() string { return t[max(len(t)-1, 0):].side(true) }

// news is what a transcript adds to the one before it.
type news struct {
	// heard is what the agent got to say, and words what the caller said.
	heard, words string
	// replace: words is the caller's last turn again, corrected.
	replace bool
	// grown: the caller's last message has changed, and no new one has come.
	grown bool
	// lost: the end of the transcript before is not in this one.
	lost bool
}

func (t transcript) since(before transcript) news {
	if len(before) == 0 {
		return news{heard: t.side(false), words: t.side(true)}
	}
	at := t.anchor(before)
	if at < 0 {
		tail := t[max(len(t)-2, 0):]
		return news{heard: tail.side(false), words: t.lastWords(), lost: true}
	}
	was := before[len(before)-1]
	now := t[at]
	tail := t[at+1:]
	n := news{heard: tail.side(false), words: tail.side(true)}
	switch {
	case !was.user:
		more, extended := strings.CutPrefix(now.text, was.text+" ")
		if !extended {
			_, more = align.Heard(was.text, now.text)
		}
		n.heard = strings.TrimSpace(more + " " + n.heard)
	case len(tail) > 0 || sameWords(was.text, now.text): // a late correction of an answered turn is no new turn
	case strings.HasPrefix(now.text, was.text+" "):
		n.words = now.text[len(was.text)+1:]
	default:
		n.words, n.replace = now.text, true
	}
	n.grown = was.user && len(tail) == 0 && now.messages == was.messages
	return n
}

// anchor returns where the last utterance of before is in t, or -1. Clients
// correct old words, and some drop the oldest turns.
func (t transcript) anchor(before transcript) int {
	last := len(before) - 1
	fits := func(at int) bool { return at < len(t) && t[at].user == before[last].user }
	same := func(a, b utterance) bool { return a.user == b.user && sameWords(a.text, b.text) }
	for at := min(last, len(t)-1); at >= 0 && at > last-maxDropped; at-- {
		// Where turns were dropped, the anchor itself must match too.
		if fits(at) && slices.EqualFunc(before[last-at:last], t[:at], same) && (at == last || same(before[last], t[at])) {
			return at
		}
	}
	if fits(last) {
		return last
	}
	return -1
}

// maxDropped bounds the search for turns that a client dropped between two requests.
const maxDropped = 64

// plain is a word without what a transcriber changes between two passes.
func plain(word string) string {
	if trimmed := strings.Trim(word, `.,;:!?¿¡"“”。，！？…`); trimmed != "" {
		word = trimmed
	}
	return strings.ToLower(word)
}

func sameWords(a, b string) bool {
	return a == b || slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(x, y string) bool { return plain(x) == plain(y) })
}
