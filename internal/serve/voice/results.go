package voice

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"github.com/callflow/callflow/internal/core/document"
)

// results are what the client's own tools gave, as its history has them.
type results struct {
	byID map[string]string
	// last is the request's last message, if that is a result.
	last *message
	// latest is the last result, wherever it stands.
	latest message
}

func resultsOf(messages []message) results {
	r := results{byID: map[string]string{}}
	for _, m := range messages {
		m = unwrapAsync(m)
		switch m.Role {
		case "tool":
			r.byID[m.ToolCallID] = string(m.Content)
			r.last, r.latest = &m, m
		case "user", "assistant", "developer":
			r.last = nil
		}
	}
	return r
}

// unwrapAsync reads the envelope of a Pipecat tool that outlasts interruptions,
// whose result comes in a developer message.
func unwrapAsync(m message) message {
	if m.Role != "tool" && m.Role != "developer" || !strings.Contains(string(m.Content), `"async_tool"`) {
		return m
	}
	envelope, _ := document.ParseJSON([]byte(m.Content)) // nil has no keys
	if envelope.Get("type").String() != "async_tool" {
		return m
	}
	result := "IN_PROGRESS"
	if envelope.Get("status").String() == "finished" {
		result = envelope.Get("result").String()
	}
	return message{Role: "tool", Content: content(result), ToolCallID: envelope.Get("tool_call_id").String()}
}

// fingerprint tells apart requests that differ only in their latest result,
// which Pipecat changes in place.
func (r results) fingerprint() uint64 { return maphash.Comparable(seed, r.latest) }

// confirmsTurn reports whether the request ends with the answer to confirm_turn.
func (r results) confirmsTurn() bool {
	return r.last != nil && strings.HasPrefix(r.last.ToolCallID, toolCallID(forConfirmation, ""))
}

// ofTransfer returns the result of a reply's transfer. A client that makes its
// own ids must send it last.
func (r results) ofTransfer(reply string) (text string, found bool) {
	text, found = r.byID[toolCallID(forTransfer, reply)]
	if !found && r.last != nil && !strings.HasPrefix(r.last.ToolCallID, toolCallPrefix) {
		return string(r.last.Content), true
	}
	return text, found
}

// A verdict is what a result says of a transfer. Of several signs, the highest counts.
type verdict int

const (
	noResult verdict = iota
	// unclear counts as failed: a caller who is still there must not be left in silence.
	unclear
	succeeded
	underWay
	failed
	cancelled
)

func (r results) verdict(reply string) verdict {
	text, found := r.ofTransfer(reply)
	if !found {
		return noResult
	}
	return judge(strings.TrimSpace(text))
}

// maxJudgedBytes is how much of a result is read.
const maxJudgedBytes = 4 << 10

// judge reads a result as data if it is any, and else by its words. YAML covers
// both JSON and the way Python prints a dict, which is what LiveKit sends.
func judge(text string) verdict {
	switch {
	case text == "": // the tool returned nothing
		return succeeded
	case text == "IN_PROGRESS" || strings.HasPrefix(text, "The tool call is still in progress"):
		return underWay
	case strings.HasPrefix(text, "CANCELLED"):
		return cancelled
	}
	text = text[:min(len(text), maxJudgedBytes)]
	var reader document.Reader
	if data := reader.Parse([]byte(text)); text[0] == '{' && data != nil && data.Kind == document.Map {
		return judgeFields(data)
	}
	return judgeWords(text)
}

var (
	goodKeys = strings.Fields("success successful succeeded ok transferred connected")
	badKeys  = strings.Fields("failed failure error errors is_error iserror cancelled canceled")
	textKeys = strings.Fields("status state result outcome message")
	nothing  = []string{"", "false", "null", "none", "0", "[]", "{}"}

	goodWords = strings.Fields(`ok okay true done success successful successfully succeeded complete completed initiated started
		transferred transferring forwarded forwarding connected connecting`)
	// The t is that of "couldn't".
	badWords = strings.Fields(`false no not t cannot unable unknown unsuccessful unavailable nobody error errors exception fail fails failed failure
		busy cancelled canceled declined denied rejected refused invalid timeout timed voicemail`)
)

// judgeFields trusts a flag over a text.
func judgeFields(data *document.Node) verdict {
	byFlag, byText := noResult, unclear
	for _, f := range data.Fields {
		key := strings.ToLower(f.Key)
		set := !slices.Contains(nothing, strings.ToLower(f.Value.String()))
		good, bad := slices.Contains(goodKeys, key), slices.Contains(badKeys, key)
		switch {
		case good && !set, bad && set:
			byFlag = failed
		case good, bad && strings.EqualFold(f.Value.String(), "false"):
			byFlag = max(byFlag, succeeded)
		case slices.Contains(textKeys, key) && f.Value.Kind == document.Map:
			byText = max(byText, judgeFields(f.Value))
		case slices.Contains(textKeys, key):
			byText = max(byText, judgeWords(f.Value.String()))
		}
	}
	if byFlag != noResult {
		return byFlag
	}
	return byText
}

func judgeWords(text string) verdict {
	result := unclear
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(badWords, word) {
			return failed
		}
		if slices.Contains(goodWords, word) {
			result = succeeded
		}
	}
	return result
}
